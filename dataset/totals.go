package dataset

import (
	"fmt"
	"math"
	"slices"
)

const (
	// tailRows is how far from the end a row of totals is looked for: means may follow it.
	tailRows = 4

	// leastSummed is how many rows it takes to believe that a sum is not chance.
	leastSummed = 9

	// totalTolerance allows for a spreadsheet that adds exact values and saves rounded ones.
	totalTolerance = 1e-3
)

// An ending is what it takes to tell whether a file ends with a spreadsheet's totals.
type ending struct {
	Rows        int
	Sums, Sizes []float64 // of the values, and of their magnitudes
	Tail        []float64 // the last rows
}

func newEnding(d int) *ending { return &ending{Sums: make([]float64, d), Sizes: make([]float64, d)} }

func (e *ending) add(values []float64) {
	e.count(values, 1)
	e.extendTail(values)
}

// count adds rows to the sums or, if the sign is -1, takes them away.
func (e *ending) count(values []float64, sign int) {
	sums, sizes, s := e.Sums, e.Sizes, float64(sign)
	e.Rows += sign * len(values) / len(sums)
	for row := range slices.Chunk(values, len(sums)) {
		for j, value := range row {
			if !math.IsNaN(value) {
				sums[j] += s * value
				sizes[j] += s * math.Abs(value)
			}
		}
	}
}

func (e *ending) extendTail(values []float64) {
	last := func(rows []float64) []float64 { return rows[max(len(rows)-tailRows*len(e.Sums), 0):] }
	e.Tail = last(slices.Concat(e.Tail, last(values)))
}

// merge adds the ending of the rows that follow.
func (e *ending) merge(next *ending) {
	e.Rows += next.Rows
	for j := range e.Sums {
		e.Sums[j] += next.Sums[j]
		e.Sizes[j] += next.Sizes[j]
	}
	e.extendTail(next.Tail)
}

// check returns an error if one of the last rows adds up those above it. It uses up the ending.
func (e *ending) check() error {
	for i, row := range slices.Backward(slices.Collect(slices.Chunk(e.Tail, len(e.Sums)))) {
		if e.count(row, -1); e.Rows >= leastSummed && e.isTotal(row) {
			return fmt.Errorf("row %d is the sum of the rows above it; if it is a total, remove it or give --footer %d, "+
				"and if it is data, give --footer 0", e.Rows+1, len(e.Tail)/len(row)-i)
		}
	}
	return nil
}

// isTotal reports whether most values of a row equal the sums. A sum no larger than a usual
// value, as in a column of +1 and -1, may well be met by chance, and does not count.
func (e *ending) isTotal(row []float64) bool {
	votes := 0
	for j, value := range row {
		switch size := math.Abs(value); {
		case math.IsNaN(value):
		case math.Abs(e.Sums[j]-value) > totalTolerance*size:
			votes--
		case size > 4*e.Sizes[j]/float64(e.Rows):
			votes++
		}
	}
	return votes > 0
}
