package sample

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestShortlistsHoldTheLeadersAndFewOthers(t *testing.T) {
	const processes, size = 100, 500
	for _, spread := range []float64{0, 1, 100} { // of the processes' own levels
		random := rand.New(rand.NewPCG(1, 2))
		var all, kept []float64
		var ladders [][]float64
		group := make([]leaders, processes)
		for p := range group {
			group[p] = leaders{size: size, bar: math.Inf(-1)}
			level := spread * random.NormFloat64()
			for range random.IntN(4 * size) {
				all = append(all, level+random.NormFloat64())
				group[p].offer(len(all), all[len(all)-1])
			}
			require.NoError(t, group[p].shortlist(func(ladder []float64) ([][]float64, error) {
				ladders = append(ladders, ladder)
				return nil, nil
			}))
		}
		for _, l := range group {
			require.NoError(t, l.shortlist(func([]float64) ([][]float64, error) { return ladders, nil }))
			for _, e := range l.entries {
				kept = append(kept, e.priority)
			}
		}
		slices.Sort(all)
		slices.Sort(kept)
		require.GreaterOrEqual(t, len(kept), size)
		assert.Equal(t, all[len(all)-size:], kept[len(kept)-size:])
		assert.Less(t, len(kept), 3*size)
	}
}
