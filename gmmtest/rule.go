package gmmtest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/infer"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// iterations are enough for an update that is not the best to show, near the optimum.
const iterations = 15

// A FitFunc fits a mixture under the given control, which has a start and a number of iterations.
type FitFunc func(ctx context.Context, x mat.Matrix, weights []float64, control fit.Control) (fit.Result, error)

// Estimator checks a whole fit, by plain iterations from a poor start:
//
//   - the objective is finite, and never falls;
//   - statistics merge: the order of the rows changes nothing;
//   - weights equal copies;
//   - threads change nothing.
//
// It returns nil if all hold.
func Estimator(t assert.TestingT, estimator FitFunc, settings *Settings) *Failure {
	return run(t, cmp.Or(settings, &Settings{}), estimator.properties())
}

// Rule checks a rule as [Estimator] does a fit, and the components that it returns as [Family]
// does, but for their draws. Its penalty must be finite and, if it is Variational, not negative, and
// zero with no rows. It returns nil if all hold.
func Rule(t assert.TestingT, rule infer.Rule, settings *Settings) *Failure {
	s := cmp.Or(settings, &Settings{})
	through := func(rule infer.Rule) FitFunc {
		return func(ctx context.Context, x mat.Matrix, weights []float64, control fit.Control) (fit.Result, error) {
			return infer.Fit(ctx, rule, x, weights, &infer.Settings{Diagonal: s.Diagonal, Statistics: s.Statistics, Control: control})
		}
	}
	// watch runs the rule on a problem, and shows each step to see.
	watch := func(p problem, see func(moments []rows.Moments, model *infer.Model) error) (fault error) {
		x, start := p.data()
		_, err := through(infer.RuleFunc(func(moments []rows.Moments, previous *infer.Model) (*infer.Model, error) {
			model, err := rule.Update(moments, previous)
			if err == nil && model != nil && fault == nil {
				fault = see(moments, model)
			}
			return model, err
		})).trace(x, nil, start, 1)
		return withRows(cmp.Or(fault, err), x)
	}
	penalties := []property{{"the penalty is finite, and a KL is not negative", func(p problem) error {
		return watch(p, func(moments []rows.Moments, model *infer.Model) error {
			if math.IsNaN(model.Penalty) || math.IsInf(model.Penalty, 0) || s.Variational && model.Penalty < -slack(float64(p.rows)) {
				return fmt.Errorf("the penalty is %.6g, for the counts %.6g", model.Penalty, infer.Counts(moments))
			}
			return nil
		})
	}}}
	if s.Variational && !s.Hierarchical {
		penalties = append(penalties, property{"the KL is zero at the prior", func(p problem) error {
			return watch(p, func(moments []rows.Moments, _ *infer.Model) error { return zeroAtThePrior(rule, moments) })
		}})
	}
	components := familyProperties(func(p problem) (last family.Components, _ error) {
		err := watch(p, func(_ []rows.Moments, model *infer.Model) error {
			last = model.Components
			return nil
		})
		return last, err
	})
	return run(t, s, slices.Concat(penalties, components, through(rule).properties()))
}

func zeroAtThePrior(rule infer.Rule, like []rows.Moments) error {
	none := make([]rows.Moments, len(like))
	for k, m := range like {
		none[k] = m.Scale(0)
	}
	model, err := rule.Update(none, nil)
	if err == nil && !(math.Abs(model.Penalty) <= tolerance) {
		err = fmt.Errorf("with no rows the penalty is %.6g", model.Penalty)
	}
	return err
}

// trace returns the objective after each iteration.
func (f FitFunc) trace(x *mat.Dense, weights []float64, start []int, threads int) ([]float64, error) {
	result, err := f(context.Background(), x, weights, fit.Control{
		MaxIterations: iterations, Tolerance: fit.NoTolerance, Start: fit.Start{Labels: start},
		Without: fit.Textbook, Weighting: fit.Counts, Threads: threads,
	})
	if err != nil {
		return nil, refusal{err}
	}
	return result.Common().Trace, nil
}

func (f FitFunc) properties() []property {
	// on gives a check the problem's rows, and the trace of the plain fit.
	on := func(check func(x *mat.Dense, start []int, trace []float64) error) func(problem) error {
		return func(p problem) error {
			x, start := p.data()
			trace, err := f.trace(x, nil, start, 1)
			if err != nil {
				return err
			}
			return withRows(check(x, start, trace), x)
		}
	}
	// matches compares a trace with that of some rows of x, which may be repeated.
	matches := func(what string, want []float64, x *mat.Dense, start, picked []int) error {
		got, err := f.trace(linalg.PickRows(x, picked), nil, lists.Pick(start, picked), 1)
		return cmp.Or(err, same("the trace "+what, want, got))
	}
	return []property{
		{"the objective never falls", on(func(_ *mat.Dense, _ []int, trace []float64) error {
			for i, objective := range trace {
				if math.IsNaN(objective) || math.IsInf(objective, 0) || i > 0 && objective < trace[i-1]-slack(objective) {
					return fmt.Errorf("iteration %d takes it from %.10g to %.10g", i+1, trace[max(i-1, 0)], objective)
				}
			}
			return nil
		})},
		{"statistics merge, in any order of the rows", on(func(x *mat.Dense, start []int, trace []float64) error {
			reversed := lists.UpTo(len(start))
			slices.Reverse(reversed)
			return matches("of the rows in reverse", trace, x, start, reversed)
		})},
		{"weights equal copies", on(func(x *mat.Dense, start []int, _ []float64) error {
			var weights []float64
			var copies []int
			for i := range start {
				weights, copies = append(weights, float64(1+i%3)), append(copies, slices.Repeat([]int{i}, 1+i%3)...)
			}
			weighted, err := f.trace(x, weights, start, 1)
			return cmp.Or(err, matches("of copies for the weights 1, 2, 3, 1…", weighted, x, start, copies))
		})},
		{"threads change nothing", on(func(x *mat.Dense, start []int, trace []float64) error {
			threaded, err := f.trace(x, nil, start, 3)
			if err == nil && !slices.Equal(trace, threaded) {
				err = fmt.Errorf("the trace is %v on one thread, and %v on three", trace, threaded)
			}
			return err
		})},
	}
}
