package compare

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"sync"

	"github.com/gmm/gmm/internal/parallel"
)

// spread shares the threads between n jobs that each copy the data. It returns how many may
// run at once, and the settings for each.
func (s *Settings) spread(data rowSet, n int) (jobs int, each *Settings) {
	const copiedValues = 1 << 22 // by the jobs that run at once
	cores := cmp.Or(s.Threads, runtime.GOMAXPROCS(0))
	rows, d := data.x.Dims()
	jobs = max(1, min(cores, n, copiedValues/(rows*d)))
	inner := *s
	inner.Progress = nil
	// A few jobs that may use every core get no limit, so that the last can take up idle ones.
	if n > 4*jobs || cores < runtime.GOMAXPROCS(0) {
		inner.Threads = cores / jobs
	}
	return jobs, &inner
}

// replicate calls job n times, side by side, with the settings that it is to use. A job's
// failure is its own result, and only the end of ctx stops the rest.
func (s *Settings) replicate(ctx context.Context, data rowSet, n int, job func(s *Settings, i int) error) (failures []error, _ error) {
	jobs, inner := s.spread(data, n)
	tick := newTicker(s.Progress, n)
	failures = make([]error, n)
	return failures, parallel.For(ctx, jobs, n, func(_, i int) error {
		failures[i] = job(inner, i)
		tick()
		return ctx.Err()
	})
}

// newTicker returns a function that reports one more step done. It is safe for concurrent use.
func newTicker(progress func(done, total int), total int) func() {
	if progress == nil {
		return func() {}
	}
	var lock sync.Mutex
	done := 0
	return func() {
		lock.Lock()
		defer lock.Unlock()
		done++
		progress(done, max(done, total))
	}
}

// A purpose separates the streams of random numbers that come from one seed.
type purpose uint64

const (
	forFolds purpose = iota + 1
	forStability
	forIntervals
	forRatio // and upwards, by the number of components
)

// random returns the stream of one job. It depends on nothing but the job's identity, so
// that more jobs or more threads change no other.
func (s *Settings) random(p purpose, job int) *rand.Rand {
	mix := rand.NewPCG(s.Seed, uint64(p)<<32|uint64(job))
	return rand.New(rand.NewPCG(mix.Uint64(), mix.Uint64()))
}
