package experiments

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A variant is a data set or a method at one point of its grid. There may be a million, so its
// parameters are made only when they are asked for.
type variant struct {
	name  string
	fixed Params
	grid  Grid
	index int // of the point, with the last key changing fastest
}

// point returns the parameters that come from the grid.
func (v variant) point() Params {
	point, rest := Params{}, v.index
	for _, key := range slices.Backward(sortedKeys(v.grid)) {
		values := v.grid[key]
		point[key], rest = values[rest%len(values)], rest/len(values)
	}
	return point
}

// onAxis reports whether the variant differs from its grid's first in at most one parameter.
func (v variant) onAxis() bool {
	changed, rest := 0, v.index
	for _, key := range slices.Backward(sortedKeys(v.grid)) {
		changed, rest = changed+min(1, rest%len(v.grid[key])), rest/len(v.grid[key])
	}
	return changed <= 1
}

// params returns all the parameters.
func (v variant) params() Params {
	params := v.point()
	maps.Copy(params, v.fixed)
	return params
}

// coordinates returns "key = value" for each parameter of the grid but one.
func (v variant) coordinates(except string) (parts []string) {
	point := v.point()
	for _, key := range sortedKeys(point) {
		if key != except {
			parts = append(parts, key+" = "+show(point[key]))
		}
	}
	return parts
}

// label names the variant, leaving out one parameter of its grid.
func (v variant) label(except string) string {
	parts := v.coordinates(except)
	if _, repeats := v.grid[v.name]; !repeats || v.name == except { // not "method, method = vb"
		parts = slices.Insert(parts, 0, v.name)
	}
	return strings.Join(parts, ", ")
}

// size returns the number of points, as a float so that it cannot wrap around.
func (g Grid) size() float64 {
	size := 1.0
	for _, values := range g {
		size *= float64(max(1, len(values)))
	}
	return size
}

// expand returns a variant for each point of the grid.
func expand(name string, params Params, grid Grid) ([]variant, error) {
	if err := checkGrid(params, grid); err != nil {
		return nil, err
	}
	variants := make([]variant, int(grid.size()))
	for i := range variants {
		variants[i] = variant{name, params, grid, i}
	}
	return variants, nil
}

func checkGrid(params Params, grid Grid) error {
	for _, key := range sortedKeys(params) {
		if _, err := json.Marshal(params[key]); err != nil {
			return fmt.Errorf("%s cannot be recorded: %w", key, err)
		}
	}
	for _, key := range sortedKeys(grid) {
		if _, fixed := params[key]; fixed {
			return fmt.Errorf("%s is both fixed and in the grid", key)
		}
		if len(grid[key]) == 0 {
			return fmt.Errorf("the grid has no values for %s", key)
		}
		if _, err := json.Marshal(grid[key]); err != nil {
			return fmt.Errorf("%s cannot be recorded: %w", key, err)
		}
		if value, twice := repeated(collect(grid[key], show)); twice {
			return fmt.Errorf("the grid has %s = %s twice", key, value)
		}
	}
	return nil
}
