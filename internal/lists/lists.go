// Package lists holds what package slices lacks.
package lists

import (
	"cmp"
	"slices"
)

// Pick returns the values at the given indices, or nil if there are no values.
func Pick[T any](values []T, indices []int) []T {
	if len(values) == 0 {
		return nil
	}
	picked := make([]T, len(indices))
	for n, i := range indices {
		picked[n] = values[i]
	}
	return picked
}

// UpTo returns 0 to n-1.
func UpTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// Descending returns the indices of values from the largest to the smallest. Ties keep their order.
func Descending(values []float64) []int {
	order := UpTo(len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order
}

// Fill sets every element of s to value.
func Fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// Resize returns n elements with any content, in the storage of s if they fit.
func Resize[S ~[]E, E any](s S, n int) S {
	if n > cap(s) {
		return make(S, n, n+min(n, 256)) // room to spare, where that is cheap
	}
	return s[:n]
}

// Compact returns labels that group as the given ones do, and run from 0 without a gap.
func Compact(labels []int) []int {
	used := slices.Compact(slices.Sorted(slices.Values(labels)))
	compact := make([]int, len(labels))
	for i, label := range labels {
		compact[i], _ = slices.BinarySearch(used, label)
	}
	return compact
}
