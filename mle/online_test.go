package mle_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
)

func assertSameMixture(t *testing.T, want, got *mixture.Mixture) {
	t.Helper()
	flat := func(m *mixture.Mixture) []float64 {
		weights, means, covariances := m.Parameters()
		return slices.Concat(weights, slices.Concat(means...), slices.Concat(covariances...))
	}
	assert.InDeltaSlice(t, flat(want), flat(got), 1e-9)
}

func TestOnlineUpdates(t *testing.T) {
	data, err := synthetic.Gaussians(synthetic.Design{Columns: 3, Components: 3, Rows: 20_000, Separation: 3}, 1)
	require.NoError(t, err)
	head := data.X.Slice(0, 400, 0, 3)
	must := func(r *mle.Result, err error) *mle.Result {
		require.NoError(t, err)
		return r
	}

	t.Run("a whole step on the same rows is an iteration of EM", func(t *testing.T) {
		for _, structure := range fittest.Conjugate {
			after := func(iterations int) *mle.Result {
				return must(mle.Fit(t.Context(), head, nil, &mle.Settings{Components: 3, Covariance: structure,
					Control: fit.Control{Without: fit.Textbook, MaxIterations: iterations, Tolerance: fit.NoTolerance}}))
			}
			got := must(after(2).Update(t.Context(), head, nil, fit.Schedule{Step: 1, Population: 400}, 0))
			assertSameMixture(t, after(3).Mixture, got.Mixture)
			assert.Greater(t, got.LogLikelihood, after(2).LogLikelihood)
			assert.Less(t, got.LogLikelihood, after(3).LogLikelihood)
		}
	})

	t.Run("a decay of 1 gives one Gaussian's exact fit", func(t *testing.T) {
		one := &mle.Settings{Components: 1}
		r := must(mle.Fit(t.Context(), data.X.Slice(0, 50, 0, 3), nil, one))
		for _, rows := range [][2]int{{50, 51}, {51, 300}, {300, 400}} {
			r = must(r.Update(t.Context(), data.X.Slice(rows[0], rows[1], 0, 3), nil, fit.Schedule{Decay: 1}, 0))
		}
		want := must(mle.Fit(t.Context(), head, nil, one))
		assertSameMixture(t, want.Mixture, r.Mixture)
		assert.InDelta(t, want.BIC, r.BIC, 1e-7)
	})

	t.Run("one pass comes near the maximum", func(t *testing.T) {
		logLikelihood := func(r *mle.Result) (sum float64) {
			for i := range 20_000 {
				sum += r.Mixture.LogProb(data.X.RawRowView(i))
			}
			return sum
		}
		first := must(mle.Fit(t.Context(), head, nil, &mle.Settings{Components: 3}))
		r := first
		for row := 400; row < 20_000; row += 200 {
			r = must(r.Update(t.Context(), data.X.Slice(row, row+200, 0, 3), nil, fit.Schedule{}, 0))
		}
		best := must(mle.Fit(t.Context(), data.X, nil, &mle.Settings{Components: 3})).LogLikelihood
		assert.Less(t, best-logLikelihood(r), (best-logLikelihood(first))/10)
		assert.InEpsilon(t, logLikelihood(r), r.LogLikelihood, 0.01)
	})

	t.Run("errors", func(t *testing.T) {
		r := must(mle.Fit(t.Context(), head, nil, &mle.Settings{Components: 1}))
		for want, schedule := range map[string]fit.Schedule{
			"decay is 0.5": {Decay: 0.5}, "step is 2": {Step: 2}, "choose one": {Decay: 1, Step: 1}, "population": {Population: -1},
		} {
			_, err := r.Update(t.Context(), head, nil, schedule, 0)
			assert.ErrorContains(t, err, want)
		}
		_, err := r.Update(t.Context(), mat.NewDense(1, 2, nil), nil, fit.Schedule{}, 0)
		assert.ErrorContains(t, err, "the batch has 2 columns")
		for _, s := range []mle.Settings{{Hard: true}, {Prior: &priors.Spec{}}, {Fixed: mle.Fixed{Means: map[int][]float64{0: {0, 0, 0}}}}} {
			s.Components = 1
			_, err = must(mle.Fit(t.Context(), head, nil, &s)).Update(t.Context(), head, nil, fit.Schedule{}, 0)
			assert.ErrorContains(t, err, "not supported")
		}
		assert.NotEmpty(t, must(r.Update(t.Context(), mat.NewDense(1, 3, nil), nil, fit.Schedule{Step: 1}, 0)).Collapsed)
	})
}

func ExampleResult_Update() {
	ctx := context.Background()
	population, err := synthetic.NewPopulation(synthetic.Design{Columns: 2, Sizes: []int{300, 100}}, 1)
	if err != nil {
		log.Fatal(err)
	}
	result, err := mle.Fit(ctx, population.Draw(0).X, nil, &mle.Settings{Components: 2})
	for day := uint64(1); day < 10 && err == nil; day++ {
		result, err = result.Update(ctx, population.Draw(day).X, nil, fit.Schedule{}, 0)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%g rows, weights %.2f\n", result.Weight, result.Mixture.Weights())
	// Output: 4000 rows, weights [0.75 0.25]
}
