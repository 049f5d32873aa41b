package sample_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
)

// numbered returns n rows that hold their own index. Every step-th has weight 2, the rest none.
func numbered(n, step int) *pass.Data {
	x, weights := make([]float64, n), make([]float64, n)
	for i := range x {
		if x[i] = float64(i); i%step == 0 {
			weights[i] = 2
		}
	}
	return pass.FromRows(x, 1, weights, nil)
}

func TestDrawCoversASortedTableEvenly(t *testing.T) {
	draw := func(n int, seed uint64) []float64 {
		some, err := sample.Draw(t.Context(), numbered(1000, 1), n, seed)
		require.NoError(t, err)
		return some.X
	}
	require.Len(t, draw(50, 1), 50)
	for i, x := range draw(50, 1) {
		assert.Equal(t, i, int(x)/20)
	}
	assert.Equal(t, draw(50, 1), draw(50, 1))
	assert.NotEqual(t, draw(50, 1), draw(50, 2))
	assert.Len(t, draw(5000, 1), 1000)
}

func TestDrawFindsTheFewRowsThatHaveWeight(t *testing.T) {
	some, err := sample.Draw(t.Context(), numbered(20_000, 100), 50, 1)
	require.NoError(t, err)
	assert.Equal(t, slices.Repeat([]float64{2}, 50), some.Weights)
	assert.Greater(t, some.X[49]-some.X[0], 15_000.0)
}

func TestHighestBreaksTiesByIndex(t *testing.T) {
	scorer := &pass.Scorer{Components: []pass.Component{{Mean: []float64{0}, Whiten: []float64{1}}}}
	for _, threads := range []int{1, 3} {
		got, err := sample.Highest(t.Context(), numbered(30_000, 2), scorer, 5, threads, func(dst []float64, tile *pass.Tile) {
			for i := range dst {
				dst[i] = float64((tile.First + i) % 10_000)
			}
		})
		require.NoError(t, err)
		assert.Equal(t, []int{9996, 9998, 19_996, 19_998, 29_998}, got)
	}
}

func TestSubsetsKeepRowsTogether(t *testing.T) {
	all := &sample.Rows{D: 2, X: []float64{0, 1, 2, math.NaN(), 4, 5}, Weights: []float64{1, 2, 3}, Labels: []int{-1, 0, 1}}
	got := all.Filled([]float64{8, 9}).Where(func(i int) bool { return i > 0 })
	assert.Equal(t, &sample.Rows{D: 2, X: []float64{2, 9, 4, 5}, Weights: []float64{2, 3}, Labels: []int{0, 1}}, got)
	assert.True(t, math.IsNaN(all.X[3]), "the original is left alone")
	assert.Equal(t, 2, all.Thin(2, 0).Len())
}
