package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

func TestLikelihoodRatioOnFaithful(t *testing.T) {
	s := &BootstrapSettings{Replicates: 99, Settings: Settings{Structures: []mixture.Structure{mixture.EEE}}}
	test, err := LikelihoodRatio(t.Context(), bundled(t, "faithful"), nil, s)
	require.NoError(t, err)
	for i, want := range []float64{299.22, 27.74} { // from the maxima that mclust finds
		assert.InDelta(t, want, test.Steps[i].Statistic, 0.15)
		assert.InDelta(t, 0.01, test.Steps[i].P, 1e-12)
	}
	last := test.Steps[len(test.Steps)-1]
	assert.Greater(t, last.P, 0.05)
	assert.Equal(t, last.Components, test.Components)

	s.Threads, s.Components, s.Replicates = 1, Range(1, 3), 50
	fewer, err := LikelihoodRatio(t.Context(), bundled(t, "faithful"), nil, s)
	require.NoError(t, err)
	assert.Equal(t, test.Steps[1].Replicates[:50], fewer.Steps[1].Replicates, "a replicate depends only on its identity")
	assert.Equal(t, 3, fewer.Components)
	assert.True(t, warned(fewer.Warnings, "edge of the range"))
}

func TestALargeStatisticIsThatOfTheBestFits(t *testing.T) {
	for seed := range uint64(20) {
		sample, err := synthetic.Gaussians(synthetic.Design{Rows: 200, Columns: 3, Components: 4, Separation: 5, Elongation: 3}, seed)
		require.NoError(t, err)
		best := func(k int) float64 {
			result, err := mle.Fit(t.Context(), sample.X, nil, &mle.Settings{Components: k})
			require.NoError(t, err)
			return result.LogLikelihood
		}
		test, err := LikelihoodRatio(t.Context(), sample.X, nil, &BootstrapSettings{Replicates: 19, Settings: Settings{Components: Range(1, 2)}})
		require.NoError(t, err)
		assert.GreaterOrEqual(t, test.Steps[0].Statistic, 2*(best(2)-best(1))-1e-6, "seed %d", seed)
	}
}

// Under the null the p-value is uniform. Here its mean has a standard error of 0.026.
func TestLikelihoodRatioKeepsItsSize(t *testing.T) {
	for k := 1; k <= 2; k++ {
		var ps []float64
		rejected := 0
		for seed := range uint64(120) {
			s := &BootstrapSettings{Replicates: 9, Level: 0.9, Settings: Settings{Components: Range(k, k+1), Control: fit.Control{Seed: seed}}}
			test, err := LikelihoodRatio(t.Context(), unitBlobs(100, k, 6, seed), nil, s)
			require.NoError(t, err)
			ps, rejected = append(ps, test.Steps[0].P), rejected+test.Components-k
		}
		assert.InDelta(t, 0.55, stat.Mean(ps, nil), 0.08)
		assert.InDelta(t, 12, rejected, 10)
	}
}

func TestReplicatesKeepTheMissingValues(t *testing.T) {
	model, err := mixture.New(mixture.Diagonal, []float64{1}, [][]float64{{0, 0}}, [][]float64{{1, 1}})
	require.NoError(t, err)
	data := rowSet{mat.NewDense(3, 2, []float64{1, 1, math.NaN(), 1, 1, math.NaN()}), []float64{1, 0, 2}}
	simulated := data.simulate(model, rand.New(rand.NewPCG(1, 1)))
	require.Equal(t, 3, simulated.len())
	for i, missing := range []bool{false, true, true} {
		assert.False(t, math.IsNaN(simulated.x.At(i, 0)))
		assert.Equal(t, missing, math.IsNaN(simulated.x.At(i, 1)))
	}
}

func TestResamplingTreatsWeightsAsCopies(t *testing.T) {
	data, random := rowSet{mat.NewDense(4, 1, []float64{0, 1, 2, 3}), []float64{900, 0, 99.5, 0.5}}, rand.New(rand.NewPCG(2, 2))
	folds, total := data.deal(5, random), 0.0
	for fold := range 5 {
		training, held := data.divide(folds, fold)
		assert.InDelta(t, 1000, training.weight()+held.weight(), 1e-9)
		assert.InDelta(t, 200, held.weight(), 50)
		total += held.weight()
	}
	assert.InDelta(t, 1000, total, 1e-9)

	firsts := make([]float64, 2000)
	for i := range firsts {
		firsts[i] = data.bootstrap(random).weights[0]
	}
	assert.InDelta(t, 900, stat.Mean(firsts, nil), 1)
	assert.InDelta(t, math.Sqrt(1001*0.9*0.1), stat.StdDev(firsts, nil), 0.5)
}

func TestStability(t *testing.T) {
	s := &BootstrapSettings{Replicates: 30, Settings: Settings{Components: Range(1, 4), Structures: []mixture.Structure{mixture.EII}}}
	plain, err := Stability(t.Context(), unitBlobs(300, 3, 8, 1), nil, s)
	require.NoError(t, err)
	assert.Greater(t, plain.Share(3), 0.9)
	assert.Equal(t, Win{mixture.EII, 3, int(math.Round(30 * plain.Share(3)))}, plain.Models[0])

	s.Subsample = 1
	x := unitBlobs(100, 2, 2.4, 1)
	doubtful, err := Stability(t.Context(), x, nil, s)
	require.NoError(t, err)
	assert.Greater(t, len(doubtful.Models), 1)
	assert.InDelta(t, 1, doubtful.Share(1)+doubtful.Share(2)+doubtful.Share(3)+doubtful.Share(4), 1e-12)
	s.Threads = 1
	again, err := Stability(t.Context(), x, nil, s)
	require.NoError(t, err)
	assert.Equal(t, doubtful, again)
}

// The clusters weigh nearly the same, so refits list them in every order.
func TestIntervalsMatchTheirClosedForms(t *testing.T) {
	x := unitBlobs(1200, 3, 15, 3)
	likelihood, err := mle.Fit(t.Context(), x, nil, &mle.Settings{Components: 3})
	require.NoError(t, err)
	bayesian, err := vb.Fit(t.Context(), x, nil, nil)
	require.NoError(t, err)
	for _, result := range []fit.Outcome{likelihood.Outcome, bayesian.Outcome} {
		p, err := Intervals(t.Context(), x, nil, result.Mixture, &BootstrapSettings{Replicates: 300, Settings: Settings{Method: result.Method}})
		require.NoError(t, err)
		assert.Empty(t, p.Warnings)
		weights, means, covariances := result.Mixture.Parameters()
		for k, w := range weights {
			variance, mean := covariances[k][0], p.Means[k][0]
			assert.InEpsilon(t, math.Sqrt(w*(1-w)/1200), p.Weights[k].StdErr, 0.15)
			assert.InEpsilon(t, math.Sqrt(variance/(1200*w)), mean.StdErr, 0.15)
			assert.InEpsilon(t, variance*math.Sqrt(2/(1200*w)), p.Covariances[k][0].StdErr, 0.25)
			assert.Equal(t, means[k][0], mean.Estimate)
			assert.InDelta(t, mean.Estimate-1.96*mean.StdErr, mean.Low, mean.StdErr/2)
			assert.InDelta(t, mean.Estimate+1.96*mean.StdErr, mean.High, mean.StdErr/2)
		}
	}
}

func TestBootstrapsRefuseBadSettings(t *testing.T) {
	x := unitBlobs(4, 1, 0, 1)
	for want, s := range map[string]BootstrapSettings{
		"1 replicates":             {Replicates: 1},
		"the level is 95":          {Level: 95},
		"use at least 19":          {Replicates: 18},
		"for the method vb":        {Settings: Settings{Method: "vb"}},
		"one covariance structure": {Settings: Settings{Structures: mixture.Structures()}},
		"at least two numbers":     {Settings: Settings{Components: []int{2}}},
	} {
		_, err := LikelihoodRatio(t.Context(), x, nil, &s)
		assert.ErrorContains(t, err, want)
	}
	_, err := LikelihoodRatio(t.Context(), x, []float64{1, 1, 1, 0.5}, nil)
	assert.ErrorContains(t, err, "whole numbers")
	_, err = Stability(t.Context(), x, nil, &BootstrapSettings{Subsample: 1, Settings: Settings{Criterion: CrossValidation}})
	assert.ErrorContains(t, err, "with replacement")
	_, err = Intervals(t.Context(), x, nil, nil, nil)
	assert.ErrorContains(t, err, "fitted model")
}

func TestIntervalsIgnoreUnitsAndWeightsNearOne(t *testing.T) {
	stdErr := func(unit, weight float64) float64 {
		x, weights := unitBlobs(200, 1, 0, 1), slices.Repeat([]float64{weight}, 200)
		x.Scale(unit, x)
		result, err := mle.Fit(t.Context(), x, weights, &mle.Settings{Components: 1})
		require.NoError(t, err)
		p, err := Intervals(t.Context(), x, weights, result.Mixture, &BootstrapSettings{Replicates: 50})
		require.NoError(t, err)
		return p.Covariances[0][0].StdErr / unit / unit
	}
	want := stdErr(1, 1)
	assert.InEpsilon(t, want, stdErr(1e-100, 1), 1e-9)
	assert.InEpsilon(t, want, stdErr(1e100, 1), 1e-9)
	assert.InEpsilon(t, want, stdErr(1, 1.01), 1e-9)
}

func TestIntervalsOfADiagonalModelGivenAsMatrices(t *testing.T) {
	model, err := mixture.New(mixture.Diagonal, []float64{1}, [][]float64{{0, 0}}, [][]float64{{1, 0, 0, 1}})
	require.NoError(t, err)
	p, err := Intervals(t.Context(), unitBlobs(200, 1, 0, 1), nil, model, &BootstrapSettings{Replicates: 200})
	require.NoError(t, err)
	assert.InEpsilon(t, math.Sqrt(2.0/200), p.Covariances[0][1].StdErr, 0.3)

	_, err = Intervals(t.Context(), mat.NewDense(9, 3, nil), nil, model, nil)
	assert.ErrorContains(t, err, "3 columns, but the model has 2")
}
