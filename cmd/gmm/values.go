package main

import (
	"fmt"
	"math"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/fit/option"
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

func parseFinite(text string) (float64, error) {
	x, err := option.ParseNumber(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a finite number", text)
	}
	return x, nil
}
