package format

import (
	"math"
	"slices"
	"strings"
)

// Missing holds a user's codes for a missing value. The usual spellings need none.
type Missing struct {
	words   []string
	numbers []float64
}

// NewMissing returns the codes. One that is a number stands for its value, however it is
// written, and also for that value in single precision.
func NewMissing(codes []string) (m Missing) {
	for _, code := range codes {
		code = strings.TrimSpace(code)
		m.words = append(m.words, code)
		if value, ok := parseNumber([]byte(code), '.'); ok {
			m.numbers = append(m.numbers, value)
			if math.Abs(value) <= math.MaxFloat32 && float32(value) != 0 && !isExactCount(value) {
				m.numbers = append(m.numbers, float64(float32(value)))
			}
		}
	}
	return m
}

// isExactCount reports whether a value is a whole number as a file of integers would hold it.
// Rounded to single precision it would be another, and no code.
func isExactCount(value float64) bool { return value == math.Trunc(value) && math.Abs(value) < 1<<53 }

// spells reports whether a field is written as a missing value. "Na" is not: it is sodium.
func (m *Missing) spells(field []byte) bool {
	switch string(field) {
	case "", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "NULL", "null":
		return true
	}
	return slices.Contains(m.words, string(field))
}

// clear returns NaN for a code, and any other value as it is.
func (m *Missing) clear(value float64) float64 {
	if slices.Contains(m.numbers, value) {
		return math.NaN()
	}
	return value
}

// clearCodes turns the codes in the numeric columns of some rows into NaN.
func (p *Plan) clearCodes(values []float64) {
	if p.Missing.numbers == nil {
		return
	}
	for row := range slices.Chunk(values, len(p.Columns)) {
		for j, value := range row {
			if !p.isCategorical(j) {
				row[j] = p.Missing.clear(value)
			}
		}
	}
}
