package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/fit/option"

	"github.com/gmm/gmm/dataset"
)

// A number is a flag whose value must pass a test.
type number[T int | float64] struct {
	value *T
	takes func(x float64) bool
	want  string
}

func (n number[T]) String() string { return fmt.Sprint(*n.value) }
func (n number[T]) Type() string   { return "number" }

func (n number[T]) Set(text string) error {
	x, err := option.ParseNumber(text) // so that 1e6 will do for a whole one
	if err != nil || !n.takes(x) {
		return option.Want(n.want)
	}
	*n.value = T(x)
	return nil
}

func count(value *int, least, most int) pflag.Value {
	return number[int]{value, func(x float64) bool { return x == math.Trunc(x) && x >= float64(least) && x <= float64(most) },
		fmt.Sprintf("a whole number from %d to the limit of %d", least, most)}
}

func positive(value *float64) pflag.Value {
	return number[float64]{value, func(x float64) bool { return x > 0 }, "a finite number above 0"}
}

func share(value *float64) pflag.Value {
	return number[float64]{value, func(x float64) bool { return x > 0 && x < 1 }, "a number between 0 and 1, such as 0.05 or 0.95"}
}

// A footer is a flag on which 0 means dataset.NoFooter.
type footer int

func (f *footer) String() string { return strconv.Itoa(max(int(*f), 0)) }
func (f *footer) Type() string   { return "int" }

func (f *footer) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return errors.New("want a number of lines")
	}
	*f = footer(cmp.Or(n, dataset.NoFooter))
	return nil
}

func parseFinite(text string) (float64, error) {
	x, err := option.ParseNumber(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	return x, nil
}

// parseAssignment reads NAME=NUMBER. The name may have an equals sign too.
func parseAssignment(text string) (name string, value float64, err error) {
	i := strings.LastIndexByte(text, '=')
	if i < 1 {
		return "", 0, errors.New("it needs a name and an equals sign")
	}
	value, err = parseFinite(text[i+1:])
	return text[:i], value, err
}
