package compare

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
)

// A rowSet is rows with their weights, which may be nil. A row stands for some equal
// copies, which are resampled one by one, as if they were rows of their own.
type rowSet struct {
	x       mat.Matrix
	weights []float64
}

// newRowSet checks the rows as a fit would.
func newRowSet(x mat.Matrix, weights []float64) (rowSet, error) {
	_, err := pass.Load(x, weights)
	return rowSet{x, weights}, err
}

func (r rowSet) len() int {
	n, _ := r.x.Dims()
	return n
}

func (r rowSet) weight() float64 {
	if r.weights == nil {
		return float64(r.len())
	}
	return floats.Sum(r.weights)
}

// copies returns the whole number nearest to the row's weight, but 1 for any small one. To
// round up would make two rows of a weight of 1.01, and so intervals too narrow.
func (r rowSet) copies(row int) float64 {
	weight := lists.Weight(r.weights, row)
	if weight == 0 {
		return 0
	}
	return max(1, math.Round(weight))
}

func (r rowSet) allCopies() (total float64) {
	for row := range r.len() {
		total += r.copies(row)
	}
	return total
}

// numbers counts the values that are not missing, in all copies of the rows.
func (r rowSet) numbers() (total float64) {
	_, d := r.x.Dims()
	values := make([]float64, d)
	for row := range r.len() {
		total += r.copies(row) * float64(d-floats.Count(math.IsNaN, mat.Row(values, row, r.x)))
	}
	return total
}

// with returns the set that has the given number of copies of each row.
func (r rowSet) with(copies func(row int) float64) rowSet {
	var kept []int
	var weights []float64
	for row := range r.len() {
		if n := copies(row); n > 0 {
			kept, weights = append(kept, row), append(weights, n*(lists.Weight(r.weights, row)/r.copies(row)))
		}
	}
	if !slices.ContainsFunc(weights, func(w float64) bool { return w != 1 }) {
		weights = nil
	}
	return rowSet{linalg.PickRows(r.x, kept), weights}
}

// A dealing says which folds hold each row.
type dealing struct {
	fold   []int             // of a row that is one copy, and otherwise -1
	shares map[int][]float64 // the copies of any other row in each fold
}

// deal shares the rows out at random between the folds: single copies as evenly as they go,
// and several by a multinomial draw. It returns nil if some fold gets none.
func (r rowSet) deal(folds int, random *rand.Rand) *dealing {
	d := &dealing{fold: slices.Repeat([]int{-1}, r.len()), shares: map[int][]float64{}}
	sizes, turn := make([]float64, folds), 0
	for _, row := range random.Perm(r.len()) {
		switch left := r.copies(row); {
		case left == 1:
			d.fold[row] = turn % folds
			sizes[turn%folds]++
			turn++
		case left > 1:
			shares := make([]float64, folds)
			for fold := range shares {
				shares[fold] = binomial(left, 1/float64(folds-fold), random)
				left -= shares[fold]
			}
			d.shares[row] = shares
			floats.Add(sizes, shares)
		}
	}
	if slices.Contains(sizes, 0) {
		return nil
	}
	return d
}

// divide returns the rows outside a fold, and those in it.
func (r rowSet) divide(d *dealing, fold int) (training, held rowSet) {
	inFold := func(row int) float64 {
		if d.fold[row] == fold {
			return 1
		}
		if shares := d.shares[row]; shares != nil {
			return shares[fold]
		}
		return 0
	}
	return r.with(func(row int) float64 { return r.copies(row) - inFold(row) }), r.with(inFold)
}

// bootstrap draws as many copies as there are, with replacement.
func (r rowSet) bootstrap(random *rand.Rand) rowSet {
	ahead := r.allCopies()
	left := ahead
	return r.with(func(row int) float64 {
		copies := r.copies(row)
		drawn := binomial(left, copies/ahead, random)
		left, ahead = left-drawn, ahead-copies
		return drawn
	})
}

// subsample keeps each copy with the given probability, and at least one in all.
func (r rowSet) subsample(share float64, random *rand.Rand) rowSet {
	kept := make([]float64, r.len())
	for floats.Sum(kept) == 0 {
		for row := range kept {
			kept[row] = binomial(r.copies(row), share, random)
		}
	}
	return r.with(func(row int) float64 { return kept[row] })
}

// choose returns a reservoir sample of the rows that have any weight, in ascending order.
func (r rowSet) choose(most int, random *rand.Rand) (chosen []int) {
	seen := 0
	for row := range r.len() {
		if lists.Weight(r.weights, row) == 0 {
			continue
		}
		if seen++; seen <= most {
			chosen = append(chosen, row)
		} else if i := random.IntN(seen); i < most {
			chosen[i] = row
		}
	}
	slices.Sort(chosen)
	return chosen
}

func binomial(n, p float64, random *rand.Rand) float64 {
	switch {
	case n == 0 || !(p > 0):
		return 0
	case p >= 1:
		return n
	}
	return distuv.Binomial{N: n, P: p, Src: random}.Rand()
}
