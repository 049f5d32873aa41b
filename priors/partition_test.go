package priors

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// eachPartition visits the sizes of every partition of n more rows.
func eachPartition(sizes []float64, n int, visit func(sizes []float64)) {
	if n == 0 {
		visit(sizes)
		return
	}
	for k := range sizes {
		sizes[k]++
		eachPartition(sizes, n-1, visit)
		sizes[k]--
	}
	eachPartition(append(slices.Clone(sizes), 1), n-1, visit)
}

func TestPartitionsSumToOneAndBoundTheirNumberings(t *testing.T) {
	for _, prior := range []Exchangeable{
		StickBreaking{Concentration: 0.4}, PitmanYor{Concentration: 2, Discount: 0.6},
		SymmetricDirichlet{Concentration: 0.5, Components: 6}, FiniteMixture{Concentration: 1.5, MeanComponents: 3},
	} {
		var total float64
		eachPartition(nil, 6, func(sizes []float64) {
			logProb := prior.Partition().LogProb(sizes)
			q, err := prior.Posterior(sizes)
			require.NoError(t, err)
			assert.LessOrEqual(t, floats.Dot(sizes, q.ExpectedLog)-q.KL, logProb)
			total += math.Exp(logProb)
		})
		assert.InDelta(t, 1, total, 1e-12, "%T", prior)
	}
}

// Averaged over the prior's own partitions, the posterior of the number of components is its prior.
func TestComponentCountsFollowBayesRule(t *testing.T) {
	prior, clusters := FiniteMixture{Concentration: 1, MeanComponents: 4}, make([]float64, 7)
	eachPartition(nil, 6, func(sizes []float64) { clusters[len(sizes)] += math.Exp(prior.Partition().LogProb(sizes)) })
	for k, share := range prior.ComponentCounts(6, clusters)[1:30] {
		assert.InDelta(t, 0.25*math.Pow(0.75, float64(k)), share, 1e-12)
	}
}

func TestPitmanYorWithNoDiscountIsTheDirichletProcess(t *testing.T) {
	want, err := StickBreaking{Concentration: 2}.Posterior([]float64{9, 0.5, 3})
	require.NoError(t, err)
	got, err := PitmanYor{Concentration: 2}.Posterior([]float64{9, 0.5, 3})
	require.NoError(t, err)
	assert.InDeltaSlice(t, append(want.ExpectedLog, want.KL), append(got.ExpectedLog, got.KL), 1e-12)
}
