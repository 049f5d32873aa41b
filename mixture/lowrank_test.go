package mixture_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/mixture"
)

// randomAnalysers returns three components, of which the first two share a shape, and the same
// components with dense scales.
func randomAnalysers(random *rand.Rand, d int, dof float64) (analysers []mixture.FactorAnalyser, dense []mixture.Student) {
	draw := func(n int, f func() float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = f()
		}
		return values
	}
	for k := range 3 {
		c := mixture.FactorAnalyser{
			Mean: draw(d, random.NormFloat64), Loadings: draw(d*random.IntN(d+1), random.NormFloat64),
			Noise: draw(d, func() float64 { return 0.2 + random.Float64() }), Dof: dof,
		}
		if k == 1 {
			c.Loadings, c.Noise = analysers[0].Loadings, analysers[0].Noise
		}
		scale, q := make([]float64, d*d), len(c.Loadings)/d
		for i := range d {
			scale[i*d+i] = c.Noise[i]
			for j := range d {
				for l := range q {
					scale[i*d+j] += c.Loadings[i*q+l] * c.Loadings[j*q+l]
				}
			}
		}
		if dof == 0 {
			dense = append(dense, mixture.Student{Mean: c.Mean, Scale: scale, Dof: 1e13})
		} else {
			dense = append(dense, mixture.Student{Mean: c.Mean, Scale: scale, Dof: dof})
		}
		analysers = append(analysers, c)
	}
	return analysers, dense
}

func TestLowRankScoresAsItsDenseForm(t *testing.T) {
	random, weights := rand.New(rand.NewPCG(1, 2)), []float64{0.5, 0.2, 0.3}
	for trial := range 30 {
		d, listed := 1+random.IntN(12)*(1+trial%2*9), 2+trial%2
		analysers, students := randomAnalysers(random, d, float64(trial%3*3))
		lowRank, err := mixture.NewLowRank(weights, analysers, listed)
		require.NoError(t, err)
		dense, err := mixture.NewPredictive(weights, students, listed)
		require.NoError(t, err)

		x, _ := lowRank.Sample(40, random)
		for i := range 20 {
			for j := range d {
				if random.IntN(19) < i {
					x.Set(2*i, j, math.NaN())
				}
			}
		}
		got, err := lowRank.Predict(t.Context(), x)
		require.NoError(t, err)
		want, err := dense.Predict(t.Context(), x)
		require.NoError(t, err)
		assert.InDeltaSlice(t, want.LogDensity, got.LogDensity, 1e-6)
		assert.InDeltaSlice(t, want.Probability, got.Probability, 1e-6)
		assert.InDelta(t, want.LogDensity[10], lowRank.LogProb(x.RawRowView(10)), 1e-6)
	}
}

func TestLowRankIntegratesToOne(t *testing.T) {
	const step, reach = 0.25, 30
	var grid []float64
	for x := -reach + 0.0; x <= reach; x += step {
		for y := -reach + 0.0; y <= reach; y += step {
			grid = append(grid, x, y)
		}
	}
	for _, dof := range []float64{0, 9} {
		analysers, _ := randomAnalysers(rand.New(rand.NewPCG(3, 4)), 2, dof)
		l, err := mixture.NewLowRank([]float64{0.5, 0.2, 0.3}, analysers, 3)
		require.NoError(t, err)
		p, err := l.Predict(t.Context(), mat.NewDense(len(grid)/2, 2, grid))
		require.NoError(t, err)
		var mass float64
		for _, logDensity := range p.LogDensity {
			mass += math.Exp(logDensity) * step * step
		}
		assert.InDelta(t, 1, mass, 1e-5)
	}
}

func TestLowRankDrawsHaveItsCovariance(t *testing.T) {
	c := mixture.FactorAnalyser{Mean: []float64{1, 2}, Loadings: []float64{2, -1}, Noise: []float64{1, 0.5}}
	for dof, inflation := range map[float64]float64{0: 1, 10: 1.25} {
		c.Dof = dof
		l, err := mixture.NewLowRank([]float64{1}, []mixture.FactorAnalyser{c}, 1)
		require.NoError(t, err)
		x, _ := l.Sample(40_000, rand.NewPCG(1, 1))
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, x, nil)
		assert.InEpsilon(t, 5*inflation, covariance.At(0, 0), 0.04)
		assert.InEpsilon(t, -2*inflation, covariance.At(0, 1), 0.04)
		assert.InEpsilon(t, 1.5*inflation, covariance.At(1, 1), 0.04)
	}
}

func TestLowRankRefusesBadParameters(t *testing.T) {
	two := []float64{1, 1}
	for want, c := range map[string]mixture.FactorAnalyser{
		"1 noise variances":     {Mean: two, Noise: two[:1]},
		"3 loadings":            {Mean: two, Noise: two, Loadings: []float64{1, 2, 3}},
		"loading is not finite": {Mean: two, Noise: two, Loadings: []float64{1, math.NaN()}},
		"of column 2 is 0":      {Mean: two, Noise: []float64{1, 0}},
		"-1 degrees of freedom": {Mean: two, Noise: two, Dof: -1},
	} {
		_, err := mixture.NewLowRank([]float64{1}, []mixture.FactorAnalyser{c}, 1)
		assert.ErrorContains(t, err, want)
	}
}
