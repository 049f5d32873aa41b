package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gmm/gmm/internal/kernel"
)

// A bench is one run. A measurement that fails is NaN, and its cause is printed under its
// table, so that one failure does not cost the rest of a long run.
type bench struct {
	options
	ctx context.Context
	out io.Writer
	dir string // holds the generated files, and is where children run

	workers   map[contender]*worker
	beaten    map[heat]bool            // lost clearly to the same peer at another thread count
	rivals    map[rivalsKey]iterations // the peers' iterations, which several suites share
	busyUntil time.Time                // when the peers' threads will be asleep
	built     bool                     // the gmm command

	problems   []string
	incomplete bool

	notPlain atomic.Int64 // the fits of a tally for which auto chose more than Gaussians
}

func newBench(ctx context.Context, o options, out io.Writer) (b *bench, err error) {
	if o.peers != "" {
		if o.peers, err = filepath.Abs(o.peers); err != nil {
			return nil, err
		}
	}
	b = &bench{
		options: o, ctx: ctx, out: out,
		workers: map[contender]*worker{}, beaten: map[heat]bool{}, rivals: map[rivalsKey]iterations{},
	}
	b.dir, err = os.MkdirTemp("", "gmm-bench-")
	return b, err
}

func (b *bench) close() {
	for _, w := range b.workers {
		w.stop()
	}
	_ = os.RemoveAll(b.dir) // it is in the temporary folder
}

// ok reports whether err is nil, and otherwise keeps it for the report.
func (b *bench) ok(err error) bool {
	if err != nil && !slices.Contains(b.problems, err.Error()) {
		b.problems = append(b.problems, err.Error())
	}
	return err == nil
}

func (b *bench) reportProblems() {
	for _, p := range b.problems {
		b.say("**Problem:** %s", p)
		b.incomplete = true
	}
	b.problems = nil
}

// say prints a paragraph.
func (b *bench) say(format string, args ...any) { fmt.Fprintf(b.out, format+"\n\n", args...) }

// size returns usual or, under -quick, tiny.
func (b *bench) size(usual, tiny int) int {
	if b.quick {
		return tiny
	}
	return usual
}

// wants reports whether -match lets a name through, and the run is still on.
func (b *bench) wants(name string) bool { return b.ctx.Err() == nil && b.match.MatchString(name) }

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

// heading describes the machine, and those peers that the suites need.
func (b *bench) heading(chosen []suite) {
	t := newTable("Setup", "")
	t.add("Processor", fmt.Sprintf("%s, %d cores", procValue("/proc/cpuinfo", "model name"), cores()))
	t.add("Memory", procValue("/proc/meminfo", "MemTotal"))
	t.add("Go", fmt.Sprintf("%s, %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH))
	t.add("Kernel", kernel.Name())
	t.add("Seed", fmt.Sprint(b.seed))
	for _, p := range []peer{python, mclust, armadillo} {
		if !slices.ContainsFunc(chosen, func(s suite) bool { return slices.Contains(s.peers, p) }) {
			continue
		}
		version := "left out by -ours"
		if !b.ours {
			w := b.worker(newContender(p, 1))
			if version = w.version; !b.ok(w.err) {
				version = "**missing**"
			}
		}
		t.add(string(p), version)
	}
	b.print(t)
	b.say("A ratio is the peer's time over ours, so above 1 we are faster. A peer's thread count follows its time in brackets.")
	if b.quick {
		b.say("**These are the tiny sizes of -quick: the figures mean nothing.**")
	}
	b.reportProblems()
}

func cores() int { return runtime.GOMAXPROCS(0) }

// procValue returns what follows "key:" in one of Linux's files under /proc.
func procValue(path, key string) string {
	text, _ := os.ReadFile(path) // absent on other systems, and once a process has ended
	if m := regexp.MustCompile(key + `\s*:\s*(.*)`).FindSubmatch(text); m != nil {
		return string(m[1])
	}
	return "unknown"
}
