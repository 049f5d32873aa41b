package experiments

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The cells of two equal methods are drawn at random, as different seeds would make them: a
// bounded and skewed mean, a share and a heavy-tailed median, on two data sets in two experiments.
func TestEqualMethodsRarelyGiveAFinding(t *testing.T) {
	const reports = 1000
	e := Experiment{
		Metrics: Metrics("ari", "true_k", "held_out_loss"), Seeds: 15,
		Data:    []Data{{Params: Params{"generator": "gaussians"}, Grid: Grid{"rows": {10, 20}}}},
		Methods: []Method{{Name: "A", Focus: true}, {Name: "B"}},
	}
	p, err := newPlan([]Study{{Experiments: []Experiment{e, e}}})
	require.NoError(t, err)
	require.NoError(t, p.open(t.Context()))
	random := rand.New(rand.NewPCG(1, 1))
	shareWithAFinding := func(advantage float64, reports int) (share float64) {
		for range reports {
			for _, d := range p.designs {
				d.comparisons = nil
				for i := range d.cells {
					ari := 1 - 0.1*random.ExpFloat64() - advantage*float64(i%2)
					d.cells[i].Values = numbers{ari, float64(random.IntN(2)), 1 / random.Float64()}
				}
			}
			compareAll(p.designs)
			all := slices.Concat(p.designs[0].comparisons, p.designs[1].comparisons)
			share += indicator(slices.ContainsFunc(all, func(c *comparison) bool { return c.outcome() != 0 })) / float64(reports)
		}
		return share
	}
	share := shareWithAFinding(0, reports)
	t.Logf("%.1f%% of %d reports have a false finding", 100*share, reports)
	assert.LessOrEqual(t, share, 0.05)
	assert.Greater(t, shareWithAFinding(0.15, 100), 0.9, "a true difference is found")
}
