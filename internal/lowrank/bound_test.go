package lowrank

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/priors"
)

// randomRun returns overlapping rows of a random shape, with weights and perhaps gaps, and a
// fit of some plain iterations from a random partition. The engine keeps even those that lose.
func randomRun(t *testing.T, seed int, model fit.LowRankModel, weights priors.Weights) (*sample.Rows, *engine.Solution) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	n, d, k := 40+random.IntN(60), 4+random.IntN(20), 1+random.IntN(3)
	some, groups := &sample.Rows{D: d}, make([][]int, k)
	for i := range n {
		factor := random.NormFloat64() * 3
		for j := range d {
			value := 100 + float64(j+1)*(random.NormFloat64()+factor*math.Sin(float64(j*(1+i%2)))+float64(i%2))
			if seed%2 == 1 && i > 3 && random.IntN(8) == 0 {
				value = math.NaN()
			}
			some.X = append(some.X, value)
		}
		some.Weights, groups[i%k] = append(some.Weights, 0.5+random.Float64()), append(groups[i%k], i)
	}
	p := engine.Problem{Data: some.Data(), Components: k, Exact: true, Diagonal: true}
	p.Control = fit.Control{Tolerance: fit.NoTolerance, MaxIterations: 12, Without: fit.Acceleration}
	var err error
	p.Profile, err = profile.New(t.Context(), p.Data, true, 1)
	require.NoError(t, err)
	model.Rank, model.Centre, model.Least = random.IntN(4), p.Profile.Centre(), slices.Repeat([]float64{0.02}, d)
	summary, err := newStarter(p, some, partition{groups: groups}).summary(t.Context(), model, p.Data.Labelled(labelsOf(groups)))
	require.NoError(t, err)
	p.Rule = &rule{model, weights, 1}
	solution, err := engine.Refine(t.Context(), p, engine.State{Summary: summary}, 0)
	require.NoError(t, err)
	return some, solution
}

func TestNoIterationLowersTheObjective(t *testing.T) {
	for seed := range 96 {
		weights := []priors.Weights{nil, priors.SymmetricDirichlet{Concentration: 1}, priors.StickBreaking{Concentration: 1}}[seed/8%3]
		_, solution := randomRun(t, seed, fit.LowRankModel{Shared: seed/2%2 == 0, Student: seed/4%2 == 0}, weights)
		require.Len(t, solution.Trace, 12)
		for i, objective := range solution.Trace[1:] {
			require.GreaterOrEqual(t, objective, solution.Trace[i]-1e-8, "seed %d, iteration %d", seed, i+2)
		}
	}
}

// The bound is written out here term by term, with dense matrices, in the data's units.
func TestTheBoundIsTheNaiveOne(t *testing.T) {
	for seed := range 16 {
		some, solution := randomRun(t, seed, fit.LowRankModel{Shared: seed/2%2 == 0}, priors.SymmetricDirichlet{Concentration: 1})
		p := parametersOf(solution.Model)
		bound := -p.weights.KL
		for _, b := range p.blocks {
			bound -= naiveDivergence(b, p.noise)
		}
		for i, weight := range some.Weights {
			var scores []float64
			for _, b := range p.blocks {
				for member := range b.members {
					scores = append(scores, p.weights.ExpectedLog[len(scores)]+naiveScore(b, member, p.LowRankModel, some.Row(i)))
				}
			}
			bound += weight * floats.LogSumExp(scores)
		}
		assert.InDelta(t, bound, solution.Objective(), 1e-4, "seed %d", seed)
	}
}

// naiveScore returns log ∫ exp E[log p(x, z)] over the factors and the missing values. The
// exponent is -vᵀQ v/2 and a constant, for v = (z, the missing values, 1).
func naiveScore(b *block, member int, model fit.LowRankModel, row []float64) float64 {
	q := len(b.units) - b.members
	size := q + 1
	for _, x := range row {
		if math.IsNaN(x) {
			size++
		}
	}
	// Regressor l is v[at[l]], or is 0.
	at := map[int]int{member: size - 1}
	quadratic, constant, next := mat.NewSymDense(size, nil), -float64(q)*math.Log(2*math.Pi)/2, q
	for l := range q {
		at[b.members+l] = l
		quadratic.SetSym(l, l, 1)
	}
	for j, x := range row {
		residual := mat.NewVecDense(size, nil)
		if math.IsNaN(x) {
			residual.SetVec(next, 1)
			next++
		} else {
			residual.SetVec(size-1, x-model.Centre[j])
		}
		for l, a := range at {
			residual.SetVec(a, residual.AtVec(a)-b.units[l]*b.coefficients.Row(l)[j])
			for m, c := range at {
				if a <= c {
					quadratic.SetSym(a, c, quadratic.At(a, c)+b.doubt(l, m))
				}
			}
		}
		quadratic.SymRankOne(quadratic, b.precisions[j], residual)
		logPrecision := mathext.Digamma(b.shape) - math.Log(b.shape/b.precisions[j])
		constant += (logPrecision - math.Log(2*math.Pi) - b.precisions[j]*model.Least[j]) / 2
	}
	all, _ := mat.LogDet(quadratic)
	var free float64
	if size > 1 {
		free, _ = mat.LogDet(quadratic.SliceSym(0, size-1))
	}
	return constant + (float64(size-1)*math.Log(2*math.Pi)-free-math.Exp(all-free))/2
}

// naiveDivergence returns KL(q(B, τ) ‖ p(B, τ)), with a trace of variance where both have none.
func naiveDivergence(b *block, prior noisePrior) (sum float64) {
	p := len(b.units)
	covariance, precision := mat.NewDense(p, p, slices.Clone(b.shrinkage.Data)), mat.NewDense(p, p, nil)
	for l := range p {
		covariance.Set(l, l, covariance.At(l, l)+1e-9)
	}
	_ = precision.Inverse(covariance)
	for l := range p { // the posterior's precision is the prior's plus that of the data
		precision.Set(l, l, precision.At(l, l)-1)
	}
	var ratio mat.Dense
	ratio.Mul(precision, covariance)
	logDet, _ := mat.LogDet(&ratio)
	logGamma := func(x float64) float64 {
		value, _ := math.Lgamma(x)
		return value
	}
	for j, tau := range b.precisions {
		mean := mat.NewVecDense(p, b.coefficients.T().Row(j))
		sum += (mat.Trace(&ratio) + tau*mat.Inner(mean, precision, mean) - float64(p) - logDet) / 2
		a, rate, a0, rate0 := b.shape, b.shape/tau, prior.shape, prior.shape*prior.variances[j]
		sum += (a-a0)*mathext.Digamma(a) - logGamma(a) + logGamma(a0) + a0*math.Log(rate/rate0) + a*(rate0-rate)/rate
	}
	return sum
}
