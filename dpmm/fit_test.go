package dpmm_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/priors"
)

// The bound, the posterior and the predictive are tested in package vb, for both priors.

func TestHardCases(t *testing.T) {
	fittest.HardCases(t, func(t *testing.T, c synthetic.Case) (fit.Result, error) { return dpmm.Fit(t.Context(), c.X, nil, nil) })
}

func TestReorderingPutsTheHeaviestStickFirst(t *testing.T) {
	sample := fittest.Blobs(1, 2, 20, 20, 60, 180)
	with := func(features fit.Feature) *dpmm.Result {
		return fittest.Must(dpmm.Fit(t.Context(), sample.X, nil, &dpmm.Settings{
			Prior:   priors.Spec{MeanPrecision: 1e-3, Scale: []float64{1}},
			Control: fit.Control{Without: fit.Textbook &^ features, Start: fit.Start{Labels: sample.Labels}},
		}))
	}
	plain, reordered := with(0), with(fit.Reordering)
	assert.InDeltaSlice(t, []float64{20, 60, 180}, plain.Posterior.Counts, 1e-6)
	assert.InDeltaSlice(t, []float64{180, 60, 20}, reordered.Posterior.Counts, 1e-6)
	require.Len(t, reordered.Moves, 1)
	assert.Equal(t, fit.Reorder, reordered.Moves[0].Kind)

	reversed := make([]int, len(sample.Labels))
	for i, label := range sample.Labels {
		reversed[i] = 2 - label
	}
	assert.InDelta(t, fittest.LogSticks(1, reversed)-fittest.LogSticks(1, sample.Labels), reordered.ELBO.Total-plain.ELBO.Total, 1e-6)
}

func TestTheBoundComparesAcrossTruncations(t *testing.T) {
	x := fittest.Blobs(2, 2, 8, 80, 50).X
	var bounds []float64
	for _, truncation := range []int{2, 7, 0} {
		bounds = append(bounds, fittest.Must(dpmm.Fit(t.Context(), x, nil, &dpmm.Settings{MaxComponents: truncation})).ELBO.Total)
	}
	assert.InDelta(t, slices.Min(bounds), slices.Max(bounds), 0.01)
}

func TestInferredConcentrationFollowsTheClusters(t *testing.T) {
	var alphas []float64
	for _, k := range []int{1, 4, 12} {
		sample := fittest.Blobs(3, 2, 10, slices.Repeat([]int{480 / k}, k)...)
		got := fittest.Must(dpmm.Fit(t.Context(), sample.X, nil, &dpmm.Settings{ConcentrationPrior: &priors.Gamma{Shape: 1, Rate: 1}}))
		assert.Equal(t, k, got.Mixture.Len())
		assert.Equal(t, "dpmm", got.Method)
		alphas = append(alphas, got.Prior.Concentration)
	}
	assert.IsIncreasing(t, alphas)
}
