package engine

import (
	"crypto/sha256"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/internal/ward"
)

// A space measures Euclidean distance after the map x → whiten (x - origin), where whiten is
// diagonal or lower triangular. A missing value is taken to have unit variance in it.
type space struct{ origin, whiten []float64 }

// scaledSpace returns the space in which the given deviations are 1.
func scaledSpace(origin, deviations []float64) space {
	whiten := make([]float64, len(deviations))
	for j, deviation := range deviations {
		whiten[j] = 1 / deviation
	}
	return space{origin, whiten}
}

// point returns a complete row in this space.
func (s space) point(row []float64) []float64 {
	return linalg.Times(s.whiten, floats.SubTo(make([]float64, len(row)), row, s.origin))
}

// points returns the rows in this space, with missing values at the origin.
func (s space) points(some *sample.Rows) *sample.Columns {
	points := some.Filled(s.origin).Columns()
	points.Map(s.origin, s.whiten)
	return points
}

var linkages = map[startKind]func(x []float64, d int, weights []float64) *ward.Dendrogram{
	byWard: ward.Tree, byGaussianTree: ward.GaussianTree,
}

// cluster makes a tree of some of a table's rows in this space. Other fits of the table that need
// the same tree find it made.
func (s space) cluster(kind startKind, table *pass.Data, some *sample.Rows) *ward.Dendrogram {
	points, x := s.points(some), make([]float64, len(some.X))
	for j := range some.D {
		for i, v := range points.Column(j) {
			x[i*some.D+j] = v
		}
	}
	type key struct {
		startKind
		digest
	}
	rows := sha256.Sum256(appendFloats(appendFloats(nil, x...), some.Weights...))
	tree, _ := pass.Note(table, key{kind, rows}, func() (*ward.Dendrogram, error) { return linkages[kind](x, some.D, some.Weights), nil })
	return tree
}

// nearest returns the scorer that gives each row to the nearest of the points.
func (s space) nearest(points [][]float64) *pass.Scorer {
	scorer, inverse := &pass.Scorer{Hard: true}, linalg.Unwhiten(s.whiten, len(s.origin))
	for _, point := range points {
		mean := linalg.Times(inverse, point)
		floats.Add(mean, s.origin)
		scorer.Components = append(scorer.Components, pass.Component{Mean: mean, Whiten: s.whiten})
	}
	return scorer
}
