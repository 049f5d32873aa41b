package gibbs

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// Simulation-based calibration (Talts et al. 2018): hyperparameters, a partition and rows are
// drawn from the model. Each true value then has a uniform rank among a correct sampler's draws.
func TestRanksOfTheTruthAreUniform(t *testing.T) {
	const n, d, tables, draws, thinning, bins = 10, 2, 300, 9, 5, 5
	names := []string{"K", "α", "β₀", "ν₀", "Ψ₀", "log density"}
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical} {
		form, tied, err := priors.FormOf(structure)
		require.NoError(t, err)
		scale, err := priors.NewWishart(form, d, 4, []float64{1})
		require.NoError(t, err)
		p := plan{hierarchy: &priors.Hierarchy{MeanPrecision: &priors.Gamma{Shape: 2, Rate: 6}, Dof: 3, Scale: scale}, concentration: &priors.Gamma{Shape: 2, Rate: 2}}
		random := rand.New(rand.NewPCG(3, 4))
		var histograms [6][bins]float64
		for range tables {
			alpha := p.concentration.Rand(random)
			prior, err := priors.NewNormalWishart(form, make([]float64, d), p.hierarchy.MeanPrecision.Rand(random),
				form.MinDof(d)+1+3*random.ExpFloat64(), linalg.Flatten(scale.Rand(random), form != priors.Full))
			require.NoError(t, err)
			x, labels := simulate(t, n, alpha, prior, tied, random)
			rows, err := newTable(x, d)
			require.NoError(t, err)
			w := &walk{chain: newChain(newModel(n, prior, priors.StickBreaking{Concentration: alpha}, tied, nil), rows, random.Uint64())}
			state := func() []float64 {
				return []float64{float64(len(w.clusters)), concentrationOf(w.weights), w.prior.MeanPrecision, w.prior.Precision.Dof(), w.prior.Precision.Scale()[0], w.logProb()}
			}
			require.NoError(t, load(w.chain, labels))
			truth := state()

			// The chain starts far from the truth, so that one that does not move fails.
			start, err := priors.NewNormalWishart(form, prior.Mean, 1, 5, []float64{5})
			require.NoError(t, err)
			w.setPrior(start)
			w.setWeights(priors.StickBreaking{Concentration: 1})
			require.NoError(t, load(w.chain, make([]int, n)))
			var below, equal [6]int
			for sweep := -2 * thinning; sweep < draws*thinning; sweep++ {
				require.NoError(t, w.step(t.Context(), p, 1))
				for q, value := range state() {
					switch {
					case sweep < 0 || sweep%thinning != thinning-1:
					case value < truth[q]:
						below[q]++
					case value == truth[q]:
						equal[q]++
					}
				}
			}
			for q := range histograms {
				histograms[q][(below[q]+random.IntN(equal[q]+1))*bins/(draws+1)]++
			}
		}
		for q, histogram := range histograms {
			var chiSquared float64
			for _, count := range histogram {
				chiSquared += (count - tables/bins) * (count - tables/bins) / (tables / bins)
			}
			// 24 tests, which together reject a correct sampler at 1%.
			assert.Greater(t, distuv.ChiSquared{K: bins - 1}.Survival(chiSquared), 0.01/24, "%s, %s: %v", structure, names[q], histogram)
		}
	}
}

// simulate draws rows by the Chinese restaurant.
func simulate(t *testing.T, n int, alpha float64, prior priors.NormalWishart, tied bool, random *rand.Rand) (x []float64, labels []int) {
	var clusters []*distmv.Normal
	var precision *mat.SymDense
	for i := range n {
		label := len(clusters)
		if seat := random.Float64() * (float64(i) + alpha); seat < float64(i) {
			label = labels[int(seat)]
		} else {
			if precision == nil || !tied {
				precision = prior.Precision.Rand(random)
			}
			noise, ok := distmv.NewNormalPrecision(prior.Mean, precision, random)
			require.True(t, ok)
			mean := noise.Rand(nil)
			for j := range mean {
				mean[j] /= math.Sqrt(prior.MeanPrecision)
			}
			cluster, _ := distmv.NewNormalPrecision(mean, precision, random)
			clusters = append(clusters, cluster)
		}
		x, labels = append(x, clusters[label].Rand(nil)...), append(labels, label)
	}
	return x, labels
}
