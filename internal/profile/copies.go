package profile

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
)

const (
	copyRows       = 1 << 14 // the most rows among which copies are looked for
	copyValues     = 1 << 19 // and the most numbers in them
	copyProbes     = 100     // rows whose neighbours are looked for
	fewestCopied   = 30      // fewer distinct rows than this are the groups themselves
	harmlessCopies = 1.2     // as from chance repeats of rounded rows; too few to add a component
	fewestShared   = 10      // rows in another's cell, which show that a table has not been binned
)

// Copies returns how many times a typical row occurs, through its weight or by being
// repeated, where chance cannot explain that: Σw²/Σw over the distinct rows. It is 1 for rows
// that occur once, and for counts on a grid, whose neighbouring cells are occupied too.
//
// Rows of a survey meet in a cell by chance, so the sums are then over all the rows, and not
// pooled over those that are equal.
func (p *Profile) Copies(ctx context.Context, data *pass.Data) (copies float64, pooled bool, _ error) {
	size := min(copyRows, copyValues/len(p.Columns))
	some, err := sample.Draw(ctx, data, size, 0)
	if err != nil {
		return 0, false, err
	}
	first, weights := distinct(some)
	if len(first) < fewestCopied {
		return 1, false, nil
	}
	copies = typicalWeight(weights)
	if n, _ := data.Dims(); n > size && 2*len(first) <= some.Len() {
		// The sample has met most of the distinct rows, but only its share of their copies.
		copies *= data.Weight() / floats.Sum(some.Weights)
	}
	switch {
	case copies > harmlessCopies && !p.fillGrid(some, first):
		return copies, true, nil
	case copies > harmlessCopies && isSurvey(some, len(first)):
		return max(1, typicalWeight(some.Weights)), false, nil
	}
	return 1, false, nil
}

// isSurvey reports whether rows that fill that many cells of a grid are single observations
// with weights. Counts would be whole numbers, and a histogram would give each cell once.
func isSurvey(some *sample.Rows, cells int) bool {
	return some.Len()-cells >= fewestShared && slices.ContainsFunc(some.Weights, func(w float64) bool { return w != math.Trunc(w) })
}

// TypicalWeight returns Σw²/Σw over the distinct rows, or 1 if they are too few to tell.
func TypicalWeight(some *sample.Rows) float64 {
	if _, weights := distinct(some); len(weights) >= fewestCopied {
		return typicalWeight(weights)
	}
	return 1
}

// typicalWeight sorts the weights. A few that lie far beyond the spread of the others belong
// to point masses and say nothing of those, so they are capped.
func typicalWeight(weights []float64) float64 {
	slices.Sort(weights)
	median, high := weights[len(weights)/2], weights[len(weights)*99/100-3]
	most := min(high*(high/median), weights[len(weights)-1])
	var sum, squares float64
	for _, w := range weights {
		w = min(w/most, 1)
		sum, squares = sum+w, squares+w*w
	}
	return most * squares / sum
}

// distinct returns where each distinct row first occurs, and its total weight. Rows are told
// apart by a 64-bit hash.
func distinct(some *sample.Rows) (first []int, weights []float64) {
	places := make(map[uint64]int, some.Len())
	for i, w := range some.Weights {
		var hash uint64
		for _, x := range some.Row(i) {
			hash = (hash ^ math.Float64bits(x)) * 0x9e3779b97f4a7c15
			hash ^= hash >> 32
		}
		place, seen := places[hash]
		if !seen {
			place, places[hash] = len(first), len(first)
			first, weights = append(first, i), append(weights, 0)
		}
		weights[place] += w
	}
	return first, weights
}

// fillGrid reports whether most of the given rows have another of them in an adjacent cell.
func (p *Profile) fillGrid(some *sample.Rows, indices []int) bool {
	probes, crowded := sample.Stratified(len(indices), copyProbes, 0), 0
	for _, probe := range probes {
		row := indices[probe]
		if slices.ContainsFunc(indices, func(i int) bool { return i != row && p.adjacent(some.Row(row), some.Row(i)) }) {
			crowded++
		}
	}
	return 2*crowded > len(probes)
}

// adjacent reports whether two rows lack the same values, and differ by at most a cell in each other.
func (p *Profile) adjacent(a, b []float64) bool {
	for j := range a {
		if math.Abs(a[j]-b[j]) > 1.5*p.Columns[j].cell || math.IsNaN(a[j]) != math.IsNaN(b[j]) {
			return false
		}
	}
	return true
}
