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
func principalAxis(points *sample.Rows, seed uint64) []float64 {
	axis := randomAxis(points.D, rand.New(rand.NewPCG(seed, 0)))
	for range 10 {
		next, _ := pull(points, axis, func(t float64) float64 { return t })
		if !normalise(next) {
			break
		}
		turn := 1 - math.Abs(linalg.Dot(axis, next))
		if axis = next; turn < 1e-3 {
			break
		}
	}
	return axis
}

// flattestAxis returns a direction u in which white points lie far from the origin on
// average, as two groups do. From several starts it climbs Σ w |uᵀx|, whose maxima are the
// fixed points of u ∝ Σ w sign(uᵀx) x.
func flattestAxis(points *sample.Rows, random *rand.Rand) (best []float64) {
	highest := math.Inf(-1)
	for range min(points.D, 10) {
		axis, height := randomAxis(points.D, random), 0.0
		for range 5 + points.D {
			next, reached := pull(points, axis, func(t float64) float64 { return math.Copysign(1, t) })
			if reached <= height*1.001 || !normalise(next) {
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

// pull returns Σ w g(uᵀx) x and Σ w g(uᵀx) uᵀx.
func pull(points *sample.Rows, axis []float64, g func(float64) float64) (sum []float64, height float64) {
	sum = make([]float64, points.D)
	for i, weight := range points.Weights {
		point := points.Row(i)
		t := linalg.Dot(point, axis)
		weight *= g(t)
		linalg.AddScaled(sum, weight, point)
		height += weight * t
	}
	return sum, height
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
