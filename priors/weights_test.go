package priors_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/priors"
)

// A sequence of assignments, and its counts.
var (
	labels = []int{0, 2, 0, 0, 3, 2, 0}
	counts = []float64{4, 0, 2, 1}
)

func TestDirichlet(t *testing.T) {
	prior := priors.Dirichlet{0.7, 2, 1.3, 0.4}
	q := prior.Update(counts)
	require.Equal(t, priors.Dirichlet{4.7, 2, 3.3, 1.4}, q)
	assert.InDelta(t, fittest.LogUrn(prior, labels), prior.LogEvidence(counts), 1e-12)

	random, draws, want := fittest.NewRand(1), fittest.Estimates{}, map[string]float64{"KL": q.KL(prior)}
	p0, p1 := distmv.NewDirichlet(prior, nil), distmv.NewDirichlet(q, random)
	for range 20_000 {
		weights, ours := p1.Rand(nil), q.Rand(random)
		draws.Add("KL", p1.LogProb(weights)-p0.LogProb(weights))
		draws.Add("mean", weights[2])
		draws.Add("log", math.Log(weights[3]))
		draws.Add("log of Rand", math.Log(ours[0]))
	}
	want["mean"], want["log"], want["log of Rand"] = q.Mean()[2], q.ExpectedLog()[3], q.ExpectedLog()[0]
	draws.Agree(t, want, 0.02)
}

func TestDirichletRandAtTinyConcentrations(t *testing.T) {
	random, draws := fittest.NewRand(2), fittest.Estimates{}
	for range 5000 {
		weights := priors.Dirichlet{1e-5, 3e-5}.Rand(random)
		require.InDelta(t, 1, floats.Sum(weights), 1e-9)
		draws.Add("first", weights[0])
	}
	draws.Agree(t, map[string]float64{"first": 0.25}, 0.01)
}

func TestUnusedComponentsOfADirichlet(t *testing.T) {
	const alpha = 0.3
	got, err := priors.SymmetricDirichlet{Concentration: alpha, Components: 7}.Posterior(counts)
	require.NoError(t, err)
	prior := slices.Repeat([]float64{alpha}, 7)
	posterior := floats.AddTo(make([]float64, 7), prior, slices.Concat(counts, make([]float64, 3)))
	assert.InDelta(t, distmv.KullbackLeibler{}.DistDirichlet(distmv.NewDirichlet(posterior, nil), distmv.NewDirichlet(prior, nil)), got.KL, 1e-8)
	assert.InDelta(t, 3*alpha/(7+7*alpha), got.Unused, 1e-15)
	// Given the labels, the variational posterior is exact.
	assert.InDelta(t, fittest.LogUrn(prior, labels), floats.Dot(counts, got.ExpectedLog)-got.KL, 1e-12)
}

func TestSticks(t *testing.T) {
	const alpha = 1.5
	prior := priors.NewSticks(4, alpha)
	q := prior.Update(counts)
	require.Equal(t, priors.Sticks{{5, 4.5}, {1, 4.5}, {3, 2.5}, {2, 1.5}}, q)
	assert.InDelta(t, fittest.LogSticks(alpha, labels), prior.LogEvidence(counts), 1e-12)

	random, draws := fittest.NewRand(3), fittest.Estimates{}
	for range 20_000 {
		left, last, kl := 1.0, 0.0, 0.0
		for _, stick := range q {
			beta := distuv.Beta{Alpha: stick[0], Beta: stick[1], Src: random}
			v := beta.Rand()
			last, left, kl = left*v, left*(1-v), kl+beta.LogProb(v)-distuv.Beta{Alpha: 1, Beta: alpha}.LogProb(v)
		}
		ours, remainder := q.Rand(random)
		require.InDelta(t, 1, floats.Sum(ours)+remainder, 1e-12)
		for name, v := range map[string]float64{"KL": kl, "last": last, "left": left, "log last": math.Log(last), "log left": math.Log(left), "Rand": ours[2]} {
			draws.Add(name, v)
		}
	}
	mean, left := q.Mean()
	logs, logLeft := q.ExpectedLog()
	draws.Agree(t, map[string]float64{"KL": q.KL(prior), "last": mean[3], "left": left, "log last": logs[3], "log left": logLeft, "Rand": mean[2]}, 0.02)

	got, err := priors.StickBreaking{Concentration: alpha}.Posterior(counts)
	require.NoError(t, err)
	assert.InDelta(t, fittest.LogSticks(alpha, labels), floats.Dot(counts, got.ExpectedLog)-got.KL, 1e-12)
	assert.InDelta(t, 1, floats.Sum(got.Mean)+got.Unused, 1e-15)
}

func TestInferredConcentration(t *testing.T) {
	for _, prior := range []priors.Gamma{{Shape: 1, Rate: 1}, {Shape: 2, Rate: 0.1}, {Shape: 0.5, Rate: 20}, {Shape: 3e4, Rate: 1e4}} {
		t.Run(fmt.Sprint(prior), func(t *testing.T) {
			got, err := priors.StickBreaking{ConcentrationPrior: &prior}.Posterior(counts)
			require.NoError(t, err)

			// The coordinate ascent of Blei and Jordan, with a factor for every stick.
			alpha := 1.0
			for range 5000 {
				rate := prior.Rate
				for k, count := range counts {
					rest := alpha + floats.Sum(counts[k+1:])
					rate -= mathext.Digamma(rest) - mathext.Digamma(1+count+rest)
				}
				alpha = (prior.Shape + 4) / rate
			}
			assert.InEpsilon(t, alpha, got.Concentration, 1e-8)

			// The bound lies below the evidence, with α integrated out on a grid in log α. It loses
			// about the log of how much narrower q(α), of shape + 4, is than the true posterior.
			var terms []float64
			for u := -20.0; u < 8; u += 0.002 {
				terms = append(terms, fittest.LogSticks(math.Exp(u), labels)+distuv.Gamma{Alpha: prior.Shape, Beta: prior.Rate}.LogProb(math.Exp(u))+u)
			}
			gap := floats.LogSumExp(terms) + math.Log(0.002) - (floats.Dot(counts, got.ExpectedLog) - got.KL)
			assert.Positive(t, gap)
			assert.Less(t, gap, math.Log1p(4/prior.Shape)/2)
		})
	}
}

func TestImproperWeights(t *testing.T) {
	for _, c := range []struct {
		prior priors.Weights
		want  string
	}{
		{priors.SymmetricDirichlet{}, "concentration is 0"},
		{priors.SymmetricDirichlet{Concentration: math.NaN()}, "concentration is NaN"},
		{priors.SymmetricDirichlet{Concentration: 1, Components: 2}, "4 counts"},
		{priors.StickBreaking{Concentration: math.Inf(1)}, "concentration is +Inf"},
		{priors.StickBreaking{ConcentrationPrior: &priors.Gamma{Rate: 1}}, "shape is 0"},
		{priors.StickBreaking{ConcentrationPrior: &priors.Gamma{Shape: 1, Rate: -1}}, "rate is -1"},
	} {
		_, err := c.prior.Posterior(counts)
		assert.ErrorContains(t, err, c.want)
	}
}
