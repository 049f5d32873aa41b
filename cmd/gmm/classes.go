package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/gmm/gmm/internal/english"
)

// numberClasses returns the distinct labels but the empty one, whole numbers in their order
// and then the rest in theirs, and the place of each. The empty label has the place -1.
func numberClasses(labels []string) (classes []string, places map[string]int) {
	places = map[string]int{}
	for _, label := range labels {
		places[label] = 0
	}
	delete(places, "")
	classes = slices.SortedFunc(maps.Keys(places), func(a, b string) int {
		x, errA := strconv.Atoi(a)
		y, errB := strconv.Atoi(b)
		switch {
		case errA == nil && errB != nil:
			return -1
		case errA != nil && errB == nil:
			return 1
		}
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	})
	for k, class := range classes {
		places[class] = k
	}
	places[""] = -1
	return classes, places
}

func placesOf(labels []string, places map[string]int) []int {
	indices := make([]int, len(labels))
	for i, label := range labels {
		indices[i] = places[label]
	}
	return indices
}

// knownComponents returns the component of each row for --known, and the number of
// components, which at zero is that of the classes. Classes that are all numbers of
// components are taken as such. A row whose label is empty or -1 is free.
func knownComponents(c *console, labels []string, k int) ([]int, int, error) {
	classes, places := numberClasses(slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == "-1" }))
	places["-1"], k = -1, cmp.Or(k, len(classes))
	switch {
	case len(classes) == 0:
		return nil, 0, errors.New("--known: no row has a class")
	case len(classes) > k:
		return nil, 0, fmt.Errorf("--known: there are %d classes (%s), but only %d components", len(classes), english.List(classes), k)
	}
	if slices.ContainsFunc(classes, func(class string) bool {
		n, err := strconv.Atoi(class)
		return err != nil || n < 0 || n >= k
	}) {
		c.note(fmt.Sprintf("the known classes %s are the components from 0, in that order", english.List(classes)))
		return placesOf(labels, places), k, nil
	}
	for _, class := range classes {
		places[class], _ = strconv.Atoi(class)
	}
	return placesOf(labels, places), k, nil
}

// startComponents returns the component of each row for --start-labels.
func startComponents(labels []string) ([]int, error) {
	if i := slices.Index(labels, ""); i >= 0 {
		return nil, fmt.Errorf("--start-labels: row %d has no class; for partly labelled rows, use --known", i+1)
	}
	_, places := numberClasses(labels)
	return placesOf(labels, places), nil
}
