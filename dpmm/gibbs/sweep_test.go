package gibbs

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/priors"
)

// randomChain returns a chain on rows of a random shape, far from the origin, in clusters of unlike sizes.
func randomChain(t *testing.T, random *rand.Rand, form priors.Form) *chain {
	n, d := 2+random.IntN(400), 1+random.IntN(9)
	x, labels, mean, rounding := make([]float64, n*d), make([]int, n), make([]float64, d), make([]float64, d)
	for i := range x {
		labels[i/d] = max(labels[i/d], int(random.ExpFloat64()*float64(i%d+1)/float64(d)))
		x[i] = 1e6 + random.NormFloat64() + float64(labels[i/d])
	}
	coarseness := float64(random.IntN(3))
	for j := range mean {
		mean[j], rounding[j] = 1e6, coarseness*random.Float64()
	}
	prior, err := priors.NewNormalWishart(form, mean, 0.1, float64(d)+1, []float64{0.5})
	require.NoError(t, err)
	rows, err := newTable(x, d)
	require.NoError(t, err)
	c := newChain(newModel(n, prior, priors.StickBreaking{Concentration: 1}, false, rounding), rows, random.Uint64())
	require.NoError(t, load(c, labels))
	return c
}

func TestTheBoundHoldsBackNoRowThatWouldLeave(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows, settled float64
	for range 40 {
		c := randomChain(t, random, priors.Full)
		require.NoError(t, c.sweep(t.Context()))
		for i, own := range c.of {
			if own.Count == 1 {
				continue
			}
			c.scoreRow(i, own)
			share := 1 / (1 + math.Exp(own.stay.score(c.row(i), own.centre)-floats.LogSumExp(c.scores)))
			require.False(t, c.surelyStays(i, share*(1-1e-9)))
			if rows++; c.surelyStays(i, (1+share)/2) {
				settled++
			}
		}
	}
	assert.Greater(t, settled/rows, 0.9)
}

func TestKernelsSumRowsAsAddingThemDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 40 {
		c := randomChain(t, random, []priors.Form{priors.Full, priors.Diagonal}[trial%2])
		groups := c.groups(c.labels())
		for i, label := range c.labels() {
			if own := c.of[i]; groups[label].Count > 0 {
				require.Equal(t, groups[label].Count, own.Count)
				require.InDeltaSlice(t, groups[label].Mean, own.Mean, 1e-7)
				require.InDeltaSlice(t, groups[label].Scatter, own.Scatter, 1e-6)
				groups[label].Count = 0
			}
		}
	}
}
