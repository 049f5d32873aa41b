package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/fit"
)

// maxThreads is far above the cores of any machine.
const maxThreads = 4096

// addControlFlags registers --max-iter, --tol, --restarts, --seed and --threads. Those that
// are not given leave their fields at zero, which is the library's default.
func addControlFlags(flags *pflag.FlagSet, control *fit.Control) {
	addStoppingFlags(flags, &control.MaxIterations, &control.Tolerance)
	addCount(flags, &control.Restarts, "restarts", "", fit.MaxRestarts, "keep the best of `N` starts (default: by the size of the data)")
	addSeed(flags, &control.Seed)
	addThreads(flags, &control.Threads)
}

func addStoppingFlags(flags *pflag.FlagSet, maxIterations *int, tol *float64) {
	addCount(flags, maxIterations, "max-iter", "", math.MaxInt32,
		fmt.Sprintf("stop a run after `N` iterations (default %d)", fit.DefaultMaxIterations))
	flags.Var((*tolerance)(tol), "tol",
		fmt.Sprintf("stop when under `T` nats per row are left to gain; 0 runs all of --max-iter (default %g)", fit.DefaultTolerance))
}

func addSeed(flags *pflag.FlagSet, seed *uint64) {
	flags.Uint64Var(seed, "seed", 0, "the `number` that decides every random choice (default 0)")
}

func addThreads(flags *pflag.FlagSet, threads *int) {
	flags.Var(&count{threads, 0, maxThreads}, "threads", "use `N` cores, which never changes a result (default: all)")
}

// addCount registers a flag that takes a whole number from 1 to most.
func addCount(flags *pflag.FlagSet, value *int, name, shorthand string, most int, usage string) {
	flags.VarP(&count{value, 1, most}, name, shorthand, usage)
}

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

// A tolerance is a flag on which 0 means fit.NoTolerance.
type tolerance float64

func (t *tolerance) String() string { return fmt.Sprint(max(float64(*t), 0)) }
func (t *tolerance) Type() string   { return "float" }

func (t *tolerance) Set(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x >= 0) || math.IsInf(x, 0) {
		return errors.New("want a finite number, 0 or more")
	}
	if *t = tolerance(x); x == 0 {
		*t = fit.NoTolerance
	}
	return nil
}

// A positive is a flag that takes a finite number above 0.
type positive float64

func (p *positive) String() string { return fmt.Sprint(float64(*p)) }
func (p *positive) Type() string   { return "float" }

func (p *positive) Set(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x > 0) || math.IsInf(x, 0) {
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
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x > 0 && x < 1) {
		return errors.New("want a number between 0 and 1, such as 0.05 or 0.95")
	}
	*s = share(x)
	return nil
}
