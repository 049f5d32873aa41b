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
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

// variation returns the VI as 2 H(a, b) - H(a) - H(b).
func variation[A, B int | int32](a []A, b []B) float64 {
	var first, second [8]float64
	var joint [64]float64
	for i := range a {
		first[a[i]], second[b[i]] = first[a[i]]+1.0/8, second[b[i]]+1.0/8
		joint[8*int(a[i])+int(b[i])] += 1.0 / 8
	}
	return (2*stat.Entropy(joint[:]) - stat.Entropy(first[:]) - stat.Entropy(second[:])) / math.Ln2
}

func TestTheBallIsCentredOnTheBestOfAllPartitions(t *testing.T) {
	for seed := range uint64(3) {
		r, err := Fit(t.Context(), mat.NewDense(8, 2, eight), nil, &Settings{Prior: eightPrior, Without: fit.Rounding, Sweeps: 50, Samples: 40, Seed: seed})
		require.NoError(t, err)
		least := math.Inf(1)
		for _, p := range partitions() {
			var expected float64
			for _, sample := range r.Samples {
				expected += variation(p[:], sample) / 40
			}
			least = min(least, expected)
		}
		ball, err := r.CredibleBall(t.Context(), 0.9)
		require.NoError(t, err)
		assert.InDelta(t, least, ball.Expected, 1e-12)

		var within, inside int
		for _, sample := range r.Samples {
			distance := variation(ball.Centre, sample)
			if distance < ball.Radius-1e-9 {
				inside++
			}
			if distance <= ball.Radius+1e-9 {
				within++
				assert.GreaterOrEqual(t, int(slices.Max(sample)), slices.Max(ball.Coarsest))
				assert.LessOrEqual(t, int(slices.Max(sample)), slices.Max(ball.Finest))
			}
		}
		assert.GreaterOrEqual(t, within, 36)
		assert.Less(t, inside, 36)
		assert.InDelta(t, ball.Radius, variation(ball.Centre, ball.Farthest), 1e-12)
	}
}

func TestEvidenceMatchesEnumeration(t *testing.T) {
	x, prior := mat.NewDense(8, 2, eight), eightPrior
	total := func(logs map[partition]float64) (sum float64) {
		for _, value := range logs {
			sum += math.Exp(value)
		}
		return math.Log(sum)
	}
	check := func(name string, fitted *vb.Result, exact float64) *Estimate {
		e, err := Evidence(t.Context(), fitted, x, nil, nil)
		require.NoError(t, err, name)
		assert.InDelta(t, exact, e.LogEvidence, 3*e.StdErr, name)
		assert.Less(t, e.StdErr, 0.05, name)
		assert.True(t, e.Reliable, name)
		return e
	}
	restaurant := func(alpha float64, k int) float64 {
		return float64(k)*math.Log(alpha) + special.LogGamma(alpha) - special.LogGamma(alpha+8)
	}
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical} {
		fitted, err := dpmm.Fit(t.Context(), x, nil, &dpmm.Settings{Covariance: structure, Prior: prior})
		require.NoError(t, err)
		check(structure.String(), fitted, total(logPosterior(t, eightModel(t, structure, fitted.Rounding), func(k int) float64 { return restaurant(0.7, k) })))
	}

	// All 3⁸ ways to label the rows, which have each partition once for each of its numberings.
	fitted, err := vb.Fit(t.Context(), x, nil, &vb.Settings{MaxComponents: 3, Prior: prior})
	require.NoError(t, err)
	logs, labelled := logPosterior(t, eightModel(t, mixture.Full, fitted.Rounding), func(int) float64 { return 0 }), []float64{}
	for code := range 6561 {
		var p partition
		var seen []int
		counts := make([]float64, 3)
		for i := range p {
			if counts[code%3]++; counts[code%3] == 1 {
				seen = append(seen, code%3)
			}
			p[i], code = int32(slices.Index(seen, code%3)), code/3
		}
		value := logs[p] + priors.Dirichlet{0.7, 0.7, 0.7}.LogEvidence(counts)
		for _, k := range seen {
			value -= special.LogGamma(counts[k])
		}
		labelled = append(labelled, value)
	}
	e := check("three components", fitted, floats.LogSumExp(labelled))
	assert.InDelta(t, math.Log([]float64{3, 6, 6}[fitted.Mixture.Len()-1]), e.Labellings, 1e-9)

	fitted, err = vb.Fit(t.Context(), x, nil, &vb.Settings{MaxComponents: 1, Prior: prior})
	require.NoError(t, err)
	check("one component", fitted, fitted.ELBO.Total)

	prior.Concentration = 0
	fitted, err = dpmm.Fit(t.Context(), x, nil, &dpmm.Settings{Prior: prior, ConcentrationPrior: &priors.Gamma{Shape: 1.5, Rate: 2}})
	require.NoError(t, err)
	var integrals [9]float64
	for k := range integrals {
		integrals[k] = quad.Fixed(func(a float64) float64 {
			return math.Exp(distuv.Gamma{Alpha: 1.5, Beta: 2}.LogProb(a) + restaurant(a, k))
		}, 0, 30, 400, nil, 0)
	}
	check("a prior on α", fitted, total(logPosterior(t, eightModel(t, mixture.Full, fitted.Rounding), func(k int) float64 { return math.Log(integrals[k]) })))

	_, err = Evidence(t.Context(), fitted, x.Slice(0, 7, 0, 2), nil, nil)
	assert.ErrorContains(t, err, "fitted to 8 rows")
}

// Where the clusters are far apart, one partition has all the probability, and the bound lacks only the labellings.
func TestTheGapOfAClearFitIsItsLabellings(t *testing.T) {
	x := blobs(60, nil)
	fitted, err := vb.Fit(t.Context(), x, nil, &vb.Settings{MaxComponents: 3, Prior: priors.Spec{Concentration: 1}})
	require.NoError(t, err)
	e, err := Evidence(t.Context(), fitted, x, nil, &EvidenceSettings{Particles: 20})
	require.NoError(t, err)
	assert.InDelta(t, math.Log(6), e.Labellings, 1e-9)
	assert.InDelta(t, e.ELBO+e.Labellings, e.LogEvidence, 3*e.StdErr)
	assert.Less(t, e.StdErr, 0.3)
}
