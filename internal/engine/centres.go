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

func (s space) point(row []float64) []float64 {
	return s.points(&sample.Rows{D: len(row), X: row}).X
}

// points returns the rows in this space, with missing values at the origin.
func (s space) points(some *sample.Rows) *sample.Rows {
	points, d := *some, some.D
	points.X = slices.Clone(some.Filled(s.origin).X)
	for point := range slices.Chunk(points.X, d) {
		for j, origin := range s.origin {
			point[j] -= origin
		}
		transform(s.whiten, point)
	}
	return &points
}

// transform multiplies v in place by a diagonal or lower triangular matrix.
func transform(m, v []float64) {
	d := len(v)
	for j := d - 1; j >= 0; j-- {
		if len(m) == d {
			v[j] *= m[j]
		} else {
			v[j] = linalg.Dot(m[j*d:][:j+1], v)
		}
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
func seedCentres(points *sample.Rows, centres [][]float64, spread bool, random *rand.Rand) [][]float64 {
	n := points.Len()
	nearest := slices.Repeat([]float64{math.Inf(1)}, n)
	trial, best, cumulative := make([]float64, n), make([]float64, n), make([]float64, n)
	with := func(dst, centre []float64) (potential float64) {
		for i, weight := range points.Weights {
			dst[i] = squaredDistance(points.Row(i), centre)
			if nearest[i] < dst[i] {
				dst[i] = nearest[i]
			}
			potential += weight * dst[i]
		}
		return potential
	}
	for _, centre := range centres {
		if centre != nil {
			with(trial, centre)
			nearest, trial = trial, nearest
		}
	}

	for k := range centres {
		if centres[k] != nil {
			continue
		}
		draws, total := 1, 0.0
		if spread && !math.IsInf(nearest[0], 1) {
			draws = 2 + int(math.Log(float64(len(centres))))
		}
		for i, weight := range points.Weights {
			switch {
			case draws > 1:
				total += weight * nearest[i]
			case nearest[i] > 0:
				total += weight
			}
			cumulative[i] = total
		}
		if total == 0 {
			break
		}
		least := math.Inf(1)
		for range draws {
			target := random.Float64() * total
			point := points.Row(sort.Search(n-1, func(i int) bool { return cumulative[i] > target }))
			if potential := with(trial, point); potential < least || centres[k] == nil {
				least, centres[k], best, trial = potential, point, trial, best
			}
		}
		nearest, best = best, nearest
	}
	return slices.DeleteFunc(centres, func(centre []float64) bool { return centre == nil })
}

func squaredDistance(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for j, x := range a {
		sum += (x - b[j]) * (x - b[j])
	}
	return sum
}
