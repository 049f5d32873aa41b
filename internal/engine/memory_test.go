package engine_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

func TestWhatAFitHasShownIsNeverReused(t *testing.T) {
	x := fittest.Blobs(1, 3, 3, 60, 50, 70).X
	for _, name := range []string{method.MLE, method.VB, method.KMeans} {
		var early []*mixture.Mixture
		var late []func() (*mixture.Mixture, error)
		spec := method.Spec{Method: name, Components: 4}
		unwatched, err := spec.Fit(t.Context(), x, nil)
		require.NoError(t, err)
		spec.Hook = func(p fit.Progress) error {
			m, err := p.Mixture()
			early, late = append(early, m), append(late, p.Mixture)
			return err
		}
		watched, err := spec.Fit(t.Context(), x, nil)
		require.NoError(t, err)

		assert.Equal(t, watched.Common().Trace, unwatched.Common().Trace, name)
		require.NotEmpty(t, late)
		for i, again := range late {
			m, err := again()
			require.NoError(t, err)
			assert.Equal(t, early[i], m, "%s, call %d", name, i)
		}
	}
}

// A fuse is a context that is cancelled once it has been asked so many times.
type fuse struct {
	context.Context
	left atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestACancelledSweepLeavesLaterOnesAlone(t *testing.T) {
	x := fittest.Blobs(1, 2, 2, 40, 30, 50).X
	sweep := mle.Sweep{Models: []mle.Model{{Components: 2}, {Components: 3}, {Components: 4}}, Effort: mle.Brief, Threads: 1}
	want, _, err := sweep.Fit(t.Context(), x, nil)
	require.NoError(t, err)
	for length := int64(0); ; length += 7 {
		ctx := &fuse{Context: t.Context()}
		ctx.left.Store(length)
		if _, _, err := sweep.Fit(ctx, x, nil); err == nil {
			break
		}
		got, _, err := sweep.Fit(t.Context(), x, nil)
		require.NoError(t, err)
		for i := range want {
			require.Equal(t, want[i].Trace, got[i].Trace, "cancelled after %d checks", length)
		}
	}
}

// The fits differ in shape, so each finds the pools full of what it cannot use as it is.
func TestAFitDoesNotDependOnWhatRanBeforeOrBesideIt(t *testing.T) {
	specs := []method.Spec{{Method: method.KMeans, Components: 3}, {Method: method.CEM, Components: 2, Covariance: mixture.Diagonal, Noise: true}}
	for _, structure := range fittest.Conjugate {
		specs = append(specs, method.Spec{Covariance: structure}, method.Spec{Method: method.MAP, Components: 2, Covariance: structure})
	}
	for i, structure := range mixture.Structures() {
		specs = append(specs, method.Spec{Method: method.MLE, Components: 2 + i%2, Covariance: structure})
	}
	solve := func(i, threads int) (fit.Result, error) {
		spec := specs[i]
		spec.Threads, spec.Restarts = threads, 2
		return spec.Fit(t.Context(), fittest.Blobs(i, []int{3, 1, 17, 2, 5}[i%5], 4, 40, 30).X, nil)
	}
	want, got := make([]fit.Result, len(specs)), make([]fit.Result, len(specs))
	for i := range specs {
		want[i] = fittest.Must(solve(i, 1))
	}
	order := fittest.NewRand(1).Perm(len(specs))
	require.NoError(t, parallel.For(t.Context(), 3, len(specs), func(_, i int) (err error) {
		got[order[i]], err = solve(order[i], 2)
		return err
	}))
	for i := range specs {
		assertSameFit(t, want[i], got[i])
	}
}
