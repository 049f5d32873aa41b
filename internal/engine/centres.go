package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/internal/ward"
)

// lloydSteps limits Lloyd's algorithm when it only makes a start.
const lloydSteps = 25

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
	point := floats.SubTo(make([]float64, len(row)), row, s.origin)
	transform(s.whiten, point)
	return point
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

// transform multiplies v in place by a diagonal or lower triangular matrix.
func transform(m, v []float64) {
	d := len(v)
	if len(m) == d {
		for j, factor := range m {
			v[j] *= factor
		}
		return
	}
	for j := d - 1; j >= 0; j-- {
		v[j] = linalg.Dot(m[j*d:][:j+1], v)
	}
}

// nearest returns the scorer that gives each row to the nearest of the points.
func (s space) nearest(points [][]float64) *pass.Scorer {
	scorer, inverse := &pass.Scorer{Hard: true}, linalg.Unwhiten(s.whiten, len(s.origin))
	for _, point := range points {
		mean := slices.Clone(point)
		transform(inverse, mean)
		floats.Add(mean, s.origin)
		scorer.Components = append(scorer.Components, pass.Component{Mean: mean, Whiten: s.whiten})
	}
	return scorer
}

// lloyd moves each of the scorer's centres to the mean of its rows, until little changes.
func (s *stage) lloyd(data *pass.Data, scorer *pass.Scorer, steps int) error {
	previous := math.Inf(-1)
	for range steps {
		summary, err := data.Summarize(s.ctx, scorer, pass.Request{Diagonal: true, Threads: s.threads})
		if err != nil {
			return err
		}
		for k, m := range summary.Moments {
			copy(scorer.Components[k].Mean, m.Mean)
		}
		reached := summary.LogNormalizer
		summary.Release()
		if reached-previous <= 1e-3*math.Abs(reached) {
			break
		}
		previous = reached
	}
	return nil
}

// seedCentres fills the nil entries of centres with distinct points, and returns fewer
// centres if the points run out. With spread set it is greedy k-means++ (Arthur and
// Vassilvitskii 2007): of a few points drawn in proportion to their squared distance from
// the centres so far, keep the one that leaves the least.
func seedCentres(points *sample.Columns, centres [][]float64, spread bool, random *rand.Rand) [][]float64 {
	n, most := len(points.Weights), 2+int(math.Log(float64(len(centres))))
	nearest, cumulative := sample.NewNearest(points, most), make([]float64, n)
	for _, centre := range centres {
		if centre != nil {
			nearest.AddBest(centre)
		}
	}
	for k := range centres {
		if centres[k] != nil {
			continue
		}
		draws, total := 1, 0.0
		if spread && !math.IsInf(nearest.Distance(0), 1) {
			draws = most
		}
		for i, weight := range points.Weights {
			switch distance := nearest.Distance(i); {
			case draws > 1:
				total += weight * distance
			case distance > 0:
				total += weight
			}
			cumulative[i] = total
		}
		if total == 0 {
			break
		}
		candidates := make([][]float64, draws)
		for c := range candidates {
			target := random.Float64() * total
			candidates[c] = points.Row(sort.Search(n-1, func(i int) bool { return cumulative[i] > target }))
		}
		centres[k] = nearest.AddBest(candidates...)
	}
	return slices.DeleteFunc(centres, func(centre []float64) bool { return centre == nil })
}
