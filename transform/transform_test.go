package transform

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// draws returns f of n standard normal values.
func draws(n int, f func(z float64) float64) []float64 {
	rng, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = f(rng.NormFloat64())
	}
	return values
}

func fit(t *testing.T, kind Kind, values []float64) Map {
	m, err := Fit(kind, values, nil, nil)
	require.NoError(t, err)
	return m
}

func TestEveryMapIsASmoothBijection(t *testing.T) {
	columns := map[string]func(float64) float64{
		"skewed": math.Exp, "left": func(z float64) float64 { return -1e6 * math.Exp(z) }, "heavy": math.Sinh,
		"counts": func(z float64) float64 { return math.Floor(math.Exp(z)) },
		"shares": func(z float64) float64 { return min(max(0.5+0.3*z, 0), 1) },
		"far":    func(z float64) float64 { return 1e4 + z },
	}
	for name, column := range columns {
		values := draws(300, column)
		for _, kind := range Kinds()[1:] {
			m := fit(t, kind, values)
			require.NoError(t, m.Validate())
			assert.Less(t, m.Low, slices.Min(values), "%s %v", name, m)
			assert.Greater(t, m.High, slices.Max(values), "%s %v", name, m)
			low, high := m.Forward(m.Low), m.Forward(m.High)
			for _, part := range []float64{-50, -0.01, 0, 0.3, 0.6, 1, 1.01, 50} {
				y, step := low+part*(high-low), 1e-7*(high-low)
				x := m.Inverse(y)
				assert.InDelta(t, y, m.Forward(x), 1e-8*(high-low), "%s %v", name, m)
				slope := 2 * step / (m.Inverse(y+step) - m.Inverse(y-step))
				_, logDerivative := m.Apply(x)
				assert.InDelta(t, math.Log(slope), logDerivative, 1e-3, "%s %v at %g", name, m, part)
			}
			assert.True(t, math.IsNaN(m.Forward(math.NaN())) && math.IsNaN(m.Inverse(math.NaN())))
		}
	}
}

func TestFitFindsTheMapThatMadeTheValues(t *testing.T) {
	assert.Equal(t, "log(x)", fit(t, Log, draws(100, math.Exp)).String())
	assert.Equal(t, "log(x + 1)", fit(t, Log, []float64{0, 1, 1, 2, 7, math.NaN()}).String())
	assert.Equal(t, "logit(x/100)", fit(t, Logit, []float64{3, 50, 99}).String())
	assert.InDelta(t, 0.5, fit(t, BoxCox, draws(5000, func(z float64) float64 { return (5 + z) * (5 + z) })).Power, 0.07)
	assert.InDelta(t, 1, fit(t, YeoJohnson, draws(5000, func(z float64) float64 { return 7e5 * z })).Power, 0.05)
	assert.InEpsilon(t, 150, fit(t, Asinh, draws(5000, func(z float64) float64 { return 150 * math.Sinh(2*z) })).Scale, 0.1)
}

func TestGroupsKeepClustersFromLookingLikeSkew(t *testing.T) {
	values, groups := draws(4000, func(z float64) float64 { return 5 + z }), make([]int, 4000)
	for i := range 400 {
		values[i], groups[i] = values[i]+20, 1
	}
	m, err := Fit(BoxCox, values, nil, groups)
	require.NoError(t, err)
	assert.InDelta(t, 1, m.Power, 0.15)
	assert.Less(t, fit(t, BoxCox, values).Power, 0.0)
}

func TestWeightsEqualRepeatedValues(t *testing.T) {
	values, weights := draws(50, math.Exp), slices.Repeat([]float64{2, 0}, 25)
	var repeated []float64
	for i := 0; i < 50; i += 2 {
		repeated = append(repeated, values[i], values[i])
	}
	for _, kind := range Kinds() {
		m, err := Fit(kind, values, weights, nil)
		require.NoError(t, err)
		assert.InDelta(t, fit(t, kind, repeated).Forward(1e3), m.Forward(1e3), 1e-8, kind)
	}
}

func TestAPositiveColumnIsDrawnPositive(t *testing.T) {
	values := draws(200, math.Exp)
	m := fit(t, Log, values)
	mean, deviation := stat.MeanStdDev(column{values: values}.transformed(m), nil)
	assert.Less(t, (m.Forward(0)-mean)/deviation, -5.0)
}

func TestBadInputIsRefused(t *testing.T) {
	for _, values := range [][]float64{nil, {2, 2}, {1, math.Inf(1)}} {
		_, err := Fit(Log, values, nil, nil)
		require.Error(t, err)
	}
	for _, m := range []Map{{Kind: "cube"}, {Kind: Log}, {Kind: Log, Scale: 1, High: 1}, {Kind: Logit, Scale: 1, Low: 0.5, High: 2}, {Kind: Asinh, Scale: 1}} {
		require.Error(t, m.Validate())
	}
	kind, err := ParseKind("BoxCox")
	require.NoError(t, err)
	assert.Equal(t, BoxCox, kind)
	_, err = FitLogRatios(mat.NewDense(2, 2, []float64{0.5, 0.5, 0.2, 0.3}), []int{0, 1})
	require.ErrorContains(t, err, "want a constant")
	_, err = FitLogRatios(mat.NewDense(100, 3, draws(300, func(z float64) float64 { return 200 + z })), []int{0, 1, 2})
	require.ErrorContains(t, err, "want a constant")
}

func TestLogRatiosInvertAndHaveTheirJacobian(t *testing.T) {
	r, err := FitLogRatios(mat.NewDense(3, 3, []float64{70, 20, 10, 60, 0, 40, 90, 5, 5}), []int{0, 1, 2})
	require.NoError(t, err)
	require.Equal(t, 0, r.Reference())
	for _, shares := range [][]float64{{50, 30, 20}, {100, 0, 0}, {1, 98, 1}, {140, -50, 10}} {
		var jacobian mat.Dense
		jacobian.ReuseAs(2, 2)
		fd.Jacobian(&jacobian, func(y, x []float64) {
			row := []float64{100 - floats.Sum(x), x[0], x[1]}
			r.Apply(row)
			copy(y, row[1:])
		}, shares[1:], &fd.JacobianSettings{Formula: fd.Central})
		row := slices.Clone(shares)
		assert.InDelta(t, math.Log(mat.Det(&jacobian)), r.Apply(row), 1e-6)
		r.Invert(row)
		assert.InDeltaSlice(t, shares, row, 1e-8)
	}
	whole, gapped := []float64{50, 30, 20}, []float64{math.NaN(), 30, 20}
	assert.InDelta(t, r.Apply(whole), r.Apply(gapped), 1e-14)
	assert.Equal(t, whole, gapped)
}

func TestAStretchWidensOnlyItsCell(t *testing.T) {
	m := Map{Kind: Stretch, Shift: 0.5, Scale: 1, Power: 4, Low: -0.5, High: 0.5}
	require.NoError(t, m.Validate())
	for _, c := range [][3]float64{{-2, -5, 1}, {0, -1.5, 4}, {0.25, -0.5, 4}, {3, 3, 1}} {
		y, logDerivative := m.Apply(c[0])
		assert.InDelta(t, c[1], y, 1e-15)
		assert.InDelta(t, math.Log(c[2]), logDerivative, 1e-15)
		assert.InDelta(t, c[0], m.Inverse(y), 1e-15)
	}
	assert.True(t, math.IsNaN(m.Forward(math.NaN())) && math.IsNaN(m.Inverse(math.NaN())))
	m.Power = 0
	require.Error(t, m.Validate())
}
