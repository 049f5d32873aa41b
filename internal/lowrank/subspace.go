package lowrank

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/sample"
)

const (
	// mostAxes limits the subspace in which clusters are sought, since the search costs its square.
	mostAxes = 30

	// Columns are taken to share a unit if four fifths of their deviations lie within this factor.
	commonUnitRange = 8

	// loudest is how many times the median deviation a column may count for, in a common unit.
	loudest = 3
)

// subspace returns the coordinates of the rows along the principal axes that stand above the noise.
func subspace(some *sample.Rows) linalg.Rect {
	n, total := effective(some.Weights), floats.Sum(some.Weights)
	mean := meanOf(some, lists.UpTo(some.Len()), firstValues(some))
	y, roots := linalg.NewRect(some.Len(), some.D), make([]float64, some.Len())
	for i, w := range some.Weights {
		roots[i] = math.Sqrt(w / total * n)
		deviate(y.Row(i), some.Row(i), mean, roots[i])
	}
	deviations := columnSquares(y)
	for j, squares := range deviations {
		deviations[j] = math.Sqrt(squares)
	}

	// A covariance in more than √n axes would have about as many parameters as there are rows.
	most := max(1, min(mostAxes, int(math.Sqrt(n))))
	var found spectrum
	var rank int
	units := slices.Repeat([]float64{1}, some.D)
	for _, next := range candidateUnits(deviations, ties(some)) {
		rescale(y, floats.DivTo(units, units, next))
		units, found = next, spectrumOf(y, n-1, most, powerRounds+1, linalg.Rect{})
		if rank = found.rank(recoveryEdge, most); rank > 0 {
			break
		}
	}
	if len(found.values) == 0 { // all rows are equal
		return linalg.NewRect(some.Len(), 1)
	}
	coordinates := y.Times(found.axes.Slice(0, max(rank, 1)).T())
	for i, root := range roots {
		floats.Scale(1/max(root, math.SmallestNonzeroFloat64), coordinates.Row(i))
	}
	return coordinates
}

// candidateUnits returns ways to measure the columns, in the order in which to try them.
//
// Genes, pixels and principal components come in one unit, and those that vary more tell more.
// So the unit is kept if the deviations look alike, though no column may drown the rest. Otherwise
// each column is standardised. A column that mostly has one value says nothing of its unit.
func candidateUnits(deviations, ties []float64) [][]float64 {
	var dense []float64
	for j, deviation := range deviations {
		if ties[j] < 0.5 && deviation > 0 {
			dense = append(dense, deviation)
		}
	}
	if len(dense) == 0 {
		dense = []float64{max(floats.Max(deviations), 1e-150)}
	}
	slices.Sort(dense)
	median := dense[len(dense)/2]
	common, own := make([]float64, len(deviations)), make([]float64, len(deviations))
	for j, deviation := range deviations {
		if common[j], own[j] = max(median, deviation/loudest), deviation; deviation == 0 {
			own[j] = 1
		}
	}
	if dense[len(dense)*9/10] <= commonUnitRange*dense[len(dense)/10] {
		return [][]float64{common, own}
	}
	return [][]float64{own, common}
}

// firstValues returns the first value that each column has, or zero.
func firstValues(some *sample.Rows) []float64 {
	values := make([]float64, some.D)
	for j := range values {
		for i := range some.Len() {
			if x := some.Row(i)[j]; !math.IsNaN(x) {
				values[j] = x
				break
			}
		}
	}
	return values
}

// ties returns, for each column, the share of some pairs of distant rows that have equal values.
func ties(some *sample.Rows) []float64 {
	shares, n := make([]float64, some.D), some.Len()
	for i := range n {
		other := some.Row((i + n/3 + 1) % n)
		for j, value := range some.Row(i) {
			if value == other[j] {
				shares[j] += 1 / float64(n)
			}
		}
	}
	return shares
}
