package auto_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mle"
)

func withFillValues(seed int, size float64) synthetic.Sample {
	sample := fittest.Blobs(seed, 3, 8, 200, 200)
	for i, row := range [][]float64{{size, 1, 2}, {-0.4 * size, 0.6 * size, 0}, {1, 1, size}} {
		sample.X.SetRow(i, row)
		sample.Labels[i] = synthetic.Outlier
	}
	return sample
}

func TestFillValuesLeaveTheClusters(t *testing.T) {
	for seed, size := range []float64{1e20, 9.97e36, 8e149} {
		sample := withFillValues(seed, size)
		fittest.Recovers(t, fittest.Must(auto.Fit(t.Context(), sample.X, nil, nil)), sample)
		likeliest := fittest.Must(mle.Fit(t.Context(), sample.X, nil, &mle.Settings{Components: 5}))
		fittest.Recovers(t, likeliest, sample)
		assert.Equal(t, 5, likeliest.Mixture.Len())
	}
}

func TestFillValuesLeaveTheDeviationsOfTheOtherClusters(t *testing.T) {
	x := withFillValues(1, 1e20).X
	plain := fittest.Must(auto.Fit(t.Context(), x.Slice(3, 400, 0, 3), nil, nil))
	got := fittest.Must(auto.Fit(t.Context(), x, nil, &auto.Settings{Family: "t"}))
	_, _, covariances := got.Mixture.Parameters()
	_, _, want := plain.Mixture.Parameters()
	assert.InEpsilon(t, want[0][0]+want[1][0], covariances[0][0]+covariances[1][0], 0.2)
}

func TestRowsOfUnlikeFillValuesLeaveTheClusters(t *testing.T) {
	for seed := range 12 {
		sample, random := withFillValues(seed, 1), rand.New(rand.NewPCG(uint64(seed), 0))
		for i, size := range [][]float64{{9.97e36, -3.4e38, 1e20}, {1e30, 1e60, 1e150}, {1e150, -1e150, 3e149}}[seed%3] {
			for j := range 3 {
				sample.X.Set(i, j, size*(1+random.Float64())/2)
			}
		}
		fittest.Recovers(t, fittest.Must(auto.Fit(t.Context(), sample.X, nil, nil)), sample)
		fittest.Recovers(t, fittest.Must(mle.Fit(t.Context(), sample.X, nil, nil)), sample)
	}
}

func TestAFillValueInAStudentTailLeavesTheClusters(t *testing.T) {
	for seed := range 12 {
		sample := fittest.Blobs(seed, 6, 8, 200, 200, 200)
		sample.X.SetRow(0, slices.Repeat([]float64{-1e20}, 6))
		sample.Labels[0] = synthetic.Outlier
		fittest.Recovers(t, fittest.Must(auto.Fit(t.Context(), sample.X, nil, &auto.Settings{Family: "t"})), sample)
	}
}
