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

func TestATinyComponentDoesNotTakeTheDrawsOfAHeavyOne(t *testing.T) {
	line := func(means ...float64) *mixture.Mixture {
		m, err := mixture.New(mixture.Diagonal, []float64{0.99, 0.01}, [][]float64{means[:1], means[1:]}, [][]float64{{1}, {1}})
		require.NoError(t, err)
		return m
	}
	values, err := flattenLike(line(0, 5), line(0, -5))
	require.NoError(t, err)
	assert.Equal(t, []float64{0.99, 0.01}, values[:2])
}

// With many parameters for its rows, a fit gives them a far higher density than it gives new ones.
func TestTheCheckPassesTheTrueModelInManyColumns(t *testing.T) {
	random, x := rand.New(rand.NewPCG(1, 2)), mat.NewDense(100, 20, nil)
	x.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, x)
	result, err := vb.Fit(t.Context(), x, nil, &vb.Settings{MaxComponents: 1, Covariance: mixture.Full})
	require.NoError(t, err)
	check, err := Check(t.Context(), result, x, nil, &ReplicateSettings{Replicates: 99})
	require.NoError(t, err)
	assert.Greater(t, check.Statistics[0].P, 0.1)
}
