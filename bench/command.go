package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"time"

	"github.com/gmm/gmm/internal/kernel"
)

// commandLimit ends a command that has gone wrong.
const commandLimit = 2 * time.Minute

// command times the gmm command, from the start of its process to the end.
func (b *bench) command(args ...any) reading { return b.best(b.launch(false, args)) }

// watchedCommand also gives, as the reading's value, the peak resident memory in bytes.
func (b *bench) watchedCommand(args ...any) reading { return b.best(b.launch(true, args)) }

func (b *bench) launch(watch bool, args []any) trial {
	if !b.built {
		build := exec.CommandContext(b.ctx, "go", "build", "-o", b.path("gmm"), "github.com/gmm/gmm/cmd/gmm")
		if output, err := build.CombinedOutput(); err != nil {
			return func() (reading, error) { return nothing, fmt.Errorf("building gmm: %w", explained(err, output)) }
		}
		b.built = true
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = fmt.Sprint(arg)
	}
	return func() (reading, error) {
		ctx, cancel := context.WithTimeout(b.ctx, commandLimit)
		defer cancel()
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, b.path("gmm"), words...)
		cmd.Dir, cmd.Env, cmd.Stderr = b.dir, append(os.Environ(), kernel.Variable+"="+kernel.Name()), &stderr
		start := time.Now()
		if err := cmd.Start(); err != nil {
			return nothing, err
		}
		peak := make(chan float64, 1)
		if watch {
			go func() { peak <- peakMemory(ctx, cmd.Process.Pid) }()
		}
		if err := cmd.Wait(); err != nil {
			return nothing, fmt.Errorf("gmm %v: %w", words, explained(err, stderr.Bytes()))
		}
		r := reading{seconds: time.Since(start).Seconds()}
		if cancel(); watch {
			r.values = []float64{<-peak}
		}
		return r, nil
	}
}

// peakMemory follows a process's high-water mark until ctx ends. The mark in a child's
// rusage would not do, since Linux starts it at that of the parent.
func peakMemory(ctx context.Context, pid int) float64 {
	peak, ticks := math.NaN(), time.Tick(3*time.Millisecond)
	for {
		select {
		case <-ctx.Done():
			return peak
		case <-ticks:
			var kibibytes float64
			if _, err := fmt.Sscan(procValue(fmt.Sprintf("/proc/%d/status", pid), "VmHWM"), &kibibytes); err == nil {
				peak = 1024 * kibibytes
			}
		}
	}
}

// textbookArgs are those of exactly so many iterations of EM from the saved start.
func textbookArgs(iterations int, more ...any) []any {
	return append([]any{"fit", dataFile, "--method", "mle", "--textbook", "--start", startFile, "--tol", 0, "--max-iter", iterations}, more...)
}
