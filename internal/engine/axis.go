package engine

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/sample"
)

// principalAxis returns the direction of greatest variance of centred points, roughly, by
// power iteration.
func principalAxis(points *sample.Columns, seed uint64) []float64 {
	axis := randomAxis(points.Dim(), rand.New(rand.NewPCG(seed, 0)))
	work := make([]float64, len(points.Weights))
	for range axisSteps {
		points.Along(work, axis)
		floats.Mul(work, points.Weights)
		next := weightedSum(points, work)
		if !normalise(next) {
			break
		}
		turn := 1 - math.Abs(linalg.Dot(axis, next))
		if axis = next; turn < axisChange {
			break
		}
	}
	return axis
}

// flattestAxis returns a direction u in which white points lie far from the origin on
// average, as two groups do. From several starts it climbs Σ w |uᵀx|, whose maxima are the
// fixed points of u ∝ Σ w sign(uᵀx) x.
func flattestAxis(points *sample.Columns, random *rand.Rand) (best []float64) {
	highest, work := math.Inf(-1), make([]float64, len(points.Weights))
	for range min(points.Dim(), axisSteps) {
		axis, height := randomAxis(points.Dim(), random), 0.0
		for range axisSteps/2 + points.Dim() {
			points.Along(work, axis)
			for i, weight := range points.Weights {
				work[i] = math.Copysign(weight, work[i])
			}
			next := weightedSum(points, work)
			reached := linalg.Dot(next, axis)
			if reached <= height*(1+axisChange) || !normalise(next) {
				break
			}
			axis, height = next, reached
		}
		if height > highest {
			best, highest = axis, height
		}
	}
	return best
}

func weightedSum(points *sample.Columns, weights []float64) []float64 {
	sum := make([]float64, points.Dim())
	for j := range sum {
		sum[j] = floats.Dot(weights, points.Column(j))
	}
	return sum
}

func randomAxis(d int, random *rand.Rand) []float64 {
	axis := make([]float64, d)
	for j := range axis {
		axis[j] = random.NormFloat64()
	}
	normalise(axis)
	return axis
}

// normalise scales v to unit length, and reports whether it could.
func normalise(v []float64) bool {
	norm := floats.Norm(v, 2)
	if !(norm > 0) || math.IsInf(norm, 0) {
		return false
	}
	floats.Scale(1/norm, v)
	return true
}
