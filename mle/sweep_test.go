package mle_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

func ExampleSweep() {
	data, err := synthetic.Gaussians(synthetic.Design{Columns: 2, Sizes: []int{100, 100, 100}}, 1)
	if err != nil {
		log.Fatal(err)
	}
	sweep := mle.Sweep{Models: []mle.Model{{Components: 2}, {Components: 3}, {Components: 400}}}
	results, failures, err := sweep.Fit(context.Background(), data.X, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[1].BIC < results[0].BIC)
	fmt.Println(failures[2])
	// Output:
	// true
	// 400 components are more than the 300 rows; ask for fewer
}

func TestASweepMatchesSingleFitsAtTheTrueK(t *testing.T) {
	for seed := range 8 {
		k := 2 + seed%6
		design := synthetic.Design{Columns: 1 + seed, Elongation: 3}
		for c := range k {
			design.Sizes = append(design.Sizes, 100+40*c)
		}
		data, err := synthetic.Gaussians(design, uint64(seed))
		require.NoError(t, err)
		sweep := mle.Sweep{}
		for components := 1; components <= k+2; components++ {
			sweep.Models = append(sweep.Models, mle.Model{Components: components}, mle.Model{Components: components, Covariance: mixture.Diagonal})
		}
		results, _, err := sweep.Fit(t.Context(), data.X, nil)
		require.NoError(t, err)
		single, err := mle.Fit(t.Context(), data.X, nil, &mle.Settings{Components: k})
		require.NoError(t, err)
		assert.InDelta(t, single.LogLikelihood, results[2*(k-1)].LogLikelihood, 0.01, "seed %d", seed)
		for i, r := range results {
			assert.IsNonDecreasing(t, r.Trace)
			assert.InDelta(t, r.LogLikelihood, r.Trace[len(r.Trace)-1], 1e-6)
			if i%2 == 1 && i < 2*k {
				assert.GreaterOrEqual(t, results[i-1].LogLikelihood, r.LogLikelihood-0.05, "full contains diag")
			}
		}
	}
}

func TestASweepRefusesBadModels(t *testing.T) {
	data, err := synthetic.Gaussians(synthetic.Design{Columns: 2, Sizes: []int{50}}, 1)
	require.NoError(t, err)
	sweep := mle.Sweep{Models: []mle.Model{{}, {Components: 1, Covariance: "round"}, {Components: 2}, {Components: 2}}}
	results, failures, err := sweep.Fit(t.Context(), data.X, nil)
	require.NoError(t, err)
	assert.ErrorContains(t, failures[0], "number of components")
	assert.ErrorContains(t, failures[1], "round")
	assert.Equal(t, 2, results[3].Mixture.Len())

	sweep.Effort = 9
	_, _, err = sweep.Fit(t.Context(), data.X, nil)
	assert.ErrorContains(t, err, "effort")
}
