package profile_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
)

func TestCopiesAreThoseThatChanceCannotExplain(t *testing.T) {
	random := fittest.NewRand(1)
	draw := func(int) float64 { return random.NormFloat64() }
	four := func(int) float64 { return 4 }
	for name, c := range map[string]struct {
		value, weight func(i int) float64
		want          float64
	}{
		"weighted draws": {draw, four, 4},
		"uneven weights": {draw, func(i int) float64 { return float64(1 + i%2*2) }, 2.5},
		"small weights":  {draw, func(int) float64 { return 0.1 }, 1},
		"repeated rows":  {func(i int) float64 { return math.Sin(float64(i / 2 * (i / 2))) }, func(int) float64 { return 1 }, 2},
		"one point mass": {draw, func(i int) float64 { return float64(max(1, 500-500*i)) }, 1},
		"even bins":      {func(i int) float64 { return float64(i) }, four, 1},
		"widening bins":  {func(i int) float64 { return math.Pow(1.01, float64(i)) }, four, 1},
	} {
		x, weights := mat.NewDense(200, 1, nil), make([]float64, 200)
		for i := range weights {
			x.Set(i, 0, c.value(i))
			weights[i] = c.weight(i)
		}
		data := fittest.Must(pass.Load(x, weights))
		p := fittest.Must(profile.New(t.Context(), data, false, 0))
		evidence, err := p.Evidence(t.Context(), data, fit.Counts)
		require.NoError(t, err)
		assert.InDelta(t, c.want, evidence.Copies, 1e-12, name)
	}
}

func TestCopiesBeyondTheSampleAreCounted(t *testing.T) {
	distinct := fittest.Rows(fittest.Blobs(1, 2, 1, 500).X)
	data := fittest.Must(pass.Load(fittest.Stack(slices.Repeat(distinct, 200)), nil))
	p := fittest.Must(profile.New(t.Context(), data, false, 0))
	evidence, err := p.Evidence(t.Context(), data, "")
	require.NoError(t, err)
	assert.InEpsilon(t, 200, evidence.Copies, 0.1)
	assert.True(t, evidence.Pooled)
}
