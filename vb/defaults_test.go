package vb_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

func TestHardCases(t *testing.T) {
	fittest.HardCases(t, func(t *testing.T, c synthetic.Case) (fit.Result, error) { return vb.Fit(t.Context(), c.X, nil, nil) })
}

func TestRandomMixturesHaveTheirTrueNumber(t *testing.T) {
	const trials = 34
	var wrong []string
	for seed := range trials {
		random := fittest.NewRand(seed)
		d, k := 1+random.IntN(20), 1+random.IntN(20)
		for d*d*k > 1000 { // the large ones are for the benchmarks
			d, k = 1+random.IntN(20), 1+random.IntN(20)
		}
		sizes, ratio := make([]int, k), fittest.Choose(random, 1.0, 3, 10)
		for i := range sizes {
			sizes[i] = int(float64(max(60, 15*d)) * (1 + (ratio-1)*random.Float64()*random.Float64()))
		}
		spec := method.Spec{Method: methods[seed%2]}
		if seed%4 >= 2 {
			spec.Start.Components, spec.Restarts = 1, 1
		}
		if found := mustFit(t, fittest.Blobs(seed, d, 5, sizes...).X, spec).Mixture.Len(); found != k {
			wrong = append(wrong, fmt.Sprintf("seed %d: %d for %d in %d columns", seed, found, k, d))
		}
	}
	assert.LessOrEqual(t, float64(len(wrong)), 0.03*trials, wrong)
}

func TestARareFlagDoesNotSplitLargeClusters(t *testing.T) {
	sample, random := fittest.Blobs(1, 3, 8, 5000, 5000, 5000), fittest.NewRand(1)
	rows := fittest.Rows(sample.X)
	for i := range rows {
		rows[i] = append(rows[i], float64(random.IntN(10)/9))
	}
	sample.X = fittest.Stack(rows)
	for _, name := range methods {
		got := mustFit(t, sample.X, method.Spec{Method: name})
		assert.Equal(t, 3, got.Mixture.Len())
		fittest.Recovers(t, got, sample)
	}
}

func TestAHeavyTailBesideItsMultiple(t *testing.T) {
	for seed := range 4 {
		fittest.NeverFalls(t, mustFit(t, fittest.Amounts(seed, 5), method.Spec{}).Trace)
	}
	fittest.NeverFalls(t, mustFit(t, fittest.Amounts(5, 7), method.Spec{}).Trace)
}

func TestAGivenPriorIsNeverAltered(t *testing.T) {
	eachModel(t, 2, func(t *testing.T, spec method.Spec, random *rand.Rand) {
		x, whole := fittest.Blobs(random.Int(), 2, 6, 40, 30).X, spec.Prior
		for _, given := range []priors.Spec{
			whole, {Concentration: whole.Concentration}, {Mean: whole.Mean}, {MeanPrecision: whole.MeanPrecision}, {Dof: whole.Dof}, {Scale: whole.Scale},
		} {
			spec.Prior = given
			spec.Prior.Mean, spec.Prior.Scale = slices.Clone(given.Mean), slices.Clone(given.Scale)
			used := mustFit(t, x, spec).Prior
			used.Scale = fittest.Flat(fittest.Sym(used.Scale, 2))
			assert.Equal(t, given.Or(used), used)
			assert.Equal(t, given, spec.Prior)
		}
	})
}

// A learned prior and the rounding term change what is bounded, but not how the terms add up.
func TestTheTermsAndTheTraceAddUpAtDefaults(t *testing.T) {
	for _, structure := range fittest.Conjugate {
		got := mustFit(t, fittest.Bundled("faithful").X, method.Spec{Covariance: structure})
		e := got.ELBO
		assert.InDelta(t, e.Total, floats.Sum([]float64{e.Likelihood, e.Assignments, e.Entropy, e.Weights, e.Means, e.Precisions}), 1e-8)
		assert.InDelta(t, e.Total+e.LogHyperprior, got.Trace[len(got.Trace)-1], 1e-8)
		assert.Positive(t, e.Entropy)
		assert.InEpsilon(t, 1.0/12, got.Rounding[1], 1e-12, "waiting times are whole minutes")
	}
}

func TestMovesAreRecorded(t *testing.T) {
	sample := fittest.Blobs(2, 2, 8, 100, 100, 100, 100)
	for start, kinds := range map[int][]fit.MoveKind{1: {fit.Split, fit.Birth}, 15: {fit.Merge, fit.Delete}} {
		got := mustFit(t, sample.X, method.Spec{Control: fit.Control{Restarts: 1, Start: fit.Start{Components: start}}})
		fittest.Recovers(t, got, sample)
		require.NotEmpty(t, got.Moves)
		assert.Contains(t, kinds, got.Moves[0].Kind)
		assert.Equal(t, 4, got.Moves[len(got.Moves)-1].Components)
		for _, move := range got.Moves {
			assert.Greater(t, got.Trace[move.Iteration], got.Trace[move.Iteration-1])
		}
	}
}

func TestTheNumberOfComponentsGrowsPastAHundred(t *testing.T) {
	sample := fittest.Blobs(3, 2, 10, slices.Repeat([]int{40}, 110)...)
	assert.Equal(t, 110, mustFit(t, sample.X, method.Spec{}).Mixture.Len())
}

func TestAHandfulOfRowsDoNotEachGetAComponent(t *testing.T) {
	for _, shape := range [][2]int{{3, 2}, {3, 5}} {
		for seed := range 3 {
			got := mustFit(t, fittest.Blobs(seed, shape[1], 1, shape[0]).X, method.Spec{})
			assert.LessOrEqual(t, got.Mixture.Len(), shape[0]/2, "%v", shape)
			assert.Equal(t, fit.Converged, got.Status)
		}
	}
}

// With more columns than rows to a cluster, the assignments settle at once and the prior creeps.
func TestLearningThePriorIsAccelerated(t *testing.T) {
	x := fittest.Blobs(1, 30, 36, 8, 8, 8).X
	fast, plain := mustFit(t, x, method.Spec{}), mustFit(t, x, method.Spec{Control: fit.Control{Without: fit.Acceleration, Tolerance: 1e-10}})
	fittest.NeverFalls(t, fast.Trace)
	assert.InDelta(t, plain.Trace[len(plain.Trace)-1], fast.Trace[len(fast.Trace)-1], 1e-4)
	assert.Less(t, 3*len(fast.Trace), len(plain.Trace))
}
