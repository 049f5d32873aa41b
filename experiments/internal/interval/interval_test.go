package interval

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMeanUsesStudentsT(t *testing.T) {
	// With one degree of freedom t is Cauchy, whose quantile is a tangent.
	e := Mean([]float64{1, math.NaN(), 3})
	half := math.Tan(math.Pi * 0.475)
	assert.InDeltaSlice(t, []float64{2, 2 - half, 2 + half}, []float64{e.Value, e.Low, e.High}, 1e-9)
	assert.Equal(t, 2, e.N)
}

func TestShareEndsSolveTheScoreEquation(t *testing.T) {
	e := Share([]float64{1, 1, 1, 0, 0, 0, 0, 0, 0, 0})
	for _, p := range []float64{e.Low, e.High} {
		assert.InDelta(t, 1.959964, math.Abs(0.3-p)/math.Sqrt(p*(1-p)/10), 1e-6)
	}
	assert.Equal(t, 1.0, Share([]float64{1, 1, 1}).High)
}

func TestMedianUsesOrderStatistics(t *testing.T) {
	// P(X ≤ 1) = 11/1024 and P(X ≤ 2) = 56/1024 for ten tosses.
	assert.Equal(t, Estimate{Value: 5.5, Low: 2, High: 9, N: 10}, Median([]float64{10, 9, 8, 7, 6, 5, 4, 3, 2, 1}))
	assert.True(t, math.IsNaN(Median([]float64{1, 2, 3, 4, 5}).Low))
}

func TestTooFewValuesGiveNaN(t *testing.T) {
	for _, statistic := range []func([]float64) Estimate{Mean, Share, Median} {
		assert.True(t, math.IsNaN(statistic([]float64{math.NaN()}).Value))
		one := statistic([]float64{1})
		assert.Equal(t, 1.0, one.Value)
		assert.True(t, math.IsNaN(one.Low))
	}
}
