// Command gmm fits Gaussian mixtures to tables of numbers, and puts them to use.
//
// Results go to standard output; progress, notes and errors go to standard error. The exit
// status is 0 on success, 1 on a failure and 2 on wrong usage. Run gmm --help for the
// sub-commands, or see docs/command.md.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	// A closed pipe becomes an error of the write, so that files are cleaned up.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
