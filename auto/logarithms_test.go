package auto_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/internal/fittest"
)

func TestAWideTableTakesLogarithmsOnlyOfSkewedAmounts(t *testing.T) {
	const n, d = 300, 100
	random := fittest.NewRand(1)
	normal := fittest.Map(mat.NewDense(2*n, d, nil), func(int, float64) float64 { return random.NormFloat64() })
	fitted := func(f func(float64) float64) (*auto.Result, mat.Matrix) {
		x := fittest.Map(normal, func(_ int, v float64) float64 { return f(v) })
		return fittest.Must(auto.Fit(t.Context(), x.Slice(0, n, 0, d), nil, nil)), x.Slice(n, 2*n, 0, d)
	}
	result, unseen := fitted(math.Exp)
	entropy := d * math.Log(2*math.Pi*math.E) / 2 // of standard log-normals
	assert.InDelta(t, -entropy, stat.Mean(fittest.Must(result.Density().Predict(t.Context(), unseen)).LogDensity, nil), 2.5)

	result, _ = fitted(func(v float64) float64 { return v + 7 })
	assert.True(t, result.IsPlain())
	result, _ = fitted(func(v float64) float64 { return math.Ceil(math.Exp(v/2) * 5) })
	assert.True(t, result.IsPlain(), "counts")
}
