package main

import (
	"fmt"
	"math"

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

// addOutput registers -o for a result that otherwise goes to standard output.
func addOutput(flags *pflag.FlagSet, path *string) {
	flags.StringVarP(path, "output", "o", "", "write to this `file`, and not to standard output")
}
