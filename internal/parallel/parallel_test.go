package parallel

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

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

// Calls last from nothing to beyond patience, so that helpers linger, leave and wake the caller.
func TestLoopsInQuickSuccessionAndWithinEachOtherEndComplete(t *testing.T) {
	assert.NoError(t, For(t.Context(), 3, 300, func(_, round int) error {
		for range 5 {
			done := make([]bool, 4)
			err := For(t.Context(), 2+round%3, len(done), func(_, i int) error {
				if i == round%8 {
					time.Sleep(time.Duration(round%3) * patience)
				}
				done[i] = true
				return nil
			})
			if err != nil || slices.Contains(done, false) {
				return fmt.Errorf("round %d ended with %v and %w", round, done, err)
			}
		}
		return nil
	}))
	assert.Eventually(t, func() bool { return lingering.Load() == 0 && len(handover) == 0 }, 10*time.Second, time.Millisecond)
}

func TestSpinningEndsWhenTheClockStandsStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.False(t, spinUntil(func() bool { return false }))
	})
}
