// Package categorical is the family of latent classes: within a component, each column takes
// its levels independently, with probabilities of its own under a Dirichlet prior.
//
// A value is the code of its level, from 0. NaN, or any value that is no code, is missing.
package categorical

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/family"
)

// Levels has the number of levels of each categorical column. Those are the last columns of a
// table. As [family.Statistics] it counts each level, column after column.
type Levels []int

// Check returns an error if a column has no levels.
func (l Levels) Check() error {
	if len(l) > 0 && slices.Min(l) < 1 {
		return errors.New("a categorical column needs at least one level")
	}
	return nil
}

// Size implements [family.Statistics].
func (l Levels) Size() (size int) {
	for _, count := range l {
		size += count
	}
	return size
}

// Add implements [family.Statistics].
func (l Levels) Add(sums []float64, k int, t *family.Tile) {
	weights := t.Line(k)
	for c, counts := range l.Split(sums) {
		for i, value := range t.Column(t.Columns - len(l) + c) {
			if code, ok := codeOf(value, len(counts)); ok {
				counts[code] += weights[i]
			}
		}
	}
}

// Split cuts a value for each level into a slice for each column.
func (l Levels) Split(values []float64) [][]float64 {
	columns := make([][]float64, len(l))
	for c, count := range l {
		columns[c], values = values[:count:count], values[count:]
	}
	return columns
}

func codeOf(value float64, levels int) (code int, ok bool) {
	code = int(value)
	return code, uint(code) < uint(levels) && float64(code) == value
}

// Tables hold a score for each component, column and level: the log probability or, in a
// variational fit, its expectation.
type Tables [][][]float64

var _ family.Components = Tables(nil)

// Score implements [family.Scorer].
func (tables Tables) Score(t *family.Tile) {
	codes, padded := make([]int32, t.Len), []float64(nil)
	for c, levels := range tables[0] {
		for i, value := range t.Column(t.Columns - len(tables[0]) + c) {
			code, ok := codeOf(value, len(levels))
			if codes[i] = int32(code); !ok {
				codes[i] = int32(len(levels))
			}
		}
		for k, table := range tables {
			padded = append(append(padded[:0], table[c]...), 0) // a missing value scores nothing
			line := t.Line(k)[:len(codes)]
			for i, code := range codes {
				line[i] += padded[code]
			}
		}
	}
}

// Total implements [family.Linear]. The counts of the levels are the last of the sums.
func (tables Tables) Total(k int, sums []float64) (total float64) {
	for _, scores := range slices.Backward(tables[k]) {
		first := len(sums) - len(scores)
		for level, count := range sums[first:] {
			if count > 0 { // a level that no row has may be impossible
				total += count * scores[level]
			}
		}
		sums = sums[:first]
	}
	return total
}

// Rand implements [family.Components].
func (tables Tables) Rand(dst []float64, k int, random *rand.Rand) {
	dst = dst[len(dst)-len(tables[k]):]
	for c, scores := range tables[k] {
		shares := make([]float64, len(scores))
		for level, score := range scores {
			shares[level] = math.Exp(score)
		}
		dst[c] = distuv.NewCategorical(shares, random).Rand()
	}
}
