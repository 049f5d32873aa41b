package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/modelfile"
)

// findNames returns the place of each wanted column among a model's names. As with a file, a
// name may be in another letter case or, if numbered is set, be a number from 1.
func findNames(names, wanted []string, numbered bool) ([]int, error) {
	var places []int
	for _, name := range wanted {
		j := slices.Index(names, name)
		if j < 0 {
			j = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
		}
		if n, err := strconv.Atoi(name); j < 0 && numbered && err == nil && n >= 1 && n <= len(names) {
			j = n - 1
		}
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
func findColumns(model *modelfile.Model, flag string, wanted []string) ([]int, error) {
	places, err := findNames(model.ColumnNames(), wanted, true)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return places, nil
}

// otherColumns returns those of d columns that are not listed.
func otherColumns(d int, listed []int) (others []int) {
	for j := range d {
		if !slices.Contains(listed, j) {
			others = append(others, j)
		}
	}
	return others
}
