package dataset

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/dataset/internal/format"
)

const (
	// footerRows is how far from the end a row of totals or means is looked for: pandas'
	// describe has eight rows.
	footerRows = 8

	// shortFooter is the longest footer that is known by a single sum, in its first row. In a
	// skewed column, one value may equal the sum by chance.
	shortFooter = 4

	// tailRows is how many of the last rows are kept. Those above a footer show the spread.
	tailRows = 50

	// leastSummed is how many rows it takes to believe that a sum or a mean is not chance.
	leastSummed = 9

	// hiddenDigits is the relative error of a spreadsheet that adds exact values and saves
	// rounded ones.
	hiddenDigits = 1e-3

	// mostChance is the probability below which a last row at the mean is not taken for data. For
	// a footer of n rows it is divided by n³, so that all of them add little to the false alarms.
	mostChance = 1e-4
)

// An ending is what it takes to tell whether a file ends with a spreadsheet's totals or means.
type ending struct {
	Rows              int
	Sums, Sizes, Gaps []float64 // of each column: Σ x, Σ |x| and the missing values
	Tail              []float64 // the last rows
}

func newEnding(d int) *ending {
	return &ending{Sums: make([]float64, d), Sizes: make([]float64, d), Gaps: make([]float64, d)}
}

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
			if math.IsNaN(value) {
				e.Gaps[j] += s
			} else {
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
	floats.Add(e.Sums, next.Sums)
	floats.Add(e.Sizes, next.Sizes)
	floats.Add(e.Gaps, next.Gaps)
	e.extendTail(next.Tail)
}

// check returns an error if the last rows hold the sum or the mean of those above them. It uses
// up the ending.
func (e *ending) check(spell format.Speller) error {
	tail := slices.Collect(slices.Chunk(e.Tail, len(e.Sums)))
	for n := 1; n <= footerRows && e.Rows > leastSummed; n++ {
		above, footer := tail[:len(tail)-n], tail[len(tail)-n:]
		e.count(footer[0], -1)
		for i, row := range footer {
			what, others := "sum", slices.Concat(above, footer[:i], footer[i+1:])
			if e.chanceOfMean(row, above, others) < mostChance/float64(n*n*n) {
				what = "mean"
			} else if votes := e.votesForTotal(row, above); votes < 1 || votes == 1 && (i > 0 || n > shortFooter) {
				continue
			}
			return spell.Errorf("row %d is the %s of the first %d rows; if it is a summary, remove it or give %s, and if it is data, give %s",
				e.Rows+1+i, what, e.Rows, format.OptionFooter.With(n), format.OptionFooter.With(NoFooter))
		}
	}
	return nil
}

// votesForTotal returns how many more values of a row equal the sums than do not. A sum little
// larger than other values, as in a column of +1 and -1 or of rare counts, may well be met by
// chance, and does not count.
func (e *ending) votesForTotal(row []float64, above [][]float64) (votes int) {
	for j, value := range row {
		size := math.Abs(value)
		rivals := func(other []float64) bool { return 1.5*math.Abs(other[j]) >= size }
		switch {
		case math.IsNaN(value):
		case math.Abs(e.Sums[j]-value) > hiddenDigits*size:
			votes--
		case size > 4*e.Sizes[j]/float64(e.Rows) && !slices.ContainsFunc(above, rivals):
			votes++
		}
	}
	return votes
}

// chanceOfMean estimates the probability that a row of data lies as near the mean as this one.
// It is 1 unless every value is its column's mean, to the digits that it has. A value falls
// within h with a probability of about h over the spread; coarse ones, such as ratings, do not count.
// The spread is less where other rows crowd the mean, as a cluster or a design's centre points do.
func (e *ending) chanceOfMean(row []float64, above, others [][]float64) float64 {
	spreads, widths := make([]float64, len(row)), make([]float64, len(row))
	for j, value := range row {
		if math.IsNaN(value) {
			continue
		}
		mean := e.Sums[j] / (float64(e.Rows) - e.Gaps[j])
		spread, gap, rounding := meanDistance(above, j, mean), math.Abs(value-mean), lastPlace(value)/2
		if !(gap <= rounding+hiddenDigits*spread+1e-12*math.Abs(mean)) {
			return 1
		}
		spreads[j], widths[j] = spread, max(gap, rounding)
	}
	chance, room := 1.0, min(1, 2*nearest(others, row, spreads))
	for j, spread := range spreads {
		if p := widths[j] / (room * spread); p < 0.25 {
			chance *= p
		}
	}
	return chance
}

// nearest returns the least distance from a point to one of the rows: the mean of
// |difference| / spread, over the columns that have both.
func nearest(rows [][]float64, point, spreads []float64) float64 {
	least := math.Inf(1)
	for _, row := range rows {
		var sum, n float64
		for j, spread := range spreads {
			if spread > 0 && !math.IsNaN(row[j]) {
				sum, n = sum+math.Abs(row[j]-point[j])/spread, n+1
			}
		}
		if n > 0 {
			least = min(least, sum/n)
		}
	}
	return least
}

// meanDistance returns how far a column's values lie from a centre, or 0 if it has none.
func meanDistance(rows [][]float64, column int, centre float64) float64 {
	var sum, n float64
	for _, row := range rows {
		if !math.IsNaN(row[column]) {
			sum, n = sum+math.Abs(row[column]-centre), n+1
		}
	}
	return sum / max(n, 1)
}

// lastPlace returns the unit of a number's last decimal, or 1 if it is whole.
func lastPlace(value float64) float64 {
	_, decimals, _ := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), ".")
	return math.Pow10(-len(decimals))
}
