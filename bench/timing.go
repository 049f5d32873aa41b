package main

import (
	"fmt"
	"math"
	"time"

	"github.com/gmm/gmm/fit"
)

// A reading is the time of some work, and the numbers that came of it.
type reading struct {
	seconds float64
	values  []float64
	threads int // of a peer
}

// nothing is the reading of work that failed or was left out.
var nothing = reading{seconds: math.NaN()}

func (r reading) taken() bool { return !math.IsNaN(r.seconds) }

// value returns a number of the reading, or NaN if it has none.
func (r reading) value(i int) float64 {
	if i >= len(r.values) {
		return math.NaN()
	}
	return r.values[i]
}

// labels returns the values after the first, which a peer's clustering ends with.
func (r reading) labels() (labels []int) {
	for _, label := range r.values[min(1, len(r.values)):] {
		labels = append(labels, int(label))
	}
	return labels
}

func (r reading) String() string {
	if r.threads == 0 || !r.taken() {
		return duration(r.seconds)
	}
	return fmt.Sprintf("%s (%d)", duration(r.seconds), r.threads)
}

// beside gives our time and the ratio to a peer's.
func (r reading) beside(rival reading) string {
	if !r.taken() || !rival.taken() {
		return r.String()
	}
	return fmt.Sprintf("%s, **%s**", r, times(rival.seconds/r.seconds))
}

func faster(a, b reading) reading {
	if !a.taken() || b.seconds < a.seconds {
		return b
	}
	return a
}

// A trial does some work once.
type trial func() (reading, error)

// A series is the trials of one piece of work.
type series struct {
	best   reading
	trials int
	spent  time.Duration
	failed bool
}

func (b *bench) try(s *series, t trial) {
	start := time.Now()
	r, err := t()
	s.spent += time.Since(start)
	switch s.trials++; {
	case !b.ok(err):
		s.best, s.failed = nothing, true
	case s.trials == 1:
		s.best = r
	default:
		s.best = faster(s.best, r)
	}
}

// complete is the one rule of repetition, for both sides: three trials, more if they are
// very short, and fewer once they have taken two seconds.
func (b *bench) complete(s *series, t trial) reading {
	const trials, least, most = 3, 50 * time.Millisecond, 2 * time.Second
	for s.trials == 0 || !b.quick && !s.failed && (s.spent < least || s.trials < trials && s.spent < most) {
		b.try(s, t)
	}
	return s.best
}

// best returns the fastest of a few trials.
func (b *bench) best(t trial) reading {
	b.settle()
	return b.complete(&series{}, t)
}

// clock returns the best time of work, with its numbers as values.
func (b *bench) clock(work func() ([]float64, error)) reading {
	r, values := timed(b, work)
	r.values = values
	return r
}

// timed returns the best time of work, and what it made. That is sound only if the reading is taken.
func timed[T any](b *bench, work func() (T, error)) (r reading, made T) {
	r = b.best(func() (_ reading, err error) {
		start := time.Now()
		made, err = work()
		return reading{seconds: time.Since(start).Seconds()}, err
	})
	return r, made
}

// perIteration returns the time of an iteration from those of two runs, of which the longer
// made extra ones. The values are the longer run's.
func perIteration(short, long reading, extra float64) reading {
	if long.seconds = (long.seconds - short.seconds) / extra; !(long.seconds > 0) || math.IsInf(long.seconds, 0) {
		long.seconds = math.NaN()
	}
	return long
}

// A stopwatch times the iterations of a fit, after the first.
type stopwatch struct{ ends []time.Time }

func (s *stopwatch) hook(fit.Progress) error {
	s.ends = append(s.ends, time.Now())
	return nil
}

func (s *stopwatch) mean() float64 {
	last := len(s.ends) - 1
	if last < 1 {
		return math.NaN()
	}
	return s.ends[last].Sub(s.ends[0]).Seconds() / float64(last)
}

// clockIterations returns the best time of an iteration of work, which hooks the watch to its fit.
func (b *bench) clockIterations(work func(*stopwatch) ([]float64, error)) reading {
	return b.best(func() (reading, error) {
		var watch stopwatch
		values, err := work(&watch)
		return reading{seconds: watch.mean(), values: values}, err
	})
}

// agree returns the largest relative difference between our number and those of the peers
// that gave one, and reports a problem if they cannot have done the same work.
func (b *bench) agree(what string, ours float64, theirs ...float64) float64 {
	const tolerance = 1e-7
	worst := math.NaN()
	for _, v := range theirs {
		if gap := math.Abs((ours - v) / ours); gap > worst || math.IsNaN(worst) {
			worst = gap
		}
	}
	if worst > tolerance {
		b.ok(fmt.Errorf("%s: ours is %.12g, and the peers have %.12g", what, ours, theirs))
	}
	return worst
}
