package sample

import "math"

// Distinct returns each distinct row once, with its total weight. Rows are told apart by a
// 64-bit hash.
func (r *Rows) Distinct() *Rows {
	places := make(map[uint64]int, r.Len())
	first, weights := make([]int, 0, r.Len()), make([]float64, 0, r.Len())
	for i, w := range r.Weights {
		var hash uint64
		for _, x := range r.Row(i) {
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
	if len(first) == r.Len() {
		return r
	}
	cells := r.Subset(first)
	cells.Weights = weights
	return cells
}
