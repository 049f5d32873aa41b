package lowrank

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/sample"
)

const (
	// spareAxes are found beyond those wanted, so that the last of those converge too.
	spareAxes = 8

	// powerRounds of subspace iteration bring out an axis that stands clear of the noise.
	powerRounds = 4
)

// A spectrum is the leading principal axes of some rows.
type spectrum struct {
	values []float64   // the sum of squares along each axis, largest first
	axes   linalg.Rect // a unit vector in each row
	total  float64     // the sum of squares along all axes
	rows   float64     // the degrees of freedom among the rows
}

// spectrumOf returns count axes of y, and some to spare, beginning with those of guess.
func spectrumOf(y linalg.Rect, rows float64, count, rounds int, guess linalg.Rect) spectrum {
	values, axes := linalg.Principal(y, count+spareAxes, rounds, guess)
	return spectrum{values, axes, floats.Dot(y.Data, y.Data), rows}
}

// noise returns the variance of a cell that is left after the given number of axes.
func (s spectrum) noise(rank int) float64 {
	left := max(s.total-floats.Sum(s.values[:rank]), 1e-13*s.total)
	return left / max(s.rows-float64(rank), 1) / float64(max(s.axes.Columns-rank, 1))
}

// An edge says how far above the noise an axis must stand: it returns the least sum of squares,
// for unit noise, over the longer side of a table whose sides have the given ratio, at most 1.
type edge func(ratio float64) float64

// evidenceEdge is where a factor begins to raise the variational bound (Nakajima, Tomioka,
// Sugiyama and Babacan 2015).
func evidenceEdge(ratio float64) float64 {
	tau := 2.5129 * math.Sqrt(ratio)
	return (1 + tau) * (1 + ratio/tau)
}

// recoveryEdge is where an axis begins to hold more signal than noise (Gavish and Donoho 2014).
func recoveryEdge(ratio float64) float64 {
	return 2*(ratio+1) + 8*ratio/(ratio+1+math.Sqrt(ratio*ratio+14*ratio+1))
}

// rank returns the largest number of axes, up to most, of which the last stands above the edge
// of the noise that they leave.
func (s spectrum) rank(above edge, most int) int {
	d := float64(s.axes.Columns)
	long := max(s.rows, d)
	least := long * above(max(min(s.rows, d), 1)/long)
	rank := max(0, min(most, len(s.values), int(min(s.rows, d)/2)))
	for rank > 0 && s.values[rank-1] <= least*s.noise(rank) {
		rank--
	}
	return rank
}

// effective returns how many rows of equal weight would tell as much as rows with these.
func effective(weights []float64) float64 {
	unit := floats.ScaleTo(make([]float64, len(weights)), 1/floats.Max(weights), weights)
	return floats.Sum(unit) * floats.Sum(unit) / floats.Dot(unit, unit)
}

// meanOf returns the mean of each column over the given rows, or the fallback's where they lack it.
func meanOf(some *sample.Rows, members []int, fallback []float64) []float64 {
	mean, weights := make([]float64, some.D), make([]float64, some.D)
	for _, i := range members {
		w := some.Weights[i]
		for j, x := range some.Row(i) {
			if !math.IsNaN(x) {
				mean[j], weights[j] = mean[j]+w*(x-fallback[j]), weights[j]+w
			}
		}
	}
	for j, weight := range weights {
		mean[j] = fallback[j] + mean[j]/max(weight, math.SmallestNonzeroFloat64)
	}
	return mean
}

// deviate sets dst to factor (row - mean), with zero for a missing value.
func deviate(dst, row, mean []float64, factor float64) {
	for j, x := range row {
		if dst[j] = factor * (x - mean[j]); math.IsNaN(x) {
			dst[j] = 0
		}
	}
}

// rescale multiplies each column of y by its factor.
func rescale(y linalg.Rect, factors []float64) {
	for i := range y.Rows {
		floats.Mul(y.Row(i), factors)
	}
}

// columnSquares returns the sum of squares of each column.
func columnSquares(y linalg.Rect) []float64 {
	squares := make([]float64, y.Columns)
	for i := range y.Rows {
		for j, value := range y.Row(i) {
			squares[j] += value * value
		}
	}
	return squares
}
