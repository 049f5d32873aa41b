package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/family/gaussian"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// Settings say how to run a rule. With nil or the zero value, the rule's penalty decides the
// number of components.
type Settings struct {
	// Components is the most components that there may be or, with Exact, their number.
	Components int
	Exact      bool

	// Diagonal asks for only the variances in each scatter, which is all that most families
	// other than the Gaussian need.
	Diagonal bool

	// Statistics are any sums that the rule needs beyond the moments.
	Statistics family.Statistics `json:"-"`

	fit.Control
}

// Result is the fit of a rule. For a family other than the Gaussian, its Mixture has the
// moments of each component's rows. Components keep the rule's order.
type Result struct {
	fit.Outcome

	Model     *Model
	Objective float64

	// Moments are those of each component's rows under the Model.
	Moments []rows.Moments

	density mixture.Density
}

// Density returns the mixture of the model's components.
func (r *Result) Density() mixture.Density { return r.density }

// Fit runs the rule on the rows of x. NaN marks a missing value. Nil weights are all 1, and
// [fit.Weighting] says what others stand for.
func Fit(ctx context.Context, rule Rule, x mat.Matrix, weights []float64, settings *Settings) (*Result, error) {
	data, err := pass.Load(x, weights)
	if err != nil {
		return nil, err
	}
	return FitSource(ctx, rule, data.Source(), settings)
}

// FitSource is Fit for rows that need not fit in memory.
func FitSource(ctx context.Context, rule Rule, src rows.Source, settings *Settings) (*Result, error) {
	data, err := pass.Open(ctx, src)
	if err != nil {
		return nil, err
	}
	settings = cmp.Or(settings, &Settings{})
	weighed, err := profile.Weigh(ctx, data, settings.Control)
	if err != nil {
		return nil, err
	}
	problem, err := settings.problem(ctx, rule, weighed)
	if err != nil {
		return nil, err
	}
	ctx, done, err := engine.WithCheckpoint(ctx, data, settings.Control, []any{settings, fmt.Sprintf("%T", rule)})
	if err != nil {
		return nil, err
	}
	defer done()
	solution, err := engine.Solve(ctx, problem)
	if err != nil {
		return nil, err
	}
	return result(ctx, problem, solution)
}

// problem checks the settings against the data and puts them in the engine's terms.
func (s *Settings) problem(ctx context.Context, rule Rule, data *pass.Data) (p engine.Problem, err error) {
	p = engine.Problem{
		Data: data, Control: s.Control, Components: s.Components, Exact: s.Exact || !s.Has(fit.Moves),
		Diagonal: s.Diagonal, Statistics: s.Statistics,
	}
	if p.Exact {
		p.Components, err = engine.ExactComponents(s.Components, s.Control, data)
	} else {
		_, err = engine.StartComponents(s.Control, data)
	}
	switch {
	case err != nil:
		return p, err
	case rule == nil:
		return p, errors.New("there is no rule")
	case p.Exact && p.Components == 0:
		return p, errors.New("the number of components is neither free nor given; give it, or a start")
	}
	if err := engine.CheckSize(data, p.Components, p.Diagonal); err != nil {
		return p, err
	}
	if p.Profile, err = profile.New(ctx, data, p.Diagonal, s.Threads); err != nil {
		return p, err
	}
	p.Rule = adapter{rule, s.Statistics, p.Profile.Floor()}
	return p, nil
}

// report returns all of a result that follows from the state alone, and its Mixture.
func report(state engine.State) (*Result, *mixture.Mixture, error) {
	p := state.Model.Parameters.(*parameters)
	m, err := p.Mixture()
	if err != nil {
		return nil, nil, err
	}
	r := &Result{Model: p.Model, Objective: state.Objective(), Moments: state.Summary.Moments, density: m}
	if _, plain := p.Components.(*gaussian.Components); !plain {
		r.density, err = mixture.OfFamily(p.shares, p.Components, m.Dim())
	}
	return r, m, err
}

func result(ctx context.Context, problem engine.Problem, solution *engine.Solution) (*Result, error) {
	r, m, err := report(solution.State)
	if err != nil {
		return nil, err
	}
	scorer := engine.ScorerOf(m)
	if _, plain := r.Model.Components.(*gaussian.Components); !plain {
		scorer.Family, scorer.Outlines = r.Model.Components, true
		for k, weight := range m.Weights() {
			scorer.Components[k].Offset, scorer.Components[k].Whiten = math.Log(weight), solution.Model.Scorer.Components[k].Whiten
		}
	}
	if r.Outcome, _, err = problem.OutcomeOf(ctx, "infer", solution, m, scorer); err != nil {
		return nil, err
	}
	return r, nil
}
