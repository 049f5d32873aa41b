package lowrank_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/internal/fittest"
)

func autoARI(t *testing.T, sample synthetic.Sample) float64 {
	t.Helper()
	ari, _ := fittest.Score(t, fittest.Must(auto.Fit(t.Context(), sample.X, nil, nil)), sample)
	return ari
}

func TestRowsWithScalesOfTheirOwnKeepTheirClusters(t *testing.T) {
	sample, random := factors(600, 100, 4, 3, true), fittest.NewRand(1)
	for i := range sample.Labels {
		floats.Scale(math.Exp(0.7*random.NormFloat64()), sample.X.RawRowView(i))
	}
	assert.Greater(t, autoARI(t, sample), 0.95)
}

func TestSkewedCountsKeepTheirClusters(t *testing.T) {
	sample, random := factors(600, 100, 4, 2, true), fittest.NewRand(1)
	sample.X = fittest.Map(sample.X, func(_ int, v float64) float64 {
		return distuv.Poisson{Lambda: math.Exp(0.8*v - 1), Src: random}.Rand()
	})
	assert.Greater(t, autoARI(t, sample), 0.8)
}

func TestBlankRowsHideNoOtherCluster(t *testing.T) {
	const k, blank = 4, 150
	sample := factors(700, 100, k, 4, true)
	sample.X = fittest.Map(sample.X, func(_ int, v float64) float64 { return max(v, 0) })
	for i := range blank {
		clear(sample.X.RawRowView(i))
		sample.Labels[i] = k
	}
	assert.Greater(t, autoARI(t, sample), 0.95)
}

func TestCountsThatDifferOnlyInTheirTotalsAreOneCluster(t *testing.T) {
	for seed := range 6 {
		random := fittest.NewRand(seed)
		x := factors(500, 100, 1, 0, true).X
		rates := mat.Row(nil, 0, x)
		for i := range 500 {
			depth := 0.8 * random.NormFloat64()
			for j, rate := range rates {
				x.Set(i, j, distuv.Poisson{Lambda: math.Exp(depth + 0.7*rate - 1), Src: random}.Rand())
			}
		}
		assert.Equal(t, 1, fittest.Must(auto.Fit(t.Context(), x, nil, nil)).Mixture.Len(), "seed %d", seed)
	}
}
