package experiments

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }

// decode stores each parameter in the field of the target structs that is tagged with its
// name. A number must be positive, since the estimators would take 0 to mean their default,
// unless the tag ends in ",zero".
func (p Params) decode(targets ...any) error {
	fields, zeroAllowed := map[string]reflect.Value{}, map[string]bool{}
	for _, target := range targets {
		for field, value := range reflect.ValueOf(target).Elem().Fields() {
			if name, zero := strings.CutSuffix(field.Tag.Get("param"), ",zero"); name != "" {
				fields[name], zeroAllowed[name] = value, zero
			}
		}
	}
	for _, key := range sortedKeys(p) {
		field, ok := fields[key]
		if !ok {
			return unknown("key", key, sortedKeys(fields))
		}
		text, err := json.Marshal(p[key])
		if err != nil || json.Unmarshal(text, field.Addr().Interface()) != nil {
			return fmt.Errorf("%s is %s, but must be %s", key, text, describeType(field.Type()))
		}
		if x, isNumber := number(p[key]); isNumber && zeroAllowed[key] && x < 0 {
			return fmt.Errorf("%s is %g, but must not be negative", key, x)
		} else if isNumber && !zeroAllowed[key] && x <= 0 {
			return fmt.Errorf("%s is %g, but must be positive", key, x)
		}
	}
	return nil
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describeType(t.Elem())
	case reflect.Slice:
		return "a list, each entry " + describeType(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Float64:
		return "a number"
	}
	return "a whole number"
}

func unknown[S ~string](what string, name S, known []S) error {
	choices := make([]string, len(known))
	for i, choice := range known {
		choices[i] = string(choice)
	}
	if len(choices) == 0 {
		return fmt.Errorf("unknown %s %q: there is none", what, name)
	}
	return fmt.Errorf("unknown %s %q: choose from %s", what, name, strings.Join(choices, ", "))
}

// numberList is a list of numbers, of which a single one may be given without brackets.
type numberList []float64

func (l *numberList) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]float64)(l))
}

// number returns a parameter's value if it is a number of any type.
func number(value any) (float64, bool) {
	if v := reflect.ValueOf(value); v.CanFloat() || v.CanInt() || v.CanUint() {
		return v.Convert(reflect.TypeFor[float64]()).Float(), true
	}
	return 0, false
}

// show returns a parameter's value as text.
func show(value any) string {
	v := reflect.ValueOf(value)
	switch {
	case v.Kind() == reflect.String:
		return v.String()
	case v.CanFloat():
		return shortExponent(strconv.FormatFloat(v.Float(), 'g', -1, 64))
	}
	text, _ := json.Marshal(value) // checked by expand
	return string(text)
}

// A variant is a data set or a method at one point of its grid.
type variant struct {
	name   string
	params Params // all of them
	point  Params // those from the grid
}

// label names the variant, leaving out one parameter of its grid.
func (v variant) label(except string) string {
	parts := []string{v.name}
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
		if value, twice := repeated(grid[key], show); twice {
			return fmt.Errorf("the grid has %s = %s twice", key, value)
		}
	}
	return nil
}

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

// collect returns f of each item.
func collect[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
