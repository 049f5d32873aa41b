// Package parallel runs the iterations of a loop on several goroutines.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns how many workers For uses for n iterations: at least 1, and at most
// threads, or the number of cores if threads is not positive.
func Workers(threads, n int) int {
	if n <= 1 {
		return 1
	}
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return min(threads, n)
}

// For calls f for each i in [0, n), handing out i in ascending order. Calls with the same
// worker, which is below Workers(threads, n), never overlap, so it can index scratch space.
// A single worker runs on the caller's goroutine.
//
// No call begins after one has failed or ctx is done. The error is that of the lowest i.
func For(ctx context.Context, threads, n int, f func(worker, i int) error) error {
	if workers := Workers(threads, n); workers > 1 {
		return spread(ctx, workers, n, f)
	}
	for i := range n {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f(0, i); err != nil {
			return err
		}
	}
	return nil
}

// A loop is For on two or more workers, of which the caller is the first.
type loop struct {
	ctx context.Context
	n   int
	f   func(worker, i int) error

	next    atomic.Int64 // the next i to hand out
	helping atomic.Int32 // helpers that may be in f

	mu     sync.Mutex
	asleep bool      // the caller has stopped spinning
	idle   sync.Cond // and waits for this
	lowest int       // the i of err
	err    error
}

func spread(ctx context.Context, workers, n int, f func(worker, i int) error) error {
	l := &loop{ctx: ctx, n: n, f: f, lowest: n}
	l.idle.L = &l.mu
	for worker := 1; worker < workers; worker++ {
		start(func() bool { return l.help(worker) })
	}
	l.work(0)

	// A helper that has yet to begin will find nothing left, so it is not waited for.
	spinUntil(func() bool { return l.helping.Load() == 0 })
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.helping.Load() > 0 {
		l.asleep = true
		l.idle.Wait()
	}
	return l.err
}

// help is a task. If it wakes the caller, that needs its core.
func (l *loop) help(worker int) (mayLinger bool) {
	l.helping.Add(1)
	l.work(worker)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.helping.Add(-1) == 0 && l.asleep {
		l.idle.Signal()
		return false
	}
	return true
}

func (l *loop) work(worker int) {
	for {
		i := int(l.next.Add(1) - 1)
		if i >= l.n {
			return
		}
		err := l.ctx.Err()
		if err == nil {
			err = l.f(worker, i)
		}
		if err != nil {
			l.fail(i, err)
			return
		}
	}
}

func (l *loop) fail(i int, err error) {
	l.next.Store(int64(l.n))
	l.mu.Lock()
	defer l.mu.Unlock()
	if i < l.lowest {
		l.lowest, l.err = i, err
	}
}
