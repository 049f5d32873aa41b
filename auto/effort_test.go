package auto_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/vb"
)

// scattered returns n rows from k unit Gaussians, whose centres have that spread in each of d columns.
func scattered(seed, n, d, k int, spread float64, f func(random *rand.Rand, z float64) float64) (*mat.Dense, []int) {
	random := fittest.NewRand(seed)
	centres := mat.NewDense(k, d, nil)
	centres.Apply(func(_, _ int, _ float64) float64 { return spread * random.NormFloat64() }, centres)
	x, labels := mat.NewDense(n, d, nil), make([]int, n)
	x.Apply(func(i, j int, _ float64) float64 {
		labels[i] = i % k
		return f(random, centres.At(i%k, j)+random.NormFloat64())
	}, x)
	return x, labels
}

func logNormal(_ *rand.Rand, z float64) float64 { return math.Exp(z / 4) }

func TestASketchOfGaussiansEndsAtTheOptimumOfVB(t *testing.T) {
	for seed := range 6 {
		x, _ := scattered(seed, 600, 4+2*seed, 2+seed, 2, func(_ *rand.Rand, z float64) float64 { return z })
		want, got := fittest.Must(vb.Fit(t.Context(), x, nil, nil)), fittest.Must(auto.Fit(t.Context(), x, nil, nil))
		assert.True(t, got.IsPlain())
		assert.InDelta(t, want.ELBO.Total, got.ELBO, 0.01)
	}
}

func TestASketchFindsMoreClustersThanItStartsWith(t *testing.T) {
	x, labels := scattered(1, 3600, 5, 60, 12, func(_ *rand.Rand, z float64) float64 { return math.Exp(z / 12) })
	assert.Greater(t, ari(t, fittest.Must(auto.Fit(t.Context(), x, nil, nil)), x, labels), 0.97)
}

func TestASketchIsTheSameFromAStreamAndWithRowsOfNoWeight(t *testing.T) {
	for _, n := range []int{500, 4500} {
		x, labels := scattered(2, n, 5, 3, 4, logNormal)
		want := fittest.Must(auto.Fit(t.Context(), x, nil, nil))
		require.False(t, want.IsPlain())
		weights := slices.Repeat([]float64{1}, n)
		control := fit.Control{Threads: 1, Checkpoint: filepath.Join(t.TempDir(), "checkpoint")}
		for range 2 {
			got := fittest.Must(auto.FitSource(t.Context(), fittest.Source{Dense: x, Weights: weights}, &auto.Settings{Control: control}))
			assert.Equal(t, want.Trace, got.Trace)
			assert.Equal(t, want.ELBO, got.ELBO)
		}
		weights[7] = 0
		got := fittest.Must(auto.Fit(t.Context(), x, weights, nil))
		assert.False(t, got.IsPlain())
		assert.Greater(t, ari(t, got, x, labels), 0.97)
	}
}

func TestTheTurnsOfASpiralAreFoundFromEverySeed(t *testing.T) {
	random, x := fittest.NewRand(1), mat.NewDense(900, 2, nil)
	for i := range 900 {
		turn := 1 + 17*math.Sqrt(float64(i)/900)
		sin, cos := math.Sincos(turn + math.Pi*float64(i%2))
		x.SetRow(i, []float64{turn*cos + 0.1*random.NormFloat64(), turn*sin + 0.1*random.NormFloat64()})
	}
	for seed := range uint64(3) {
		assert.Greater(t, len(fittest.Must(auto.Fit(t.Context(), x, nil, &auto.Settings{Control: fit.Control{Seed: seed}})).Clusters), 20)
	}
}

func TestZerosInExcessJoinNoClusters(t *testing.T) {
	x, labels := scattered(4, 2000, 10, 4, 3.3, func(random *rand.Rand, z float64) float64 {
		return math.Exp(0.4*z) * float64(min(1, random.IntN(20)/7))
	})
	assert.Greater(t, ari(t, fittest.Must(auto.Fit(t.Context(), x, nil, nil)), x, labels), 0.95)
}

func TestASparseTableHasNoPiles(t *testing.T) {
	x, _ := scattered(4, 800, 24, 2, 2, func(random *rand.Rand, z float64) float64 {
		return math.Round(100*math.Exp(z/3)) * float64(random.IntN(3)/2)
	})
	for _, column := range fittest.Must(auto.Fit(t.Context(), x, nil, nil)).Space.Encoding.Columns() {
		assert.Empty(t, column.Piles)
	}
}

func TestTheKindOfStartIsKept(t *testing.T) {
	x, _ := scattered(5, 400, 5, 3, 4, logNormal)
	with := func(method fit.StartMethod) []float64 {
		return fittest.Must(auto.Fit(t.Context(), x, nil, &auto.Settings{Control: fit.Control{Start: fit.Start{Method: method}}})).Trace
	}
	assert.NotEqual(t, with(fit.Ward), with(fit.RandomRows))
}
