package mle

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/rows"
)

// Fixed holds parameters at given values. Each map is keyed by component, from 0.
type Fixed struct {
	Weights map[int]float64
	Means   map[int][]float64

	// Covariances are d × d in row-major order, or d variances for an axis-aligned structure.
	Covariances map[int][]float64
}

func (f Fixed) any() bool { return len(f.Weights)+len(f.Means)+len(f.Covariances) > 0 }

func (f Fixed) check(k, d int, noise bool) error {
	for _, c := range slices.Concat(sortedKeys(f.Weights), sortedKeys(f.Means), sortedKeys(f.Covariances)) {
		if c < 0 || c >= k {
			return fmt.Errorf("a parameter of component %d is fixed, but the components run from 0 to %d", c, k-1)
		}
	}
	for _, c := range sortedKeys(f.Means) {
		if mean := f.Means[c]; len(mean) != d || !(floats.Norm(mean, math.Inf(1)) <= rows.MaxMagnitude) || floats.HasNaN(mean) {
			return fmt.Errorf("the fixed mean of component %d needs %d finite numbers", c, d)
		}
	}
	var sum float64
	for _, c := range sortedKeys(f.Weights) {
		if sum += f.Weights[c]; !(f.Weights[c] > 0) {
			return fmt.Errorf("the fixed weight of component %d is %g, but must be positive", c, f.Weights[c])
		}
	}
	if all := len(f.Weights) == k && !noise; all && math.Abs(sum-1) > 1e-9 || !all && sum >= 1 {
		return fmt.Errorf("the fixed weights sum to %g, but must sum to 1 if all are fixed, and otherwise to less", sum)
	}
	return nil
}

func sortedKeys[V any](m map[int]V) []int { return slices.Sorted(maps.Keys(m)) }

// weights turns counts into weights, in place. What the fixed weights leave is shared out
// in proportion to the counts of the others.
func (f Fixed) weights(counts []float64) []float64 {
	if total := floats.Sum(counts); f.Weights == nil && total > 0 {
		for k := range counts {
			counts[k] /= total
		}
		return counts
	}
	left, free := 1.0, 0.0
	for k, count := range counts {
		if weight, ok := f.Weights[k]; ok {
			left -= weight
		} else {
			free += count
		}
	}
	for k, count := range counts {
		switch weight, ok := f.Weights[k]; {
		case ok:
			counts[k] = weight
		case free == 0:
			counts[k] = left / float64(len(counts)-len(f.Weights))
		default:
			counts[k] = left * count / free
		}
	}
	return counts
}

func (f Fixed) covariances(k int) [][]float64 {
	if len(f.Covariances) == 0 {
		return nil
	}
	covariances := make([][]float64, k)
	for c, covariance := range f.Covariances {
		covariances[c] = covariance
	}
	return covariances
}

// about returns m with its scatter taken about the given mean: S + N (x̄ - μ)(x̄ - μ)ᵀ.
func about(m rows.Moments, mean []float64) rows.Moments {
	// That last term is the scatter of 2N rows at x̄ together with 2N at μ.
	offset := rows.MomentsOf(m.Mean, 2*m.Count, len(m.Scatter) == len(mean))
	offset.Add(rows.Moments{Count: 2 * m.Count, Mean: mean}, 1)
	floats.Add(offset.Scatter, m.Scatter)
	return rows.Moments{Count: m.Count, Mean: mean, Scatter: offset.Scatter}
}
