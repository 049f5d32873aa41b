package gibbs

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

var (
	eight      = []float64{-1.9, -1.1, -1.4, -1.5, -2.2, -0.6, 0.1, 0.3, 1.3, 0.8, 1.9, 1.6, 1.5, 1.1, 2.6, -1.7}
	eightPrior = priors.Spec{Concentration: 0.7, Mean: []float64{0.2, -0.1}, MeanPrecision: 0.2, Dof: 3, Scale: []float64{0.8}}
)

type partition [8]int32

// partitions returns all 4,140 partitions of 8 rows, numbered in order of first appearance.
func partitions() (all []partition) {
	var grow func(p partition, i int, k int32)
	grow = func(p partition, i int, k int32) {
		if i == len(p) {
			all = append(all, p)
			return
		}
		for p[i] = 0; p[i] <= k; p[i]++ {
			grow(p, i+1, max(k, p[i]+1))
		}
	}
	grow(partition{}, 0, 0)
	return all
}

// logPosterior returns the unnormalised log posterior of each partition of the eight rows,
// where logAlpha(K) is the log of the part of the prior that depends on α.
func logPosterior(t *testing.T, m *model, logAlpha func(k int) float64) map[partition]float64 {
	exact := map[partition]float64{}
	for _, p := range partitions() {
		groups := make([]rows.Moments, slices.Max(p[:])+1)
		for i, label := range p {
			row := rows.MomentsOf(eight[2*i:2*i+2], 1, false)
			if m.rounding != nil {
				linalg.AddDiagonal(row.Scatter, 1, m.rounding)
			}
			groups[label] = groups[label].Merge(row)
		}
		sum := logAlpha(len(groups))
		for _, group := range groups {
			evidence, err := m.prior.LogEvidence(group)
			require.NoError(t, err)
			if sum += special.LogGamma(group.Count); !m.tied {
				sum += evidence
			}
		}
		if m.tied {
			tied, err := m.prior.UpdateTied(groups)
			require.NoError(t, err)
			sum += tied.LogEvidence(m.prior)
		}
		exact[p] = sum
	}
	return exact
}

func normalized(logs map[partition]float64) map[partition]float64 {
	var total float64
	for _, v := range logs {
		total += math.Exp(v)
	}
	shares := map[partition]float64{}
	for p, v := range logs {
		shares[p] = math.Exp(v) / total
	}
	return shares
}

func eightModel(t *testing.T, structure mixture.Structure, rounding []float64) *model {
	form, tied, err := priors.FormOf(structure)
	require.NoError(t, err)
	prior, err := eightPrior.NormalWishart(form, 2)
	require.NoError(t, err)
	return newModel(8, prior, tied, rounding)
}

func fixedAlpha(k int) float64 { return float64(k) * math.Log(eightPrior.Concentration) }

// assertFrequencies compares the frequency of every partition, and of every K, with its probability.
func assertFrequencies(t *testing.T, exact map[partition]float64, samples [][]int32) {
	t.Helper()
	seen := map[partition]float64{}
	for _, labels := range samples {
		seen[partition(labels)] += 1 / float64(len(samples))
	}
	var distance, expected float64
	var byCount [9]float64
	for p, share := range exact {
		distance += math.Abs(seen[p]-share) / 2
		expected += min(share, math.Sqrt(share/float64(len(samples))/(2*math.Pi))) // of independent draws
		byCount[slices.Max(p[:])+1] += seen[p] - share
	}
	assert.Less(t, distance, 1.6*expected, "total variation")
	assert.Less(t, floats.Norm(byCount[:], math.Inf(1)), 0.015, "posterior over K")
}

func TestStepsMatchTheExactPosterior(t *testing.T) {
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical} {
		for suffix, rounding := range map[string][]float64{"": nil, "/rounded": {0.15, 0.02}} {
			exact := normalized(logPosterior(t, eightModel(t, structure, rounding), fixedAlpha))
			for _, steps := range []struct {
				name              string
				sweeps, proposals int
			}{{"gibbs", 3, 0}, {"split-merge", 0, 12}, {"both", 1, 2}} {
				t.Run(structure.String()+suffix+"/"+steps.name, func(t *testing.T) {
					t.Parallel()
					c, err := newChain(eightModel(t, structure, rounding), eight, make([]int, 8), eightPrior.Concentration, 1)
					require.NoError(t, err)
					samples := make([][]int32, 12_000)
					for s := range samples {
						for n := 0; n < steps.proposals && err == nil; n++ {
							_, err = c.splitMerge()
						}
						for n := 0; n < steps.sweeps && err == nil; n++ {
							err = c.sweep(t.Context())
						}
						samples[s] = c.labels()
					}
					require.NoError(t, err)
					assertFrequencies(t, exact, samples)
				})
			}
		}
	}
}

func TestFitMatchesTheExactPosteriorUnderAGammaPrior(t *testing.T) {
	gamma := distuv.Gamma{Alpha: 1.5, Beta: 2}
	integral := func(power int) float64 {
		return quad.Fixed(func(alpha float64) float64 {
			return math.Exp(gamma.LogProb(alpha) + float64(power)*math.Log(alpha) + special.LogGamma(alpha) - special.LogGamma(alpha+8))
		}, 0, 30, 400, nil, 0)
	}
	var integrals [10]float64
	for k := range integrals {
		integrals[k] = integral(k)
	}
	exact := normalized(logPosterior(t, eightModel(t, mixture.Full, nil), func(k int) float64 { return math.Log(integrals[k]) }))

	prior := eightPrior
	prior.Concentration = 0
	r, err := Fit(t.Context(), mat.NewDense(8, 2, eight), nil, &Settings{
		Prior: prior, ConcentrationPrior: &priors.Gamma{Shape: 1.5, Rate: 2}, Without: fit.Rounding, Sweeps: 45_000, Samples: 15_000,
	})
	require.NoError(t, err)
	assertFrequencies(t, exact, r.Samples)

	var alpha, together float64
	counts := make([]float64, 9)
	for p, share := range exact {
		k := slices.Max(p[:]) + 1
		alpha, counts[k] = alpha+share*integrals[k+1]/integrals[k], counts[k]+share
		if p[3] == p[4] {
			together += share
		}
	}
	assert.InEpsilon(t, alpha, r.Prior.Concentration, 0.02)
	assert.InDelta(t, together, r.Together(3, 4), 0.015)
	assert.InDeltaSlice(t, counts[:7], r.ClusterCounts[:7], 0.015)
}

// Frequencies show only large errors, so the conditional of each step is also checked to rounding error.
func TestScoresAreTheExactConditionals(t *testing.T) {
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical} {
		for _, rounding := range [][]float64{nil, {0.15, 0.02}} {
			m := eightModel(t, structure, rounding)
			exact := logPosterior(t, m, fixedAlpha)
			c, err := newChain(m, eight, make([]int, 8), eightPrior.Concentration, 2)
			require.NoError(t, err)
			for step := range 400 { // never rebuilt, so that a wrong update shows
				i := step % 8
				require.NoError(t, c.reassign(i, math.Log(c.alpha)))
				logProb, err := c.logProb()
				require.NoError(t, err)
				require.InDelta(t, exact[partition(c.labels())], logProb-special.LogGamma(c.alpha)+special.LogGamma(c.alpha+8), 1e-9)

				// The scores are left as running sums, of which the last step is a new cluster.
				own, last := c.of[i], len(c.scores)-1
				if own.Count == 1 {
					continue
				}
				ownShare := c.scores[own.index]
				if own.index > 0 {
					ownShare -= c.scores[own.index-1]
				}
				here := exact[partition(c.labels())]
				c.of[i] = c.open()
				alone := exact[partition(c.labels())]
				c.close(c.of[i])
				c.of[i] = own
				require.InDelta(t, alone-here, math.Log((c.scores[last]-c.scores[last-1])/ownShare), 1e-8, "%s, rounding %v", structure, rounding)
			}
		}
	}
}
