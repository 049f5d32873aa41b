package dataset

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func TestScaler(t *testing.T) {
	x := mat.NewDense(4, 3, []float64{1e9 + 1, 0.1, 2, 1e9 + 5, 0.1, math.NaN(), 1e9 + 1, 0.1, 8, -50, 3, 1})
	s, err := FitScaler(x, []float64{1, 2, 1, 0})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{1e9 + 3, 0.1, 5}, s.Mean, 1e-6)
	assert.InDeltaSlice(t, []float64{2, 1, 3}, s.Scale, 1e-6)

	z, err := s.Apply(x)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{1, 0, math.NaN()}, z.RawRowView(1), 1e-6)
	back, err := s.Invert(z)
	require.NoError(t, err)
	assert.InDeltaSlice(t, x.RawMatrix().Data, back.RawMatrix().Data, 1e-6)
}

func TestPCAAgreesWithGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][2]int{{700, 5}, {6, 30}, {4, 4}} {
		n, d := shape[0], shape[1]
		x, weights := mat.NewDense(n, d, nil), make([]float64, n)
		x.Apply(func(_, j int, _ float64) float64 { return 100 + float64(j+1)*rng.NormFloat64() }, x)
		for i := range weights {
			weights[i] = 1 + rng.Float64()
		}
		p, err := FitPCA(x, weights, 2)
		require.NoError(t, err)
		scores, err := p.Apply(x)
		require.NoError(t, err)

		var pc stat.PC
		require.True(t, pc.PrincipalComponents(x, weights))
		var axes mat.Dense
		pc.VectorsTo(&axes)
		for k := range 2 {
			axis := mat.Col(nil, k, p.Axes)
			assert.InDelta(t, 1, math.Abs(floats.Dot(axis, mat.Col(nil, k, &axes))), 1e-10)
			assert.Greater(t, floats.Max(axis), -floats.Min(axis))
			assert.InEpsilon(t, pc.VarsTo(nil)[k]/floats.Sum(pc.VarsTo(nil)), p.Explained[k], 1e-10)
			mean, variance := stat.PopMeanVariance(mat.Col(nil, k, scores), weights)
			assert.InDelta(t, 0, mean, 1e-10)
			assert.InEpsilon(t, variance, p.Variances[k], 1e-10)
		}
	}
}

func TestTransformErrors(t *testing.T) {
	x := mat.NewDense(2, 2, []float64{1, 2, 3, math.NaN()})
	fail := func(_ any, err error) error { return err }
	assert.ErrorContains(t, fail(FitScaler(nil, nil)), "no rows")
	assert.ErrorContains(t, fail(FitScaler(x, []float64{1})), "1 weights for 2 rows")
	assert.ErrorContains(t, fail(FitScaler(x, []float64{1, -1})), "row 2 has the weight -1")
	assert.ErrorContains(t, fail(FitScaler(x, []float64{0, 1})), "column 2 has no values")
	assert.ErrorContains(t, fail(FitPCA(x, nil, 1)), "row 2, column 2 is missing")
	assert.ErrorContains(t, fail(FitPCA(x, nil, 3)), "from 1 to 2")
	assert.ErrorContains(t, fail((&Scaler{Mean: []float64{0}}).Apply(x)), "takes 1")
}
