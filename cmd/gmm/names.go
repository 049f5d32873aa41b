package main

import (
	"fmt"
	"slices"

	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
)

// findNames returns the place of each wanted column among a model's names. As with a file, a
// name may be in another letter case or, if numbered is set, be a number from 1.
func findNames(names, wanted []string, numbered bool) ([]int, error) {
	var places []int
	for _, name := range wanted {
		j := lists.FindName(names, name, len(names)*lists.OneIf(numbered))
		switch {
		case j < 0:
			return nil, fmt.Errorf("the model has no column %q; its columns are %s", name, english.List(names))
		case slices.Contains(places, j):
			return nil, fmt.Errorf("column %q is named twice", names[j])
		}
		places = append(places, j)
	}
	return places, nil
}

// findColumns is findNames for the columns of a model that a flag lists.
func findColumns(names []string, flag string, wanted []string) ([]int, error) {
	places, err := findNames(names, wanted, true)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return places, nil
}

// otherColumns returns those of d columns that are not listed.
func otherColumns(d int, listed []int) []int {
	return lists.Where(d, func(j int) bool { return !slices.Contains(listed, j) })
}
