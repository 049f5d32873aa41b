package auto

import (
	"cmp"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/sample"
)

// Piles and heaps are found by tests, and not by the bound: a component on a single value would
// gain real nats, and yet it would be no cluster.
const (
	// With fewer levels a column is a scale of ratings, whose shape the rounding term looks after.
	manyLevels = 20

	// A pile has this many times the rows of any of the levels around it. A count's probabilities
	// fall that fast only if nearly all of it is zero.
	pileRatio      = 4
	pileNeighbours = 3    // levels on each side
	leastPile      = 0.02 // of the rows, and
	leastPileRows  = 10   // in all, or it could not hold a component
	leastInnerPile = 0.1  // of the rows, away from zero and the ends, where a round number can draw a few percent
	mostPiles      = 3    // both limits of a detector, and zero

	// A row's piled values are missing to its Gaussians, at a cost in the cube of their number.
	mostPiled = 10 // in a row, on average

	// Of the rows nearest to a limit, half lie within half their reach if the density is level there.
	// If it takes more than this share, they thin out towards the pile.
	limitReach = 0.7

	// Round numbers are heaped on when they have this many times their share of the rows, by more
	// than heapErrors standard errors, and there are leastHeaps of them.
	heapRatio  = 1.3
	heapErrors = 4
	leastHeaps = 4
)

// A level is a value of a column, and the number of rows that have it.
type level struct{ value, count float64 }

// distinct returns one of each set of equal rows, whose copies would be a pile in every column.
func distinct(some *sample.Rows) *sample.Rows {
	seen := make(map[uint64]bool, some.Len())
	return some.Where(func(i int) bool {
		key := hashRow(some.Row(i))
		fresh := !seen[key]
		seen[key] = true
		return fresh
	})
}

// levelsOf returns the distinct values in ascending order. It overwrites its argument.
func levelsOf(values []float64) (levels []level) {
	values = slices.DeleteFunc(values, math.IsNaN)
	slices.Sort(values)
	for i, v := range values {
		if i == 0 || v != values[i-1] {
			levels = append(levels, level{value: v})
		}
		levels[len(levels)-1].count++
	}
	return levels
}

// pilesOf returns the values that far more of the n rows have than the values around them, such
// as zeros in excess or a detector's limit. A heap is no pile.
func pilesOf(levels []level, n int, heap float64) (piles []float64) {
	if len(levels) < manyLevels {
		return nil
	}
	var found []level
	for i, l := range levels {
		least := leastPile
		if i > 0 && i < len(levels)-1 && l.value != 0 {
			least = leastInnerPile
		}
		if l.count < max(leastPileRows, least*float64(n)) {
			continue
		}
		around := 0.0
		for o, other := range levels[:min(len(levels), i+1+pileNeighbours)] {
			if o != i && o >= i-pileNeighbours {
				around = max(around, other.count)
			}
		}
		if heap > 0 { // the next heaps are its neighbours
			for _, other := range levels {
				if other != l && math.Abs(other.value-l.value) < 1.01*heap {
					around = max(around, other.count)
				}
			}
		}
		if l.count > pileRatio*around {
			found = append(found, l)
		}
	}
	slices.SortStableFunc(found, func(a, b level) int { return cmp.Compare(b.count, a.count) })
	for _, l := range found[:min(len(found), mostPiles)] {
		piles = append(piles, l.value)
	}
	slices.Sort(piles)
	return piles
}

// heapOf returns the largest round number, 1 or 5 times a power of ten, on whose multiples the
// values of a column with the given step are heaped. It is 0 if there is none.
func heapOf(levels []level, step float64) (heap float64) {
	if step == 0 || len(levels) < manyLevels {
		return 0
	}
	fullest := slices.MaxFunc(levels, func(a, b level) int { return cmp.Compare(a.count, b.count) }) // it may be a pile
	unit := step
	for power := math.Pow(10, math.Ceil(math.Log10(step*1.5/5))); ; power *= 10 {
		for _, round := range []float64{power, 5 * power} {
			if round < 1.5*unit {
				continue
			}
			var onUnit, onRound, heaps float64
			for _, l := range levels {
				if l != fullest && isMultiple(l.value, unit) {
					if onUnit += l.count; isMultiple(l.value, round) {
						onRound, heaps = onRound+l.count, heaps+1
					}
				}
			}
			chance := unit / round
			expected := chance * onUnit
			if heaps < leastHeaps || onRound < max(heapRatio*expected, expected+heapErrors*math.Sqrt(expected*(1-chance))) {
				return heap
			}
			heap, unit = round, round
		}
	}
}

func isMultiple(value, unit float64) bool {
	return math.Abs(value/unit-math.Round(value/unit)) < 1e-3
}

// overhang returns the deviation of the half-normal that would continue a column's density beyond a
// pile at its first level, with that pile's mass. It is 0 unless the rows run right up to the pile,
// as they do to a detector's limit and do not to a zero in excess.
func overhang(levels []level) float64 {
	pile, near := levels[0], 0.0
	var halfway float64
	for _, l := range levels[1:] {
		distance := math.Abs(l.value - pile.value)
		if near += l.count; halfway == 0 && near >= pile.count/4 {
			halfway = distance
		}
		if near >= pile.count/2 {
			if halfway > limitReach*distance {
				return 0
			}
			return pile.count / near * distance * math.Sqrt(2/math.Pi)
		}
	}
	return 0
}
