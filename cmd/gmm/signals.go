package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gmm/gmm/internal/atomicfile"
)

// After a signal, a command has this long to stop by itself, and then this long to say that it
// was cut off. Together they leave most of a second for the system to end the process.
const (
	stopGrace    = 250 * time.Millisecond
	messageGrace = 100 * time.Millisecond
)

// untilStopped returns the exit status of work, whose context ends on a signal. Work that does
// not look at its context, as in a long factorisation or a blocked read, is left behind. That
// loses nothing: files are written whole, and journals are made to survive a kill.
func untilStopped(work func(context.Context) int) int {
	// A closed pipe becomes an error of the write. Ignoring it would be inherited by child processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()

	done := make(chan int, 2)
	go func() { done <- work(ctx) }()
	select {
	case status := <-done:
		return status
	case <-ctx.Done():
	}
	select {
	case status := <-done:
		return status
	case <-time.After(stopGrace):
	}
	atomicfile.Abandon()
	go func() { // standard error may be what blocks
		if isTerminal(os.Stderr) {
			fmt.Fprintln(os.Stderr) // past any progress bar
		}
		fmt.Fprintln(os.Stderr, "gmm: interrupted")
		done <- exitFailure
	}()
	select {
	case <-done:
	case <-time.After(messageGrace):
	}
	return exitFailure
}
