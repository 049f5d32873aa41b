package modelfile

import (
	"fmt"
	"slices"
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

// shape returns the shape of an array, before any room is made for it. Unlike encoding/json, it
// does not take null for zero.
func (o object) shape(key string) (shape []int) {
	const ragged = "has lists of unequal length or depth"
	var counts [maxRank + 1]int // of the items in the open list at each depth
	depth, inNumber, descending := 0, false, true
	for _, b := range o.raw(key) {
		switch {
		case b == '[':
			if descending {
				shape = append(shape, -1)
			}
			if counts[depth]++; depth == len(shape) {
				o.failf(key, ragged)
			}
			if depth++; depth > maxRank {
				o.failf(key, "has lists nested too deep")
			}
			counts[depth] = 0
		case b == ']':
			if known := shape[depth-1]; known >= 0 && known != counts[depth] {
				o.failf(key, ragged)
			}
			shape[depth-1], descending = counts[depth], false
			depth--
		case inNumber || isPunctuation(rune(b)):
		case b != '-' && (b < '0' || b > '9'):
			o.failf(key, "holds %s where a number should be", kinds[b])
		case depth != len(shape):
			o.failf(key, ragged)
		default:
			counts[depth]++
			descending = false
		}
		inNumber = !isPunctuation(rune(b))
	}
	return shape
}

// kinds name the JSON values that are neither numbers nor lists, by their first byte.
var kinds = map[byte]string{'n': "null", 't': "true", 'f': "false", '"': "text", '{': "an object"}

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
