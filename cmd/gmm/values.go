package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gmm/gmm/dataset"
)

// A count is a flag that takes a whole number in a range.
type count struct {
	value       *int
	least, most int
}

func (c *count) String() string { return strconv.Itoa(*c.value) }
func (c *count) Type() string   { return "int" }

func (c *count) Set(text string) error {
	n, err := strconv.ParseFloat(text, 64) // so that 1e6 will do
	if err != nil || n != math.Trunc(n) || n < float64(c.least) || n > float64(c.most) {
		return fmt.Errorf("want a whole number from %d to the limit of %d", c.least, c.most)
	}
	*c.value = int(n)
	return nil
}

// A positive is a flag that takes a finite number above 0.
type positive float64

func (p *positive) String() string { return fmt.Sprint(float64(*p)) }
func (p *positive) Type() string   { return "float" }

func (p *positive) Set(text string) error {
	x, err := parseFinite(text)
	if err != nil || x <= 0 {
		return errors.New("want a finite number above 0")
	}
	*p = positive(x)
	return nil
}

// A share is a flag that takes a number between 0 and 1.
type share float64

func (s *share) String() string { return fmt.Sprint(float64(*s)) }
func (s *share) Type() string   { return "float" }

func (s *share) Set(text string) error {
	x, err := parseFinite(text)
	if err != nil || x <= 0 || x >= 1 {
		return errors.New("want a number between 0 and 1, such as 0.05 or 0.95")
	}
	*s = share(x)
	return nil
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
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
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
