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

// spread is For on two or more workers, of which the caller is the first.
func spread(ctx context.Context, workers, n int, f func(worker, i int) error) error {
	var (
		next   atomic.Int64
		group  sync.WaitGroup
		mu     sync.Mutex
		lowest = n
		first  error
	)
	work := func(worker int) {
		for {
			i := int(next.Add(1) - 1)
			if i >= n {
				return
			}
			err := ctx.Err()
			if err == nil {
				err = f(worker, i)
			}
			if err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < lowest {
					lowest, first = i, err
				}
				mu.Unlock()
				return
			}
		}
	}
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	return first
}
