package lowrank

import (
	"iter"
	"math"
	"slices"
	"sync"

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

// A cloud is centred rows, each scaled by its say in the principal axes: the root of its weight.
type cloud struct {
	y     linalg.Rect
	says  []float64
	rows  float64   // their effective number
	units []float64 // in which y has the columns
}

// subspaces yields coordinates of the rows along principal axes that stand above the noise. The
// first are the likeliest to show clusters, and the others are for when those show none.
func subspaces(some *sample.Rows) iter.Seq[linalg.Rect] {
	return func(yield func(linalg.Rect) bool) {
		c := newCloud(some)
		// A covariance in more than √n axes would have about as many parameters as there are rows.
		most := max(1, min(mostAxes, int(math.Sqrt(c.rows))))
		first, second := candidateUnits(columnSquares(c.y), ties(some))
		usual, rank := c.view(first, most)
		other := sync.OnceValues(func() (linalg.Rect, int) { return c.view(second, most) })
		if rank == 0 || rank == most {
			// In the wrong units the noise is not white, and passes for many axes or hides them all.
			if z, few := other(); few > 0 && (rank == 0 || 2*few <= most) {
				yield(z)
				return
			}
		}
		if !yield(usual) {
			return
		}
		if z, few := other(); few > 0 && !yield(z) || rank < most {
			return
		}
		// The clusters may differ by less than the factors that they share.
		if z, all := c.view(first, 2*mostAxes); all > most && all < 2*mostAxes {
			byAxis := z.T()
			yield(byAxis.Slice(all-(most+1)/2, all).T())
		}
	}
}

func newCloud(some *sample.Rows) *cloud {
	c := &cloud{
		y: linalg.NewRect(some.Len(), some.D), says: make([]float64, some.Len()),
		rows: effective(some.Weights), units: slices.Repeat([]float64{1}, some.D),
	}
	mean, total := meanOf(some, lists.UpTo(some.Len()), firstValues(some)), floats.Sum(some.Weights)
	for i, w := range some.Weights {
		c.says[i] = max(math.Sqrt(w/total*c.rows), 1e-100)
		deviate(c.y.Row(i), some.Row(i), mean, c.says[i])
	}
	return c
}

// view returns the rows' coordinates along the axes that stand out when the columns have the
// given units, and how many those are. With none, the coordinates are along the first.
func (c *cloud) view(units []float64, most int) (z linalg.Rect, rank int) {
	rescale(c.y, floats.DivTo(c.units, c.units, units))
	copy(c.units, units)
	found := spectrumOf(c.y, c.rows-1, most, powerRounds, linalg.Rect{})
	if len(found.values) == 0 { // all rows are equal
		return linalg.NewRect(c.y.Rows, 1), 0
	}
	rank = found.rank(recoveryEdge, most)
	z = c.y.Times(found.axes.Slice(0, max(rank, 1)).T())
	for i, say := range c.says {
		floats.Scale(1/say, z.Row(i))
	}
	return z, rank
}

// candidateUnits returns two ways to measure the columns, in the order in which to try them.
//
// Genes, pixels and principal components come in one unit, and those that vary more tell more.
// So the unit is kept if the deviations look alike, though no column may drown the rest. Otherwise
// each column is standardised. A column that mostly has one value says nothing of its unit.
func candidateUnits(squares, ties []float64) (first, second []float64) {
	deviations := make([]float64, len(squares))
	for j, sum := range squares {
		deviations[j] = math.Sqrt(sum)
	}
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
		return common, own
	}
	return own, common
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
