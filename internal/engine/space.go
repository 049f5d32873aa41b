package engine

import (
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

// A linkage clusters weighted rows of d columns.
type linkage func(x []float64, d int, weights []float64) *ward.Dendrogram

// cluster applies a linkage to the rows in this space.
func (s space) cluster(link linkage, some *sample.Rows) *ward.Dendrogram {
	points, x := s.points(some), make([]float64, len(some.X))
	for j := range some.D {
		for i, v := range points.Column(j) {
			x[i*some.D+j] = v
		}
	}
	return link(x, some.D, some.Weights)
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
