// Command gmm fits Gaussian mixtures to tables of numbers, and puts them to use.
//
// Results go to standard output; progress, notes and errors go to standard error. The exit
// status is 0 on success, 1 on a failure and 2 on wrong usage. Run gmm --help for the
// sub-commands, or see docs/command.md.
package main

import (
	"context"
	"os"
)

func main() {
	os.Exit(untilStopped(func(ctx context.Context) int {
		return run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	}))
}
