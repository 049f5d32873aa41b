package auto_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

func TestAHistogramOfSharesHasTheClustersOfItsRows(t *testing.T) {
	for seed := range 12 {
		random, groups, n := fittest.NewRand(seed), 1+2*(seed%2), 500<<(seed%5)
		shares := make([]float64, 80)
		for i := range n {
			shares[int(math.Round(12+float64(i%groups)*10+1.6*random.NormFloat64()))] += 1 / float64(n)
		}
		var centres, weights []float64
		for bin, share := range shares {
			if share > 0 {
				centres, weights = append(centres, float64(bin)/4), append(weights, share)
			}
		}
		x := mat.NewDense(len(centres), 1, centres)
		assert.Equal(t, groups, fittest.Must(auto.Fit(t.Context(), x, weights, nil)).Mixture.Len(), "auto, seed %d", seed)
		assert.Equal(t, groups, fittest.Must(vb.Fit(t.Context(), x, weights, nil)).Mixture.Len(), "vb, seed %d", seed)
		assert.Equal(t, groups, fittest.Must(mle.Fit(t.Context(), x, weights, nil)).Mixture.Len(), "mle, seed %d", seed)
	}
}
