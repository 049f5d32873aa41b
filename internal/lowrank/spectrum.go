package lowrank

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
)

const (
	// spareAxes are found beyond those wanted, so that the last of those converge too.
	spareAxes = 4

	// powerRounds of subspace iteration bring out an axis that stands clear of the noise.
	powerRounds = 3
)

// A spectrum is the leading principal components of some rows.
type spectrum struct {
	values        []float64   // the sum of squares along each axis, largest first
	vectors       linalg.Rect // the rows' coordinates along each, scaled to a unit vector
	total         float64     // the sum of squares along all axes
	rows, columns float64     // the degrees of freedom of each
}

// spectrumOf returns count components, and some to spare, beginning with the vectors of guess.
func spectrumOf(y linalg.RowProducts, total, rows float64, count, rounds int, guess linalg.Rect) spectrum {
	count = kernel.WholeVectors(count + spareAxes) // part of a vector costs as much
	values, vectors := y.Principal(count, rounds, guess)
	return spectrum{values, vectors, total, rows, float64(y.X.Columns)}
}

// noise returns the variance of a cell that is left after the given number of axes.
func (s spectrum) noise(rank int) float64 {
	left := max(s.total-floats.Sum(s.values[:rank]), 1e-13*s.total)
	return left / max(s.rows-float64(rank), 1) / max(s.columns-float64(rank), 1)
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

// threshold returns the sum of squares that an axis needs, if that many are taken, to stand above the edge.
func (s spectrum) threshold(above edge, rank int) float64 {
	long := max(s.rows, s.columns)
	return long * above(max(min(s.rows, s.columns), 1)/long) * s.noise(rank)
}

// clearCut reports whether no axis lies near the edge, so that more rounds would change none. An axis
// that has yet to converge to just above it has already come further than the noise can.
func (s spectrum) clearCut(above edge, rank int) bool {
	const farAbove, wellBelow = 4, 0.7
	least := s.threshold(above, rank)
	return rank > 0 && rank < len(s.values) && s.values[rank-1] > farAbove*least && s.values[rank] < wellBelow*least
}

// rank returns the largest number of axes, up to most, of which the last stands above the edge
// of the noise that they leave.
func (s spectrum) rank(above edge, most int) int {
	rank := max(0, min(most, len(s.values), int(min(s.rows, s.columns)/2)))
	for rank > 0 && s.values[rank-1] <= s.threshold(above, rank) {
		rank--
	}
	return rank
}

// A row outweighs others if it has this many times their weight.
const outweighs = 10

// trimmed returns the weights with those that outweigh the median cut down.
func trimmed(weights []float64) []float64 {
	cut := slices.Sorted(slices.Values(weights))
	limit := outweighs * cut[len(cut)/2]
	for i, weight := range weights {
		cut[i] = min(weight, limit)
	}
	return cut
}

// effective returns how many rows of equal weight would tell as much as rows with these. A few
// rows that far outweigh the rest, such as copies of an empty one, do not make those count for less.
func effective(weights []float64) float64 {
	shares := trimmed(weights)
	most := floats.Max(shares)
	floats.Scale(1/most, shares)
	typical := most * floats.Dot(shares, shares) / floats.Sum(shares)
	return min(floats.Sum(weights)/typical, float64(len(weights)))
}
