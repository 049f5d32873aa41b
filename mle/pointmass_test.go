package mle_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

func TestAClusterThatIsMostlyOneRowIsFound(t *testing.T) {
	for seed := range 6 {
		for _, copies := range []int{285, 300} {
			sample := fittest.Blobs(seed, 5, 8, 300, 300, 300)
			var first []float64
			for i, left := 0, copies; left > 0; i++ {
				if sample.Labels[i] != 0 {
					continue
				}
				if left--; first == nil {
					first = sample.X.RawRowView(i)
				}
				sample.X.SetRow(i, first)
			}
			got := fittest.Must(mle.Fit(t.Context(), sample.X, nil, &mle.Settings{Components: 3}))
			ari, _ := fittest.Score(t, got, sample)
			assert.Greater(t, ari, 0.98, "seed %d, %d copies", seed, copies)
			assert.Equal(t, copies == 300, len(got.Collapsed) > 0)
			fittest.NeverFalls(t, got.Trace)
		}
	}
}

func TestNoiseTakesNothingFromACleanGaussian(t *testing.T) {
	for seed, d := range []int{1, 1, 2, 4, 4, 10} {
		x := fittest.Blobs(seed, d, 1, 150).X
		got := fittest.Must(mle.Fit(t.Context(), x, nil, &mle.Settings{Components: 1, Noise: true}))
		plain := fittest.Must(mle.Fit(t.Context(), x, nil, &mle.Settings{Components: 1}))
		assert.NotContains(t, fittest.Clusters(t, got, x), mixture.NoiseCluster)
		assert.InDelta(t, plain.LogLikelihood, got.LogLikelihood, 1e-4)

		x.Set(0, 0, 100)
		assert.Equal(t, mixture.NoiseCluster, fittest.Clusters(t, got, x)[0], "a new outlier is still noise")
		got = fittest.Must(mle.Fit(t.Context(), x, nil, &mle.Settings{Components: 1, Noise: true}))
		noise, _ := got.Mixture.Noise()
		assert.Greater(t, noise.Weight, 0.005)
	}
}
