package modelfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a file. Those on columns and components are in package rows.
const (
	MaxBytes = 4 << 30
	maxKeys  = 1000 // of one object
)

// An object is a JSON object that is being read. A value that is not as it must be is a fault,
// which names its key.
type object struct {
	path   string // of this object within the document, such as "posterior."
	values map[string]json.RawMessage
}

// read decodes a document that is one object.
func read[T any](r io.Reader, decode func(object) T) (_ T, err error) {
	defer catch(&err, "")
	limited := &io.LimitedReader{R: r, N: MaxBytes}
	values, err := splitObject(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if limited.N == 0 {
		failf("the file is past the limit of %d bytes", int64(MaxBytes))
	}
	return decode(object{values: must(values, err)}), nil
}

func splitObject(r io.Reader) (map[string]json.RawMessage, error) {
	decoder := json.NewDecoder(r)
	switch token, err := decoder.Token(); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case err != nil && !errors.As(err, new(*json.SyntaxError)):
		return nil, err
	case token != json.Delim('{'):
		return nil, errors.New("this is not a JSON object, which begins with {")
	}
	values, place := map[string]json.RawMessage{}, "at its start"
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, syntaxError(place, err)
		}
		key, _ := token.(string)
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, syntaxError(fmt.Sprintf("in %.60q", key), err)
		}
		if values[key] != nil {
			return nil, fmt.Errorf("%.60q is given twice", key)
		}
		if values[key], place = value, fmt.Sprintf("after %.60q", key); len(values) > maxKeys {
			return nil, fmt.Errorf("there are more keys than the limit of %d", maxKeys)
		}
	}
	if _, err := decoder.Token(); err != nil {
		return nil, syntaxError(place, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more after the closing }")
	}
	return values, nil
}

func syntaxError(place string, err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is cut short %s", place)
	}
	return fmt.Errorf("the file is not valid JSON %s (which has no NaN or Infinity): %w", place, err)
}

func (o object) has(key string) bool { return o.values[key] != nil }

// failf blames the value of a key. The text follows the key's name.
func (o object) failf(key, format string, args ...any) {
	failf("%q %w", o.path+key, fmt.Errorf(format, args...))
}

// check blames a key for the error, if any, from putting its value to use.
func (o object) check(key string, err error) {
	if err != nil {
		o.failf(key, "is not valid: %w", err)
	}
}

// raw returns the text of a value that must be there.
func (o object) raw(key string) []byte {
	if !o.has(key) {
		o.failf(key, "is missing")
	}
	return o.values[key]
}

// optional reads a key that may be absent, and is then zero.
func optional[T any](o object, key string, read func(key string) T) (value T) {
	if !o.has(key) {
		return value
	}
	return read(key)
}

// object returns the object under a key.
func (o object) object(key string) object {
	values, err := splitObject(bytes.NewReader(o.raw(key)))
	o.check(key, err)
	return object{o.path + key + ".", values}
}

// each calls f for the n items of a list. An item is the only value of an object, under the key given.
func (o object) each(key string, n int, f func(i int, item object, key string)) {
	items := get[[]json.RawMessage](o, key, "a list")
	if len(items) != n {
		o.failf(key, "has %d entries, but must have %d", len(items), n)
	}
	for i, item := range items {
		name := fmt.Sprintf("%s[%d]", key, i)
		f(i, object{o.path, map[string]json.RawMessage{name: item}}, name)
	}
}

// fill reads the keys of a layout whose values point to counts and numbers, or are such layouts.
func (o object) fill(layout fields) {
	for _, f := range layout {
		switch value := f.value.(type) {
		case *int:
			*value = o.count(f.key)
		case *float64:
			*value = o.number(f.key)
		case fields:
			o.object(f.key).fill(value)
		}
	}
}

// get returns a value that encoding/json can decode, and that is what want describes.
func get[T any](o object, key, want string) (value T) {
	if text := o.raw(key); text[0] == 'n' || json.Unmarshal(text, &value) != nil {
		o.failf(key, "must be %s", want)
	}
	return value
}

func (o object) text(key string) string    { return get[string](o, key, "text") }
func (o object) names(key string) []string { return get[[]string](o, key, "a list of names") }
func (o object) truth(key string) bool     { return get[bool](o, key, "true or false") }
func (o object) number(key string) float64 { return o.numbers(key)[0] }

// count returns a whole number that is not negative.
func (o object) count(key string) int {
	n := get[int](o, key, "a whole number")
	if n < 0 {
		o.failf(key, "is %d, but must not be negative", n)
	}
	return n
}

// numbers returns the values of an array that must have the given shape.
func (o object) numbers(key string, shape ...int) []float64 {
	if got := o.shape(key); !slices.Equal(got, shape) {
		o.failf(key, "is %s, but must be %s", describeShape(got), describeShape(shape))
	}
	values := make([]float64, 0, size(shape))
	for number := range bytes.FieldsFuncSeq(o.raw(key), isPunctuation) {
		x, err := strconv.ParseFloat(string(number), 64)
		if err != nil {
			o.failf(key, "holds %.30s, which is not a finite number", number)
		}
		values = append(values, x)
	}
	return values
}

// items returns the n items of an array, each of which has the given shape and is not empty.
func (o object) items(key string, n int, shape ...int) [][]float64 {
	return slices.Collect(slices.Chunk(o.numbers(key, append([]int{n}, shape...)...), size(shape)))
}

// lists returns n lists of any one length but 0.
func (o object) lists(key string, n int) [][]float64 {
	return o.items(key, n, max(size(o.shape(key))/n, 1))
}

// list returns a list of numbers of any length.
func (o object) list(key string) []float64 {
	shape := o.shape(key)
	if len(shape) != 1 {
		o.failf(key, "must be a list of numbers")
	}
	return append([]float64(nil), o.numbers(key, shape...)...)
}

// indices returns a list of whole numbers from 0 to n-1.
func (o object) indices(key string, n int) (indices []int) {
	for _, x := range o.list(key) {
		if x < 0 || x >= float64(n) || x != math.Trunc(x) {
			o.failf(key, "holds %g, but must hold whole numbers from 0 to %d", x, n-1)
		}
		indices = append(indices, int(x))
	}
	return indices
}

// amounts returns a list of n numbers, none of them negative.
func (o object) amounts(key string, n int) []float64 {
	values := o.numbers(key, n)
	if i := slices.IndexFunc(values, func(x float64) bool { return x < 0 }); i >= 0 {
		o.failf(key, "holds %g, but must not be negative", values[i])
	}
	return values
}

func (o object) positive(key string) float64 {
	x := o.number(key)
	if x <= 0 {
		o.failf(key, "is %g, but must be positive", x)
	}
	return x
}

// positives returns a list of n positive numbers.
func (o object) positives(key string, n int) []float64 {
	values := o.numbers(key, n)
	if i := slices.IndexFunc(values, func(x float64) bool { return x <= 0 }); i >= 0 {
		o.failf(key, "holds %g, but must be positive", values[i])
	}
	return values
}
