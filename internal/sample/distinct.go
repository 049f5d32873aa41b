package sample

import "math"

// Distinct returns each distinct row once, with its total weight. Rows are told apart by a
// 64-bit hash.
func (r *Rows) Distinct() *Rows {
	const glanced = 32 // columns, in which most rows of a wide table already differ
	step := max(1, r.D/glanced)
	first, weights := r.firsts(step)
	if len(first) < r.Len() && step > 1 {
		first, weights = r.firsts(1)
	}
	if len(first) == r.Len() {
		return r
	}
	cells := r.Subset(first)
	cells.Weights = weights
	return cells
}

// firsts returns the first of each set of rows that agree in every step-th column, and the set's weight.
func (r *Rows) firsts(step int) (first []int, weights []float64) {
	places := make(map[uint64]int, r.Len())
	first, weights = make([]int, 0, r.Len()), make([]float64, 0, r.Len())
	for i, w := range r.Weights {
		var hash uint64
		for j, row := 0, r.Row(i); j < len(row); j += step {
			hash = (hash ^ math.Float64bits(row[j])) * 0x9e3779b97f4a7c15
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
