package gmmtest_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/family/gaussian"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/gmmtest"
	"github.com/gmm/gmm/infer"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/vb"
)

func TestOurPriors(t *testing.T) {
	gmmtest.Weights(t, priors.SymmetricDirichlet{Concentration: 0.3}, nil)
	gmmtest.Weights(t, priors.SymmetricDirichlet{Concentration: 2, Components: 3}, nil)
	gmmtest.Weights(t, priors.StickBreaking{Concentration: 0.1}, nil)
	gmmtest.Weights(t, priors.PitmanYor{Concentration: 1, Discount: 0.4}, nil)
	gmmtest.Weights(t, priors.StickBreaking{ConcentrationPrior: &priors.Gamma{Shape: 2, Rate: 3}}, &gmmtest.Settings{Hierarchical: true})
	gmmtest.Weights(t, priors.FiniteMixture{Concentration: 1, MeanComponents: 10}, &gmmtest.Settings{Hierarchical: true})
}

func gaussians(components, columns int, random *rand.Rand) family.Components {
	moments := make([]rows.Moments, components)
	for k := range moments {
		for range 3 * columns {
			row := make([]float64, columns)
			for j := range row {
				row[j] = 3*float64(k) + random.NormFloat64()
			}
			moments[k] = moments[k].Merge(rows.MomentsOf(row, 1, false))
		}
	}
	return gaussian.Estimate(moments)
}

func em(moments []rows.Moments, _ *infer.Model) (*infer.Model, error) {
	return &infer.Model{Weights: infer.Counts(moments), Components: gaussian.Estimate(moments)}, nil
}

var levels = categorical.Levels{3, 3}

func latentClasses(moments []rows.Moments, _ *infer.Model) (*infer.Model, error) {
	weights, err := priors.SymmetricDirichlet{Concentration: 1}.Posterior(infer.Counts(moments))
	tables, kl := categorical.NewPosterior(levels, categorical.Prior{{1, 1, 1}, {0.5, 1, 2}}, moments).Tables()
	return &infer.Model{Weights: weights.Mean, LogWeights: weights.ExpectedLog, Components: tables, Penalty: weights.KL + kl}, err
}

func categories() *gmmtest.Settings {
	return &gmmtest.Settings{Columns: 2, Gaps: true, Diagonal: true, Statistics: levels, Variational: true, Row: func(dst []float64, k int, random *rand.Rand) {
		for j := range dst {
			dst[j] = float64((k + random.IntN(2)*random.IntN(3)) % 3)
		}
	}}
}

func TestOurFamilies(t *testing.T) {
	gmmtest.Family(t, gaussians, &gmmtest.Settings{Gaps: true})
	gmmtest.Rule(t, infer.RuleFunc(em), &gmmtest.Settings{Problems: 4})
	gmmtest.Rule(t, infer.RuleFunc(latentClasses), categories())
}

func TestOurEstimators(t *testing.T) {
	for _, kind := range []fit.Family{"gaussian", "t"} {
		settings := &gmmtest.Settings{Problems: 3}
		gmmtest.Estimator(t, func(ctx context.Context, x mat.Matrix, weights []float64, control fit.Control) (fit.Result, error) {
			return mle.Fit(ctx, x, weights, &mle.Settings{Family: kind, Control: control})
		}, settings)
		gmmtest.Estimator(t, func(ctx context.Context, x mat.Matrix, weights []float64, control fit.Control) (fit.Result, error) {
			return dpmm.Fit(ctx, x, weights, &dpmm.Settings{Family: kind, Weights: priors.FiniteMixture{MeanComponents: 5}, Control: control})
		}, settings)
	}
}

// spoiled is a Dirichlet prior whose posterior is then changed.
type spoiled func(q *priors.WeightPosterior, counts []float64)

func (spoiled) Ordered() bool { return false }

func (spoil spoiled) Posterior(counts []float64) (priors.WeightPosterior, error) {
	q, err := priors.SymmetricDirichlet{Concentration: 1}.Posterior(counts)
	spoil(&q, counts)
	return q, err
}

func assertCaught(t *testing.T, want string, failure *gmmtest.Failure) {
	t.Helper()
	if assert.NotNil(t, failure, want) {
		assert.Contains(t, failure.String(), want)
	}
}

func TestBugsInAPriorAreCaught(t *testing.T) {
	for want, prior := range map[string]spoiled{
		"the KL is NaN":       func(q *priors.WeightPosterior, _ []float64) { q.KL = math.NaN() },
		"zero at the prior":   func(q *priors.WeightPosterior, _ []float64) { q.KL++ },
		"never falls":         func(q *priors.WeightPosterior, _ []float64) { q.KL *= 1.1 },
		"sum of Mean":         func(q *priors.WeightPosterior, _ []float64) { q.Unused = 0.1 },
		"above log E[π]":      func(q *priors.WeightPosterior, _ []float64) { floats.Scale(0.5, q.ExpectedLog) },
		"counts after":        func(_ *priors.WeightPosterior, counts []float64) { counts[0]++ },
		"panic: runtime erro": func(_ *priors.WeightPosterior, counts []float64) { _ = counts[1] },
	} {
		assertCaught(t, want, gmmtest.Weights(silent{}, prior, nil))
	}
	assertCaught(t, "every problem was refused", gmmtest.Weights(silent{}, priors.SymmetricDirichlet{}, nil))
}

func TestAFitRefusesABrokenPrior(t *testing.T) {
	x := mat.NewDense(6, 1, []float64{1, 2, 3, 11, 12, 14})
	_, err := vb.Fit(t.Context(), x, nil, &vb.Settings{Weights: wrongSign{priors.SymmetricDirichlet{Concentration: 1}}})
	assert.ErrorContains(t, err, "must be finite and not negative")
	_, err = vb.Fit(t.Context(), x, nil, &vb.Settings{Weights: spoiled(func(q *priors.WeightPosterior, _ []float64) { q.ExpectedLog[0] = math.NaN() })})
	assert.ErrorContains(t, err, "the prior on the weights")
}

// altered are components whose Score is replaced.
type altered struct {
	family.Components
	score func(c family.Components, t *family.Tile)
}

func (a altered) Score(t *family.Tile) { a.score(a.Components, t) }

// unweighted counts levels without regard to the size of a weight.
type unweighted struct{ categorical.Levels }

func (u unweighted) Add(sums []float64, k int, t *family.Tile) {
	u.Levels.Add(sums, k, t)
	sums[0] += math.Sqrt(floats.Sum(t.Line(k)))
}

func TestBugsInAFamilyAreCaught(t *testing.T) {
	for want, score := range map[string]func(family.Components, *family.Tile){
		"lines that held 7": func(c family.Components, t *family.Tile) { clear(t.Lines); c.Score(t) },
		"rows were changed": func(c family.Components, t *family.Tile) { c.Score(t); t.X[0]++ },
		"the score NaN":     func(_ family.Components, t *family.Tile) { t.Lines[0] = math.NaN() },
		"alone":             func(c family.Components, t *family.Tile) { c.Score(t); floats.AddConst(t.X[0], t.Lines) },
		"higher, on average": func(c family.Components, t *family.Tile) {
			c.Score(t)
			floats.AddConst(100, t.Line(0))
		},
	} {
		assertCaught(t, want, gmmtest.Family(silent{}, func(components, columns int, random *rand.Rand) family.Components {
			return altered{gaussians(components, columns, random), score}
		}, nil))
	}
	settings := categories()
	settings.Statistics = unweighted{levels}
	assertCaught(t, "statistics merge", gmmtest.Family(silent{}, gaussians, settings))
}

func TestBugsInARuleAreCaught(t *testing.T) {
	changed := func(rule infer.RuleFunc, change func(*infer.Model)) infer.RuleFunc {
		return func(moments []rows.Moments, previous *infer.Model) (*infer.Model, error) {
			model, err := rule(moments, previous)
			change(model)
			return model, err
		}
	}
	assertCaught(t, "penalty is NaN", gmmtest.Rule(silent{}, changed(em, func(m *infer.Model) { m.Penalty = math.NaN() }), nil))
	assertCaught(t, "not negative", gmmtest.Rule(silent{}, changed(latentClasses, func(m *infer.Model) { m.Penalty *= -1 }), categories()))
	assertCaught(t, "zero at the prior", gmmtest.Rule(silent{}, changed(latentClasses, func(m *infer.Model) { m.Penalty++ }), categories()))
	assertCaught(t, "no such luck", gmmtest.Rule(silent{}, infer.RuleFunc(func([]rows.Moments, *infer.Model) (*infer.Model, error) {
		return nil, errors.New("no such luck")
	}), nil))

	failure := gmmtest.Rule(silent{}, changed(em, func(m *infer.Model) { floats.Mul(m.Weights, m.Weights) }), nil)
	require.NotNil(t, failure)
	assert.Equal(t, "the objective never falls", failure.Property)
	assert.Less(t, failure.Rows, 60, "smaller than any problem begins")
	assert.Equal(t, failure, gmmtest.Rule(silent{}, changed(em, func(m *infer.Model) { floats.Mul(m.Weights, m.Weights) }), &gmmtest.Settings{Seed: failure.Seed, Problems: 1}))
}

func TestBugsInAnEstimatorAreCaught(t *testing.T) {
	var calls atomic.Int64
	for want, change := range map[string]func(weights []float64, s *mle.Settings) []float64{
		"weights equal copies": func([]float64, *mle.Settings) []float64 { return nil },
		"threads change nothing": func(weights []float64, s *mle.Settings) []float64 {
			s.Ridge = 1e-12 * float64(s.Threads)
			return weights
		},
		"any order of the rows": func(weights []float64, s *mle.Settings) []float64 {
			s.MaxIterations += int(calls.Add(1) % 2)
			return weights
		},
	} {
		assertCaught(t, want, gmmtest.Estimator(silent{}, func(ctx context.Context, x mat.Matrix, weights []float64, control fit.Control) (fit.Result, error) {
			s := &mle.Settings{Control: control}
			return mle.Fit(ctx, x, change(weights, s), s)
		}, &gmmtest.Settings{Problems: 2}))
	}
}
