package compare_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

func TestSurveyWeightsChooseTheClustersOfTheRows(t *testing.T) {
	x, random := fittest.Blobs(1, 2, 8, 100, 100, 100).X, fittest.NewRand(1)
	choose := func(kind fit.Weighting, weight func() float64) (*compare.Table, error) {
		weights := make([]float64, 300)
		for i := range weights {
			weights[i] = weight()
		}
		return compare.Select(t.Context(), x, weights, &compare.Settings{
			Structures: []mixture.Structure{mixture.Full}, NoCrossValidation: true, NoSilhouette: true, Control: fit.Control{Weighting: kind},
		})
	}
	whole := func() float64 { return math.Round(3000 * (0.5 + random.Float64())) }
	assert.Equal(t, 3, fittest.Must(choose("", func() float64 { return whole() / 1e6 })).Best.Components)
	assert.Equal(t, 3, fittest.Must(choose("", func() float64 { return whole() + 0.5 })).Best.Components)
	assert.Equal(t, 3, fittest.Must(choose(fit.Survey, whole)).Best.Components)
	assert.Greater(t, fittest.Must(choose(fit.Counts, whole)).Best.Components, 3)
	_, err := choose("", whole)
	require.ErrorIs(t, err, fit.ErrAmbiguousWeights)
}

func TestNoContenderIsWorseThanItsOwnFit(t *testing.T) {
	tables := []*mat.Dense{fittest.Bundled("wine").X}
	for seed := range 3 {
		sample, _ := fittest.Overlapping(fittest.NewRand(seed))
		tables = append(tables, sample.X)
	}
	for i, x := range tables {
		table := fittest.Must(compare.Select(t.Context(), x, nil, &compare.Settings{Components: compare.Range(2, 5), NoCrossValidation: true, NoSilhouette: true}))
		for _, c := range table.Ranking(compare.BIC) {
			if c.BIC > table.Best.BIC+10 {
				break
			}
			alone := fittest.Must(mle.Fit(t.Context(), x, nil, &mle.Settings{Components: c.Components, Covariance: c.Structure}))
			assert.True(t, c.BIC <= alone.BIC || alone.Collapsed != nil, "table %d, %v: %.4f against %.4f", i, c, c.BIC, alone.BIC)
		}
	}
}
