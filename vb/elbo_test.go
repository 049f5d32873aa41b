package vb_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

// The Dirichlet process is this package with another prior on the weights, so both are tested here.
var methods = []string{method.VB, method.DPMM}

func mustFit(t *testing.T, x mat.Matrix, spec method.Spec) *vb.Result {
	t.Helper()
	result, err := spec.Fit(t.Context(), x, nil)
	require.NoError(t, err)
	return result.(*vb.Result)
}

// eachModel runs a check for both priors on the weights and all structures, with a random prior.
func eachModel(t *testing.T, d int, check func(t *testing.T, spec method.Spec, random *rand.Rand)) {
	for i, name := range methods {
		for j, structure := range fittest.Conjugate {
			t.Run(fmt.Sprint(name, "/", structure, "/", d), func(t *testing.T) {
				t.Parallel()
				random := fittest.NewRand(100*d + 10*i + j)
				check(t, method.Spec{Method: name, Covariance: structure, Prior: fittest.RandomPrior(random, structure, d)}, random)
			})
		}
	}
}

// logLabels returns the log prior probability of the labels.
func logLabels(spec method.Spec, labels []int) float64 {
	if spec.Method == method.DPMM {
		return fittest.LogSticks(spec.Prior.Concentration, labels)
	}
	return fittest.LogUrn(slices.Repeat([]float64{spec.Prior.Concentration}, spec.Components), labels)
}

func TestAgreesWithScikitLearn(t *testing.T) {
	var cases []struct {
		Method                                            string
		MSteps                                            int
		Prior                                             priors.Spec
		Weights, Means, Covariances, MeanPrecisions, Dofs []float64
	}
	require.NoError(t, json.Unmarshal(fittest.Must(os.ReadFile("testdata/posterior.json")), &cases))
	require.Len(t, cases, 6)
	iris := fittest.Bundled("iris")
	for i := 0; i < 150; i += 7 {
		iris.Labels[i] = 3
	}
	for _, c := range cases {
		got := mustFit(t, iris.X, method.Spec{Method: c.Method, Prior: c.Prior, Control: fittest.Steps(c.MSteps, fit.Start{Labels: iris.Labels})})
		weights, means, covariances := got.Mixture.Parameters()
		var meanPrecisions, dofs []float64
		for _, q := range got.Posterior.Components {
			meanPrecisions, dofs = append(meanPrecisions, q.MeanPrecision), append(dofs, q.Precision.Dof())
		}
		assert.InDeltaSlice(t, slices.Concat(c.Weights, c.Means, c.Covariances, c.MeanPrecisions, c.Dofs),
			slices.Concat(weights, slices.Concat(means...), slices.Concat(covariances...), meanPrecisions, dofs), 1e-9, "%s, %d", c.Method, c.MSteps)
	}
}

func TestEvidenceOfIris(t *testing.T) {
	const evidence = -415.8433319468 // of one Gaussian, under the textbook's default prior
	for name, want := range map[string]float64{method.VB: evidence, method.DPMM: evidence - math.Log(151)} {
		got := mustFit(t, fittest.Bundled("iris").X, method.Spec{Method: name, Components: 1, Control: fit.Control{Without: fit.Textbook}})
		assert.InDelta(t, want, got.ELBO.Total, 1e-9)
	}
}

// With one component, or clusters too far apart to doubt, the factorised posterior is exact.
func TestELBOIsTheEvidenceWhenTheLabelsAreCertain(t *testing.T) {
	for _, d := range []int{1, 2, 7} {
		eachModel(t, d, func(t *testing.T, spec method.Spec, random *rand.Rand) {
			spec.Prior.MeanPrecision /= 1e5
			for _, sizes := range [][]int{{1}, {40}, {30, 50, 40}} {
				sample := fittest.Blobs(random.Int(), d, 300, sizes...)
				spec.Components, spec.Control = len(sizes), fittest.Steps(2, fit.Start{Labels: sample.Labels})
				want := fittest.LogEvidence(spec.Covariance, spec.Prior, fittest.Groups(sample.X, sample.Labels, len(sizes))...) + logLabels(spec, sample.Labels)
				got := mustFit(t, sample.X, spec)
				assert.InDeltaSlice(t, []float64{want, want}, []float64{got.ELBO.Total, got.Trace[1]}, 1e-9, sizes)
			}
		})
	}
}

func TestELBOIsBelowTheEvidenceOfAllAssignments(t *testing.T) {
	eachModel(t, 2, func(t *testing.T, spec method.Spec, random *rand.Rand) {
		for _, shape := range [][2]int{{10, 2}, {6, 3}} {
			n, k := shape[0], shape[1]
			x := fittest.Blobs(random.Int(), 2, 6, n/2, n/2).X
			spec.Components = k
			var joints []float64
			for code := range int(math.Pow(float64(k), float64(n))) {
				labels := make([]int, n)
				for i := range labels {
					labels[i], code = code%k, code/k
				}
				joints = append(joints, fittest.LogEvidence(spec.Covariance, spec.Prior, fittest.Groups(x, labels, k)...)+logLabels(spec, labels))
			}
			best := math.Inf(-1)
			for seed := range uint64(4) {
				for _, without := range []fit.Feature{fit.Textbook, fit.Rounding | fit.LearnedPrior} {
					spec.Control = fit.Control{Seed: seed, Without: without}
					best = max(best, mustFit(t, x, spec).ELBO.Total)
				}
			}
			assert.Less(t, best, floats.LogSumExp(joints))
			assert.Greater(t, best, floats.Max(joints)-0.5, "q(z) may sit on the best assignment")
		}
	})
}

// Under a diagonal precision the columns are independent, so the evidence skips the gaps.
func TestELBOWithMissingValuesIsJustBelowTheEvidence(t *testing.T) {
	random := fittest.NewRand(1)
	x, prior := fittest.WithGaps(random, fittest.Blobs(1, 3, 5, 200).X, 0.2), fittest.RandomPrior(random, mixture.Diagonal, 3)
	var evidence float64
	for j := range 3 {
		column := slices.Collect(slices.Chunk(slices.DeleteFunc(mat.Col(nil, j, x), math.IsNaN), 1))
		evidence += fittest.LogEvidence(mixture.Diagonal, priors.Spec{Mean: prior.Mean[j : j+1], Scale: prior.Scale[4*j : 4*j+1]}.Or(prior), column)
	}
	got := mustFit(t, x, method.Spec{Components: 1, Covariance: mixture.Diagonal, Prior: prior, Control: fittest.Steps(30, fit.Start{})})
	// Each of the 6 parameters is taken to be known from all rows, but is so from only 80%.
	assert.InDelta(t, evidence+3*math.Log(0.8), got.ELBO.Total, 0.2)
}

// drawWeights returns log π drawn from q, and log p(π) - log q(π).
func drawWeights(spec method.Spec, q *vb.Posterior, random *rand.Rand) (logs []float64, logRatio float64) {
	alpha, k := q.Weights.Concentration, len(q.Counts)
	if spec.Method == method.VB {
		prior := slices.Repeat([]float64{alpha}, k)
		posterior := distmv.NewDirichlet(floats.AddTo(make([]float64, k), prior, q.Counts), random)
		weights := posterior.Rand(nil)
		for _, weight := range weights {
			logs = append(logs, math.Log(weight))
		}
		return logs, distmv.NewDirichlet(prior, nil).LogProb(weights) - posterior.LogProb(weights)
	}
	prior, left := distuv.Beta{Alpha: 1, Beta: alpha}, 0.0
	if g := spec.ConcentrationPrior; g != nil {
		posterior := distuv.Gamma{Alpha: g.Shape + float64(k), Beta: (g.Shape + float64(k)) / alpha, Src: random}
		prior.Beta = posterior.Rand()
		logRatio = distuv.Gamma{Alpha: g.Shape, Beta: g.Rate}.LogProb(prior.Beta) - posterior.LogProb(prior.Beta)
	}
	for c, count := range q.Counts {
		stick := distuv.Beta{Alpha: 1 + count, Beta: alpha + floats.Sum(q.Counts[c+1:]), Src: random}
		v := stick.Rand()
		logs, left, logRatio = append(logs, left+math.Log(v)), left+math.Log(1-v), logRatio+prior.LogProb(v)-stick.LogProb(v)
	}
	return logs, logRatio
}

// estimateTerms adds one Monte Carlo estimate of each term, from draws of the parameters.
func estimateTerms(estimates fittest.Estimates, spec method.Spec, q *vb.Posterior, rows [][]float64, random *rand.Rand) {
	const draws = 250
	k, d := len(q.Components), len(rows[0])
	terms, logWeights, logDensities := map[string]float64{}, make([]float64, k), mat.NewDense(len(rows), k, nil)
	before := fittest.NewPrecision(q.Prior.Precision, d, nil)
	var precision *mat.SymDense
	for range draws {
		logs, logRatio := drawWeights(spec, q, random)
		floats.AddScaled(logWeights, 1.0/draws, logs)
		terms["weights"] += logRatio / draws
		for c, component := range q.Components {
			if c == 0 || spec.Covariance != mixture.Tied {
				after := fittest.NewPrecision(component.Precision, d, random)
				precision = after.Rand()
				terms["precisions"] += (before.LogProb(precision) - after.LogProb(precision)) / draws
			}
			means := fittest.Normal(component.Mean, component.MeanPrecision, precision, random)
			mean := means.Rand(nil)
			terms["means"] += (fittest.Normal(spec.Prior.Mean, spec.Prior.MeanPrecision, precision, nil).LogProb(mean) - means.LogProb(mean)) / draws
			gaussian := fittest.Normal(mean, 1, precision, nil)
			for i, row := range rows {
				logDensities.RawRowView(i)[c] += gaussian.LogProb(row) / draws
			}
		}
	}
	for i := range rows {
		scores := floats.AddTo(make([]float64, k), logDensities.RawRowView(i), logWeights)
		for c, score := range scores {
			logR := score - floats.LogSumExp(scores)
			terms["likelihood"] += math.Exp(logR) * logDensities.At(i, c)
			terms["assignments"] += math.Exp(logR) * logWeights[c]
			terms["entropy"] -= math.Exp(logR) * logR
		}
	}
	var total float64
	for name, term := range terms {
		estimates.Add(name, term)
		total += term
	}
	estimates.Add("total", total)
}

func TestELBOAgreesWithMonteCarloTermByTerm(t *testing.T) {
	eachModel(t, 2, func(t *testing.T, spec method.Spec, random *rand.Rand) {
		sample := fittest.Blobs(random.Int(), 2, 3, 7, 5, 4)
		if spec.Method == method.DPMM && spec.Covariance.AxisAligned() {
			spec.Prior.Concentration, spec.ConcentrationPrior = 0, &priors.Gamma{Shape: 3, Rate: 1.5}
		}
		spec.Control = fittest.Steps(2, fit.Start{Labels: sample.Labels}) // short of the optimum, where errors could cancel
		got, estimates := mustFit(t, sample.X, spec), fittest.Estimates{}
		for range 16 {
			estimateTerms(estimates, spec, got.Posterior, fittest.Rows(sample.X), random)
		}
		e := got.ELBO
		estimates.Agree(t, map[string]float64{
			"total": e.Total, "likelihood": e.Likelihood, "assignments": e.Assignments, "entropy": e.Entropy,
			"weights": e.Weights, "means": e.Means, "precisions": e.Precisions,
		}, 0.08)
	})
}

// With certain labels, the predictive density of a row is a ratio of evidences.
func TestPredictiveIsTheRatioOfEvidences(t *testing.T) {
	eachModel(t, 3, func(t *testing.T, spec method.Spec, random *rand.Rand) {
		sample := fittest.Blobs(random.Int(), 3, 300, 40, 25)
		spec.Prior.MeanPrecision /= 1e5
		spec.Components, spec.Control = 5, fit.Control{Without: fit.Rounding | fit.LearnedPrior, Start: fit.Start{Labels: sample.Labels}}
		got := mustFit(t, sample.X, spec)
		require.Equal(t, 2, got.Mixture.Len())
		joint := func(x mat.Matrix, labels []int) float64 {
			return fittest.LogEvidence(spec.Covariance, spec.Prior, fittest.Groups(x, labels, slices.Max(labels)+1)...) + logLabels(spec, labels)
		}
		for _, row := range [][]float64{sample.X.RawRowView(0), {500, -500, 0}} {
			var joints []float64
			for label := range map[string]int{method.VB: 5, method.DPMM: 70}[spec.Method] {
				joints = append(joints, joint(fittest.Stack(append(fittest.Rows(sample.X), row)), append(slices.Clone(sample.Labels), label)))
			}
			assert.InDelta(t, floats.LogSumExp(joints)-joint(sample.X, sample.Labels), got.Predictive.LogProb(row), 1e-8)
		}
	})
}

func TestPredictiveIntegratesToOne(t *testing.T) {
	// x = 3 sinh(u) reaches far into the tails.
	overLine := func(f func(x float64) float64) float64 {
		return quad.Fixed(func(u float64) float64 { return f(3*math.Sinh(u)) * 3 * math.Cosh(u) }, -9, 9, 300, nil, 0)
	}
	eachModel(t, 2, func(t *testing.T, spec method.Spec, random *rand.Rand) {
		sample := fittest.Blobs(random.Int(), 2, 4, 8, 6)
		spec.Components, spec.Prior.Dof = 6, spec.Prior.Dof+1
		spec.Control = fit.Control{MaxIterations: 2, Start: fit.Start{Labels: sample.Labels}}
		got := mustFit(t, sample.X, spec)
		assert.Greater(t, got.Posterior.Weights.Unused, 0.01)
		assert.InDelta(t, 1, overLine(func(x float64) float64 {
			return overLine(func(y float64) float64 { return got.Predictive.Prob([]float64{x, y}) })
		}), 1e-5)
	})
}
