package experiments

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// decode stores each parameter, but those that the caller reads itself, in the field of the target
// structs that is tagged with its name. A number must be positive, since the estimators would take
// 0 to mean their default, unless the tag ends in ",zero".
func (p Params) decode(callers map[string]string, targets ...any) error {
	for _, key := range sortedKeys(p) {
		if callers[key] != "" {
			continue
		}
		i := slices.IndexFunc(targets, func(target any) bool { return fieldsOf(target)[key].Index != nil })
		if i < 0 {
			known := collect(targets, func(target any) []string { return sortedKeys(fieldsOf(target)) })
			return unknown("key", key, append(slices.Concat(known...), sortedKeys(callers)...))
		}
		field := fieldsOf(targets[i])[key]
		text, err := json.Marshal(p[key])
		if err != nil || json.Unmarshal(text, reflect.ValueOf(targets[i]).Elem().FieldByIndex(field.Index).Addr().Interface()) != nil {
			return fmt.Errorf("%s is %s, but must be %s", key, text, describeType(field.Type))
		}
		zeroAllowed := strings.HasSuffix(field.Tag.Get("param"), ",zero")
		if x, isNumber := number(p[key]); isNumber && zeroAllowed && x < 0 {
			return fmt.Errorf("%s is %g, but must not be negative", key, x)
		} else if isNumber && !zeroAllowed && x <= 0 {
			return fmt.Errorf("%s is %g, but must be positive", key, x)
		}
	}
	return nil
}

var fieldsByType sync.Map // since every point of a grid is decoded

// fieldsOf returns the tagged fields of the struct that target points to, by key.
func fieldsOf(target any) map[string]reflect.StructField {
	t := reflect.TypeOf(target).Elem()
	if fields, ok := fieldsByType.Load(t); ok {
		return fields.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name := strings.TrimSuffix(field.Tag.Get("param"), ",zero"); name != "" {
			fields[name] = field
		}
	}
	fieldsByType.Store(t, fields)
	return fields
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
	choices := collect(known, func(choice S) string { return string(choice) })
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

// flagText returns a parameter's value as a flag would give it.
func flagText(value any) string {
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice && list.Kind() != reflect.Array {
		return show(value)
	}
	var items []string
	for _, item := range list.Seq2() {
		items = append(items, show(item.Interface()))
	}
	return strings.Join(items, ",")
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
