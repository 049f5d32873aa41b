package vb_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

func TestOnlineUpdates(t *testing.T) {
	data, err := synthetic.Gaussians(synthetic.Design{Columns: 3, Components: 3, Rows: 400, Separation: 3}, 1)
	require.NoError(t, err)
	data.X.Apply(func(_, _ int, v float64) float64 { return math.Round(4 * v) }, data.X) // for the rounding term
	must := func(r *vb.Result, err error) *vb.Result {
		require.NoError(t, err)
		return r
	}
	assertSamePosterior := func(want, got *vb.Result) {
		assert.InDeltaSlice(t, want.Posterior.Weights.Mean, got.Posterior.Weights.Mean, 1e-10)
		for k, c := range want.Posterior.Components {
			assert.InDeltaSlice(t, c.Mean, got.Posterior.Components[k].Mean, 1e-9)
			assert.InDeltaSlice(t, c.Precision.Scale(), got.Posterior.Components[k].Precision.Scale(), 1e-7)
		}
	}
	prior := priors.Spec{Mean: []float64{5, -5, 0}, MeanPrecision: 0.3, Dof: 5, Scale: []float64{20}}

	for _, structure := range fittest.Conjugate {
		// A whole step on the same rows is an iteration of coordinate ascent.
		for _, weights := range []priors.Weights{nil, priors.StickBreaking{Concentration: 2}} {
			after := func(iterations int) *vb.Result {
				return must(vb.Fit(t.Context(), data.X, nil, &vb.Settings{MaxComponents: 3, Covariance: structure, Prior: prior, Weights: weights,
					Control: fit.Control{Without: fit.Textbook &^ fit.Rounding, MaxIterations: iterations, Tolerance: fit.NoTolerance}}))
			}
			got := must(after(2).Update(t.Context(), data.X, nil, fit.Schedule{Step: 1, Population: 400}, 0))
			assertSamePosterior(after(3), got)
			assert.Greater(t, got.ELBO.Total, after(2).ELBO.Total)
			assert.Less(t, got.ELBO.Total, after(3).ELBO.Total)
		}

		// With one component, a decay of 1 is exact Bayesian updating.
		one := &vb.Settings{MaxComponents: 1, Covariance: structure, Prior: prior}
		r := must(vb.Fit(t.Context(), data.X.Slice(0, 200, 0, 3), nil, one))
		for _, rows := range [][2]int{{200, 201}, {201, 400}} {
			r = must(r.Update(t.Context(), data.X.Slice(rows[0], rows[1], 0, 3), nil, fit.Schedule{Decay: 1}, 0))
		}
		want := must(vb.Fit(t.Context(), data.X, nil, one))
		assertSamePosterior(want, r)
		assert.InDelta(t, want.ELBO.Total, r.ELBO.Total, 1e-7)
		assert.InDelta(t, want.LogLikelihood, r.LogLikelihood, 1e-7)
	}
}

func ExampleResult_Update() {
	ctx := context.Background()
	population, err := synthetic.NewPopulation(synthetic.Design{Columns: 2, Sizes: []int{300, 100}}, 1)
	if err != nil {
		log.Fatal(err)
	}
	result, err := vb.Fit(ctx, population.Draw(0).X, nil, nil)
	for day := uint64(1); day < 10 && err == nil; day++ {
		result, err = result.Update(ctx, population.Draw(day).X, nil, fit.Schedule{}, 0)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d updates, weights %.2f\n", result.Online.Batches, result.Mixture.Weights())
	// Output: 9 updates, weights [0.75 0.25]
}
