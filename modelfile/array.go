package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxRank is the deepest nesting of lists: K × d × d.
const maxRank = 3

// An array is a number, or nested lists of numbers in row-major order.
type array struct {
	shape  []int
	values []float64
}

// stack returns the array that has the given items, each of the given shape.
func stack(items [][]float64, shape ...int) array {
	return array{append([]int{len(items)}, shape...), slices.Concat(items...)}
}

// matrixShape returns the shape in which a covariance or a scale is stored.
func matrixShape(d int, axisAligned bool) []int {
	if axisAligned {
		return []int{d}
	}
	return []int{d, d}
}

func isPunctuation(r rune) bool {
	return r == ',' || r == ' ' || r == '[' || r == ']' || r == '\n' || r == '\t' || r == '\r'
}

// shapeOf returns the shape of a valid JSON value, without storing its numbers. Unlike
// encoding/json, it does not take null for zero.
func shapeOf(text []byte) ([]int, error) {
	errRagged := errors.New("has lists of unequal length or depth")
	var counts [maxRank + 1]int // of the items in the open list at each depth
	var shape []int
	depth, inNumber, descending := 0, false, true
	for i, b := range text {
		switch {
		case b == '[':
			if descending {
				shape = append(shape, -1)
			}
			if counts[depth]++; depth == len(shape) {
				return nil, errRagged
			}
			if depth++; depth > maxRank {
				return nil, errors.New("has lists nested too deep")
			}
			counts[depth] = 0
		case b == ']':
			if known := shape[depth-1]; known >= 0 && known != counts[depth] {
				return nil, errRagged
			}
			shape[depth-1], descending = counts[depth], false
			depth--
		case inNumber || isPunctuation(rune(b)):
		case b != '-' && (b < '0' || b > '9'):
			return nil, fmt.Errorf("holds %s where a number should be", kindOf(text[i:]))
		case depth != len(shape):
			return nil, errRagged
		default:
			counts[depth]++
			descending = false
		}
		inNumber = !isPunctuation(rune(b))
	}
	return shape, nil
}

// kindOf names the kind of the JSON value that text begins with.
func kindOf(text []byte) string {
	switch text[0] {
	case 'n':
		return "null"
	case 't', 'f':
		return "true or false"
	case '"':
		return "text"
	case '{':
		return "an object"
	case '[':
		return "a list"
	}
	return "a number"
}

// valuesOf returns the numbers of a value that has the given shape.
func valuesOf(text []byte, shape []int) ([]float64, error) {
	values := make([]float64, 0, size(shape))
	for number := range bytes.FieldsFuncSeq(text, isPunctuation) {
		x, err := strconv.ParseFloat(string(number), 64)
		if err != nil {
			return nil, fmt.Errorf("holds %.30s, which is not a finite number", number)
		}
		values = append(values, x)
	}
	return values, nil
}

func size(shape []int) int {
	product := 1
	for _, length := range shape {
		product *= length
	}
	return product
}

func describeShape(shape []int) string {
	switch len(shape) {
	case 0:
		return "a number"
	case 1:
		return fmt.Sprintf("a list of %d", shape[0])
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", " × ")
}
