package experiments

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A variant is a data set or a method at one point of its grid.
type variant struct {
	name   string
	params Params // all of them
	point  Params // those from the grid
}

// label names the variant, leaving out one parameter of its grid.
func (v variant) label(except string) string {
	var parts []string
	if _, repeats := v.point[v.name]; !repeats || v.name == except { // not "method, method = vb"
		parts = append(parts, v.name)
	}
	for _, key := range sortedKeys(v.point) {
		if key != except {
			parts = append(parts, key+" = "+show(v.point[key]))
		}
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
	keys := sortedKeys(grid)
	for i := range variants {
		v := variant{name: name, params: Params{}, point: Params{}}
		rest := i
		for _, key := range slices.Backward(keys) {
			values := grid[key]
			v.point[key], rest = values[rest%len(values)], rest/len(values)
		}
		maps.Copy(v.params, params)
		maps.Copy(v.params, v.point)
		variants[i] = v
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
