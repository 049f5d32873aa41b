package experiments

import (
	"maps"
	"slices"
)

// collect returns f of each item.
func collect[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func last[T any](items []T) T { return items[len(items)-1] }

// repeated returns the first name that two items share.
func repeated[T any](items []T, name func(T) string) (string, bool) {
	seen := map[string]bool{}
	for _, item := range items {
		if seen[name(item)] {
			return name(item), true
		}
		seen[name(item)] = true
	}
	return "", false
}

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }
