package auto_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/internal/fittest"
)

func TestCountsGiveTheClustersOfTheirRows(t *testing.T) {
	for seed := range 3 {
		random, counts := fittest.NewRand(seed), map[float64]float64{}
		for i := range 3000 {
			counts[math.Round(2*(4*float64(i%3)+random.NormFloat64()))/2]++
		}
		values := slices.Sorted(maps.Keys(counts))
		for _, scale := range []float64{1, 1.01} { // counts, and expected counts
			var weights []float64
			for _, value := range values {
				weights = append(weights, scale*counts[value])
			}
			got := fittest.Must(auto.Fit(t.Context(), mat.NewDense(len(values), 1, values), weights, nil))
			assert.Equal(t, 3, got.Mixture.Len(), "seed %d, scale %g: %d components on %d values", seed, scale, len(got.Clusters), len(values))
		}
	}
}

func TestHeavyTailedWeightsJoinNoClusters(t *testing.T) {
	for seed := range 6 {
		sample, random := fittest.Blobs(seed, 2, 5, 170, 170, 170), fittest.NewRand(seed)
		weights := make([]float64, len(sample.Labels))
		for i := range weights {
			weights[i] = math.Exp(random.ExpFloat64() / 0.6) // Pareto
		}
		assert.Equal(t, 3, fittest.Must(auto.Fit(t.Context(), sample.X, weights, nil)).Mixture.Len(), "seed %d", seed)
	}
}
