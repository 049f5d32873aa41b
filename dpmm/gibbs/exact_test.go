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
	return newModel(8, prior, priors.StickBreaking{Concentration: eightPrior.Concentration}, tied, rounding)
}

func eightChain(t *testing.T, m *model, labels []int, seed uint64) *chain {
	rows, err := newTable(eight, 2)
	require.NoError(t, err)
	c := newChain(m, rows, seed)
	require.NoError(t, load(c, labels))
	return c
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
				guides            [][]int32
			}{
				{"gibbs", 3, 0, nil},
				{"split-merge", 0, 12, [][]int32{nil}},
				{"guided", 0, 15, [][]int32{{0, 0, 0, 1, 1, 1, 1, 2}, {0, 1, 0, 1, 0, 1, 0, 1}, nil}},
			} {
				t.Run(structure.String()+suffix+"/"+steps.name, func(t *testing.T) {
					t.Parallel()
					c := eightChain(t, eightModel(t, structure, rounding), make([]int, 8), 1)
					var err error
					samples := make([][]int32, 12_000)
					for s := range samples {
						for n := 0; n < steps.proposals && err == nil; n++ {
							_, err = c.splitMerge(steps.guides[n%len(steps.guides)])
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

// Bridges alone move the chain here, so they are built between many partitions.
func TestCrossingsMatchTheExactPosterior(t *testing.T) {
	for structure, rounding := range map[mixture.Structure][]float64{mixture.Full: {0.15, 0.02}, mixture.Tied: nil} {
		t.Run(structure.String(), func(t *testing.T) {
			t.Parallel()
			w := &walk{chain: eightChain(t, eightModel(t, structure, rounding), make([]int, 8), 1)}
			previous, err := w.snapshot()
			require.NoError(t, err)
			for range 600 {
				require.NoError(t, w.sweep(t.Context()))
				s, err := w.snapshot()
				require.NoError(t, err)
				w.bridges, previous = append(w.bridges, bridgesBetween(previous, s)...), s
			}
			samples := make([][]int32, 12_000)
			for s := range samples {
				for n := 0; n < 120 && err == nil; n++ {
					_, err = w.cross(w.bridges[w.random.IntN(len(w.bridges))])
				}
				samples[s] = w.labels()
			}
			require.NoError(t, err)
			assertFrequencies(t, normalized(logPosterior(t, w.model, fixedAlpha)), samples)
		})
	}
}

func TestSplitsAndMergesOfNeighboursMatchTheExactPosterior(t *testing.T) {
	c := eightChain(t, eightModel(t, mixture.Full, []float64{0.15, 0.02}), make([]int, 8), 1)
	var err error
	samples := make([][]int32, 12_000)
	for s := range samples {
		for n := 0; n < 20 && err == nil; n++ {
			_, err = c.splitMergeNear(2)
		}
		samples[s] = c.labels()
	}
	require.NoError(t, err)
	assertFrequencies(t, normalized(logPosterior(t, c.model, fixedAlpha)), samples)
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
		Prior: prior, ConcentrationPrior: &priors.Gamma{Shape: 1.5, Rate: 2}, Without: fit.Rounding, Sweeps: 12_000, Samples: 15_000,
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
			c := eightChain(t, m, make([]int, 8), 2)
			for step := range 400 { // never rebuilt, so that a wrong update shows
				i := step % 8
				require.NoError(t, c.reassign(i))
				here, alpha := exact[partition(c.labels())], eightPrior.Concentration
				require.InDelta(t, here, c.logProb()-special.LogGamma(alpha)+special.LogGamma(alpha+8), 1e-9)

				own := c.of[i]
				if own.Count == 1 {
					continue
				}
				var scores []float64
				if m.tied {
					require.NoError(t, c.detach(i, false))
					c.scoreRow(i, nil)
					scores = slices.Clone(c.scores)
					require.NoError(t, c.move(i, own.index))
				} else {
					c.scoreRow(i, own)
					scores = slices.Clone(c.scores)
					scores[own.index] = own.stay.score(c.row(i), own.centre)
				}
				fresh := c.open()
				for k, score := range scores {
					c.of[i] = c.clusters[k]
					require.InDelta(t, exact[partition(c.labels())]-here, score-scores[own.index], 1e-8, "%s, rounding %v", structure, rounding)
				}
				c.close(fresh)
				c.of[i] = own
			}
		}
	}
}

// The probabilities of the partitions here come from the urns, a row at a time, and not from priors.Partition.
func TestFitMatchesTheExactPosteriorUnderOtherWeights(t *testing.T) {
	urn := func(p partition, open func(k int) float64, discount, mass float64) float64 {
		prob, sizes := 1.0, []float64{1}
		for i, label := range p[1:] {
			if int(label) == len(sizes) {
				prob, sizes = prob*open(len(sizes))/(mass+float64(i+1)), append(sizes, 1)
			} else {
				prob *= (sizes[label] - discount) / (mass + float64(i+1))
				sizes[label]++
			}
		}
		return prob
	}
	dirichlet := func(p partition, components int) float64 {
		return urn(p, func(k int) float64 { return 0.8 * float64(max(0, components-k)) }, -0.8, 0.8*float64(components))
	}
	for weights, prob := range map[priors.Exchangeable]func(partition) float64{
		priors.PitmanYor{Concentration: 0.5, Discount: 0.3}: func(p partition) float64 {
			return urn(p, func(k int) float64 { return 0.5 + 0.3*float64(k) }, 0.3, 0.5)
		},
		priors.SymmetricDirichlet{Concentration: 0.8, Components: 3}: func(p partition) float64 { return dirichlet(p, 3) },
		priors.FiniteMixture{Concentration: 0.8, MeanComponents: 4}: func(p partition) (sum float64) {
			for components := 1; components < 80; components++ {
				sum += 0.25 * math.Pow(0.75, float64(components-1)) * dirichlet(p, components)
			}
			return sum
		},
	} {
		exact := logPosterior(t, eightModel(t, mixture.Full, nil), func(int) float64 { return 0 })
		for p := range exact {
			for _, size := range sizes(p[:]) {
				exact[p] -= special.LogGamma(size)
			}
			exact[p] += math.Log(prob(p))
		}
		prior := eightPrior
		prior.Concentration = 0
		r, err := Fit(t.Context(), mat.NewDense(8, 2, eight), nil, &Settings{Prior: prior, Weights: weights, Without: fit.Rounding, Sweeps: 9000, Samples: 12_000})
		require.NoError(t, err)
		assertFrequencies(t, normalized(exact), r.Samples)
	}
}
