package option

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Switch returns an option that is on or off.
func Switch(field *bool, name, help string) Option {
	return New(field, name, help, func(text string) (bool, error) {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return false, Want("true or false")
		}
		return on, nil
	}, strconv.FormatBool)
}

// Count returns an option that is a whole number from 1 to most.
func Count(field *int, name string, most int, help string) Option {
	return New(field, name, help, func(text string) (int, error) {
		if x, err := ParseNumber(text); err == nil && x <= 0 {
			return 0, Want("positive")
		}
		return parseCount(text, most)
	}, strconv.Itoa)
}

// CountOrZero is Count for a number that may be 0. Since a field of 0 means the default, the
// field then holds zero, a constant such as gibbs.NoBurnIn.
func CountOrZero(field *int, name string, most, zero int, help string) Option {
	return withZero(field, name, help, zero, func(text string) (int, error) { return parseCount(text, most) })
}

// Positive returns an option that is a finite number above 0.
func Positive(field *float64, name, help string) Option {
	return New(field, name, help, ParsePositive, format[float64])
}

// Amount returns an option that is a finite number, 0 or more. For 0 the field holds zero.
func Amount(field *float64, name string, zero float64, help string) Option {
	return withZero(field, name, help, zero, func(text string) (float64, error) {
		x, err := ParseNumber(text)
		if err == nil && x < 0 {
			return 0, Want("0 or more")
		}
		return x, err
	})
}

func withZero[T int | float64](field *T, name, help string, zero T, parse func(string) (T, error)) Option {
	return New(field, name, help, func(text string) (T, error) {
		x, err := parse(text)
		if x == 0 {
			x = zero
		}
		return x, err
	}, func(x T) string {
		if x == zero {
			x = 0
		}
		return format(x)
	})
}

// Choice returns an option that is one of a few words.
func Choice[S ~string](field *S, name, help string, choices ...S) Option {
	return New(field, name, help, func(text string) (S, error) {
		if !slices.Contains(choices, S(text)) {
			return "", Want("one of " + join(choices, ", "))
		}
		return S(text), nil
	}, format[S])
}

// Text returns an option that is any text.
func Text(field *string, name, help string) Option {
	return New(field, name, help, func(text string) (string, error) { return text, nil }, format[string])
}

// List returns an option that is a list of words, with commas between them.
func List(field *[]string, name, help string) Option {
	parse := func(text string) ([]string, error) { return strings.Split(text, ","), nil }
	return New(field, name, help, parse, func(words []string) string { return join(words, ",") }).Listing()
}

// ParseNumber reads a finite number.
func ParseNumber(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, Want("a finite number")
	}
	return x, nil
}

// ParsePositive reads a finite number above 0.
func ParsePositive(text string) (float64, error) {
	x, err := ParseNumber(text)
	if err == nil && x <= 0 {
		return 0, Want("positive")
	}
	return x, err
}

// parseCount reads a whole number from 0 to most, which may be written as 1e6.
func parseCount(text string, most int) (int, error) {
	switch x, err := ParseNumber(text); {
	case err != nil || x != math.Trunc(x):
		return 0, Want("a whole number")
	case x < 0:
		return 0, Want("0 or more")
	case x > float64(most):
		return 0, fmt.Errorf("%s is past the limit of %d", text, most)
	default:
		return int(x), nil
	}
}

// format writes a number so that it reads back with the same bits.
func format[T any](value T) string { return fmt.Sprint(value) }

func join[S ~string](words []S, separator string) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, separator)
}
