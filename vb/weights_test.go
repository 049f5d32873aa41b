package vb_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/vb"
)

func TestCopiesOfRowsDoNotShatterClusters(t *testing.T) {
	for d := 1; d <= 5; d++ {
		sample, random := fittest.Blobs(d, d, 8, 150, 150, 150), fittest.NewRand(d)
		var weights []float64
		var repeated [][]float64
		for _, row := range fittest.Rows(sample.X) {
			copies := 1 + random.IntN(5)
			weights, repeated = append(weights, float64(copies)), append(repeated, slices.Repeat([][]float64{row}, copies)...)
		}
		got := fittest.Must(vb.Fit(t.Context(), sample.X, weights, nil))
		assert.Equal(t, 3, got.Mixture.Len(), "%d columns", d)
		assert.NotNil(t, fittest.Warning(got, fit.RepeatedRows))
		fittest.NeverFalls(t, got.Trace)
		assert.InEpsilon(t, got.ELBO.Total+got.ELBO.LogHyperprior, got.Trace[len(got.Trace)-1], 1e-12)

		same := fittest.Must(vb.Fit(t.Context(), fittest.Stack(repeated), nil, nil))
		assert.InEpsilon(t, got.Trace[len(got.Trace)-1], same.Trace[len(same.Trace)-1], 1e-7)

		heavy := fittest.Must(vb.Fit(t.Context(), sample.X, slices.Repeat([]float64{1000}, len(weights)), nil))
		fittest.Recovers(t, heavy, sample)
	}
}

func TestSurveyWeightsAddNoComponents(t *testing.T) {
	for _, c := range []struct {
		d, size     int
		scale, skew float64
	}{{2, 100, 1, 1}, {4, 200, 1e5, 1.2}, {30, 130, 10, 0}, {3, 6000, 50, 1}} {
		sample, random := fittest.Blobs(c.d, c.d, 8, c.size, c.size, c.size), fittest.NewRand(c.d)
		weights := make([]float64, 3*c.size)
		for i := range weights {
			weights[i] = c.scale * math.Exp(c.skew*random.NormFloat64())
		}
		got := fittest.Must(vb.Fit(t.Context(), sample.X, weights, nil))
		assert.Equal(t, 3, got.Mixture.Len(), "%+v", c)
		assert.InEpsilon(t, floats.Sum(weights), floats.Sum(got.Posterior.Counts), 1e-12, "the posterior is that of the full weights")
		fittest.NeverFalls(t, got.Trace)
	}
}

func TestSurveyWeightsOnRoundedValuesAddNoComponents(t *testing.T) {
	for _, c := range []struct{ d, size int }{{1, 300}, {2, 300}, {2, 6000}} {
		x := fittest.Map(fittest.Blobs(c.d, c.d, 8, c.size, c.size, c.size).X, func(_ int, v float64) float64 { return math.Round(4 * v) })
		weights, random := make([]float64, 3*c.size), fittest.NewRand(c.d)
		for i := range weights {
			weights[i] = 1000 * math.Exp(random.NormFloat64()/2)
		}
		assert.Equal(t, 3, fittest.Must(vb.Fit(t.Context(), x, weights, nil)).Mixture.Len(), "%+v", c)
	}
}

func TestAStreamOfWeightedRowsGivesTheSameBits(t *testing.T) {
	x, random := fittest.Blobs(1, 2, 4, 100, 100, 100).X, fittest.NewRand(1)
	weights := make([]float64, 300)
	for i := range weights {
		weights[i] = float64(1 + random.IntN(5))
	}
	held := fittest.Must(vb.Fit(t.Context(), x, weights, nil))
	streamed := fittest.Must(vb.FitSource(t.Context(), fittest.Source{Dense: x, Weights: weights}, nil))
	assert.Equal(t, held.Trace, streamed.Trace)
	assert.Equal(t, held.Posterior.Counts, streamed.Posterior.Counts)
}

func TestCountsThatSumToLittleAreNamed(t *testing.T) {
	x := fittest.Blobs(1, 2, 8, 50, 50).X
	for weight, warned := range map[float64]bool{0.01: true, 1: false} {
		got := fittest.Must(vb.Fit(t.Context(), x, slices.Repeat([]float64{weight}, 100), &vb.Settings{Control: fit.Control{Weighting: fit.Counts}}))
		assert.Equal(t, warned, fittest.Warning(got, fit.SmallWeights) != nil)
		assert.Nil(t, fittest.Warning(got, fit.RepeatedRows))
	}
}

func TestSmallWeightsKeepOverlappingClustersApart(t *testing.T) {
	iris, random := fittest.Bundled("iris"), fittest.NewRand(1)
	for range 3 {
		weights := make([]float64, len(iris.Labels))
		for i := range weights {
			weights[i] = float64(1 + random.IntN(5))
		}
		assert.Equal(t, 3, fittest.Must(vb.Fit(t.Context(), iris.X, weights, nil)).Mixture.Len())
	}
}

func TestChanceRepeatsLeaveTheMovesInTheTrace(t *testing.T) {
	got := fittest.Must(vb.Fit(t.Context(), fittest.Bundled("faithful").X, nil, nil))
	assert.True(t, slices.ContainsFunc(got.Moves, func(m fit.Move) bool { return m.Iteration >= 0 }), "%v", got.Moves)
}
