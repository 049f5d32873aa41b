package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

func twoUnitGaussians(t *testing.T, n int, apart float64) *mat.Dense {
	truth, err := mixture.New(mixture.Full, []float64{0.5, 0.5}, [][]float64{{0}, {apart}}, [][]float64{{1}, {1}})
	require.NoError(t, err)
	x, _ := truth.Sample(n, rand.NewPCG(1, 2))
	return x
}

// The variational posterior gives a weight the binomial error, as if every row's cluster were known.
func TestOverlapWidensIntervalsAsTheExactPosteriorDoes(t *testing.T) {
	x, settings := twoUnitGaussians(t, 600, 3), &ReplicateSettings{Replicates: 120}
	variational, err := vb.Fit(t.Context(), x, nil, nil)
	require.NoError(t, err)
	sampled, err := gibbs.Fit(t.Context(), x, nil, &gibbs.Settings{Sweeps: 30})
	require.NoError(t, err)
	resampled, err := IntervalsOf(t.Context(), variational, x, nil, settings)
	require.NoError(t, err)
	exact, err := IntervalsOf(t.Context(), sampled, x, nil, settings)
	require.NoError(t, err)

	assert.True(t, exact.Posterior)
	assert.Greater(t, resampled.Weights[0].StdErr, 1.2*math.Sqrt(0.25/600))
	assert.InEpsilon(t, exact.Weights[0].StdErr, resampled.Weights[0].StdErr, 0.3)
}

func TestIntervalsFollowWhatTheWeightsAre(t *testing.T) {
	x, weights := twoUnitGaussians(t, 200, 12), slices.Repeat([]float64{4}, 200)
	for weighting, rows := range map[fit.Weighting]float64{fit.Counts: 800, fit.Survey: 200} {
		result, err := mle.Fit(t.Context(), x, weights, &mle.Settings{Components: 2, Control: fit.Control{Weighting: weighting}})
		require.NoError(t, err)
		p, err := IntervalsOf(t.Context(), result, x, weights, &ReplicateSettings{Replicates: 120})
		require.NoError(t, err)
		assert.InEpsilon(t, math.Sqrt(0.25/rows), p.Weights[0].StdErr, 0.2, weighting)

		_, err = Check(t.Context(), result, x, weights, &ReplicateSettings{Replicates: 5})
		assert.Equal(t, weighting == fit.Survey, err != nil)
	}
}
