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

// A cloud is all the rows of a sample, measured from their mean.
type cloud struct {
	products         linalg.RowProducts
	weights, squares []float64 // of the rows, and of the columns
}

func newCloud(some *sample.Rows, threads int) *cloud {
	all := newGroup(some, lists.UpTo(some.Len()))
	return &cloud{deviations(some, []group{all}, threads), some.Weights, all.squares}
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
	products := c.products
	products.Weights = make([]float64, len(units))
	for j, unit := range units {
		if c.squares[j] > 0 {
			products.Weights[j] = min(1/unit/unit, 1e300)
		}
	}
	total, freedom, rounds := floats.Dot(c.squares, products.Weights), floats.Sum(c.weights)-1, powerRounds
	if !products.Cheap(most+spareAxes, rounds) {
		rounds--
	}
	found := spectrumOf(products, total, freedom, most, rounds, linalg.Rect{})
	if len(found.values) == 0 { // all rows are equal
		return linalg.NewRect(len(c.weights), 1), 0
	}
	if rank = found.rank(recoveryEdge, most); rounds < powerRounds && !found.clearCut(recoveryEdge, rank) {
		found = spectrumOf(products, total, freedom, most, 1, found.vectors)
		rank = found.rank(recoveryEdge, most)
	}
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
		common[j], own[j] = max(median, deviation/loudest), deviation
	}
	if dense[len(dense)*9/10] <= commonUnitRange*dense[len(dense)/10] {
		return common, own
	}
	return own, common
}
