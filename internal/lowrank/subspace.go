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

	// A covariance in axesPerRoot √n axes has about as many parameters as there are rows.
	axesPerRoot = 1.5

	// Columns are taken to share a unit if four fifths of their deviations lie within this factor.
	commonUnitRange = 8

	// loudest is how many times the median deviation a column may count for, in a common unit.
	loudest = 3
)

// A cloud is all the rows of a sample, as centre leaves them.
type cloud struct {
	y                linalg.Rect
	weights, squares []float64 // of the rows, and of the columns
	threads          int
}

// newCloud overwrites room, which has the size of the rows.
func newCloud(some *sample.Rows, room linalg.Rect, threads int) *cloud {
	_, squares := centre(room, some, lists.UpTo(some.Len()), firstValues(some))
	return &cloud{room, some.Weights, squares, threads}
}

// subspaces yields coordinates of the rows along principal axes that stand above the noise. The
// first are the likeliest to show clusters, and the others are for when those show none.
func (c *cloud) subspaces(ties []float64) iter.Seq[linalg.Rect] {
	return func(yield func(linalg.Rect) bool) {
		most := max(1, min(mostAxes, int(axesPerRoot*math.Sqrt(floats.Sum(c.weights)))))
		first, second := candidateUnits(c.squares, ties)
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

// view returns the rows' coordinates along the axes that stand out when the columns have the
// given units, and how many those are. With none, the coordinates are along the first.
func (c *cloud) view(units []float64, most int) (z linalg.Rect, rank int) {
	precisions := make([]float64, len(units))
	for j, unit := range units {
		precisions[j] = min(1/unit/unit, 1e300)
	}
	products := linalg.RowProducts{X: c.y, Weights: precisions, Threads: c.threads}
	found := spectrumOf(products, floats.Dot(c.squares, precisions), floats.Sum(c.weights)-1, most, powerRounds, linalg.Rect{})
	if len(found.values) == 0 { // all rows are equal
		return linalg.NewRect(c.y.Rows, 1), 0
	}
	rank = found.rank(recoveryEdge, most)
	byAxis := found.vectors.Slice(0, max(rank, 1))
	for l := range byAxis.Rows {
		floats.Scale(math.Sqrt(found.values[l]), byAxis.Row(l))
	}
	z = byAxis.T()
	for i, weight := range c.weights {
		floats.Scale(1/rootOf(weight), z.Row(i))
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
