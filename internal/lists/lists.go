// Package lists holds what package slices lacks.
package lists

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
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

// Ascending returns the indices of values from the smallest to the largest. Ties keep their order.
func Ascending[T cmp.Ordered](values []T) []int {
	order := UpTo(len(values))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

// Inverse returns the place of each index in a permutation.
func Inverse(order []int) []int {
	places := make([]int, len(order))
	for place, i := range order {
		places[i] = place
	}
	return places
}

// Where returns the indices below n that pass the test, or nil if none does.
func Where(n int, test func(i int) bool) (passed []int) {
	for i := range n {
		if test(i) {
			passed = append(passed, i)
		}
	}
	return passed
}

// Partition returns the indices below n that pass the test, and those that fail it.
func Partition(n int, test func(i int) bool) (passed, failed []int) {
	return Where(n, test), Where(n, func(i int) bool { return !test(i) })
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

// Distinct returns the different values, in ascending order.
func Distinct[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// Compact returns labels that group as the given ones do, and run from 0 without a gap. They
// index the Distinct labels.
func Compact[T cmp.Ordered](labels []T) []int {
	used, compact := Distinct(labels), make([]int, len(labels))
	for i, label := range labels {
		compact[i], _ = slices.BinarySearch(used, label)
	}
	return compact
}

// Members returns the indices that have each of the labels below k. A negative label is none.
func Members(labels []int, k int) [][]int {
	members := make([][]int, k)
	for i, label := range labels {
		if label >= 0 {
			members[label] = append(members[label], i)
		}
	}
	return members
}

// Weight returns weight i, where nil weights are all 1.
func Weight(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}

// OneIf compiles to no branch, and so suits conditions on rows, which cannot be predicted.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// FindName returns the place of the column that a user names: exactly, in another letter case, or
// by its number from 1 to numbered. It is -1 if there is none.
func FindName(names []string, name string, numbered int) int {
	j := slices.Index(names, name)
	if j < 0 {
		j = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
	}
	if number, err := strconv.Atoi(name); j < 0 && err == nil && number >= 1 && number <= numbered {
		return number - 1
	}
	return j
}
