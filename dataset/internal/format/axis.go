package format

import (
	"math"
	"slices"
)

const (
	// leastOrdered is how many numbers it takes to believe that they do not rise or fall by
	// chance: 8 do so once in 20,000 rows. Equal steps are as telling from leastEven on.
	leastOrdered = 8
	leastEven    = 5

	// leastBelow is how many rows it takes to judge fewer numbers than that by their distance.
	leastBelow = 10
)

// judgeAxis tells whether the numbers of a first row name its columns, as wavelengths do above
// spectra, and years above their figures. They then rise or fall throughout, and lie far from
// the values under them. With only some of these signs, the row may as well be data.
func (h *headerSearch) judgeAxis(r row, rest table) (isAxis, mayBe bool) {
	var columns []int
	for j, c := range r.classes {
		if c == number && h.kinds[j] == Numeric && (j > 0 || h.isInLine(r)) {
			columns = append(columns, j)
		}
	}
	axis := r.numbers(columns)
	if len(axis) < 3 || len(rest) == 0 || !isOrdered(axis) {
		return false, false
	}
	low, high := slices.Repeat([]float64{math.Inf(1)}, len(axis)), slices.Repeat([]float64{math.Inf(-1)}, len(axis))
	ordered, even := 0, 0
	for _, other := range rest {
		values := other.numbers(columns)
		for j, value := range values {
			if !math.IsNaN(value) {
				low[j], high[j] = min(low[j], value), max(high[j], value)
			}
		}
		if isOrdered(values) {
			if ordered++; isEven(values) {
				even++
			}
		}
	}
	distant := 0
	for j, value := range axis {
		if max(low[j]-value, value-high[j]) > high[j]-low[j] {
			distant++
		}
	}
	far, steps := 2*distant > len(axis), isEven(axis) && 2*even < len(rest)
	unique := len(axis) >= leastOrdered && ordered == 0 || len(axis) >= leastEven && steps
	return far && unique, unique || far && len(rest) >= leastBelow && (steps || len(axis) >= leastOrdered)
}

// isInLine reports whether the first number of a row goes the way of the next two. If not, it
// is a corner cell above the rows' numbers.
func (h *headerSearch) isInLine(r row) bool {
	return h.width >= 3 && isOrdered(r.numbers([]int{0, 1, 2}))
}

// numbers returns some fields of a row under either decimal mark, with NaN for any other.
func (r row) numbers(columns []int) []float64 {
	values := make([]float64, len(columns))
	for i, j := range columns {
		values[i] = math.NaN()
		if r.classes[j] == number {
			values[i] = eitherNumber(r.fields[j].text)
		}
	}
	return values
}

// eitherNumber reads a field under either decimal mark, or returns NaN.
func eitherNumber(text []byte) float64 {
	for _, point := range []byte(".,") {
		if value, ok := parseNumber(text, point); ok {
			return value
		}
	}
	return math.NaN()
}

// isOrdered reports whether values rise throughout, or fall throughout.
func isOrdered(values []float64) bool {
	for i := 1; i < len(values); i++ {
		if !((values[i]-values[i-1])*(values[1]-values[0]) > 0) {
			return false
		}
	}
	return true
}

// isEven reports whether ordered values have equal steps, but for rounding error.
func isEven(values []float64) bool {
	first := values[1] - values[0]
	for i := 2; i < len(values); i++ {
		if math.Abs(values[i]-values[i-1]-first) > 1e-6*math.Abs(first) {
			return false
		}
	}
	return true
}
