package parallel

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachIndexRunsOnceAndWorkersNeverOverlap(t *testing.T) {
	for _, threads := range []int{-1, 0, 1, 3, 500} {
		for _, n := range []int{0, 1, 200} {
			calls, busy := make([]int, n), make([]atomic.Bool, Workers(threads, n))
			assert.NoError(t, For(t.Context(), threads, n, func(worker, i int) error {
				assert.False(t, busy[worker].Swap(true))
				defer busy[worker].Store(false)
				calls[i]++
				return nil
			}))
			assert.Equal(t, slices.Repeat([]int{1}, n), calls)
		}
	}
}

func TestErrorOfTheLowestIndexWins(t *testing.T) {
	laterFailed := make(chan struct{})
	err := For(t.Context(), 2, 2, func(_, i int) error {
		if i == 0 {
			<-laterFailed
		} else {
			defer close(laterFailed)
		}
		return fmt.Errorf("at %d", i)
	})
	assert.EqualError(t, err, "at 0")
}

func TestCancellingStopsTheLoop(t *testing.T) {
	for _, threads := range []int{1, 4} {
		ctx, cancel := context.WithCancel(t.Context())
		var calls atomic.Int64
		err := For(ctx, threads, 1000, func(_, _ int) error {
			calls.Add(1)
			cancel()
			return nil
		})
		assert.ErrorIs(t, err, context.Canceled)
		assert.LessOrEqual(t, calls.Load(), int64(threads))
	}
}
