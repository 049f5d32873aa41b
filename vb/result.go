package vb

import (
	"context"
	"fmt"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// Result is a variational fit. Its Mixture is the point summary of the posterior or, for
// Student-t components and categories, has the moments of the predictive. With low-rank
// covariances the Outcome has LowRank, and there is no Posterior or Predictive.
type Result struct {
	fit.Outcome

	ELBO       ELBO
	Prior      priors.Spec    // as used: what was given, and what was chosen or learned
	Weights    priors.Weights // the prior on the weights
	Posterior  *Posterior
	Predictive *mixture.Predictive // of the numeric columns
	Composite  *mixture.Composite  // the whole predictive, unless the components are Gaussian

	// Rounding is the variance of the error that each column was taken to be recorded with.
	// It is nil without fit.Rounding.
	Rounding []float64
}

// Density returns the posterior predictive.
func (r *Result) Density() mixture.Density {
	switch {
	case r.Composite != nil:
		return r.Composite
	case r.LowRank != nil:
		return r.LowRank.Density
	}
	return r.Predictive
}

// result reports the solution of the settings' problem.
func (s *Settings) result(ctx context.Context, problem engine.Problem, solution *engine.Solution) (*Result, error) {
	rule := problem.Rule.(*rule)
	state, q := solution.State, solution.Model.Parameters.(*draft).posterior()
	if !q.gaussian() {
		var err error
		request := pass.Request{Diagonal: true, Entropy: true, Threads: s.Threads}
		if state.Summary, err = problem.Data.Summarize(ctx, &state.Model.Scorer, request); err != nil {
			return nil, err
		}
	}
	result, err := rule.report(state, problem.Listing(q.Weights.Mean))
	if err != nil {
		return nil, err
	}
	scorer, err := result.Posterior.pointScorer(result.Mixture)
	if err != nil {
		return nil, err
	}
	if result.Outcome, _, err = problem.OutcomeOf(ctx, "vb", solution, result.Mixture, scorer); err != nil {
		return nil, err
	}
	result.Settings = option.Record(s.Options())
	if s.Has(fit.Diagnostics) {
		result.Warnings = append(result.Warnings, countWarnings(problem, result.Mixture.Len())...)
	}
	return result, nil
}

// report returns all of a result that follows from the state alone. Of its Outcome, that is the Mixture.
func (r *rule) report(state engine.State, listing []int) (result *Result, err error) {
	q := state.Model.Parameters.(*draft).posterior()
	q.Listing = listing
	result = &Result{ELBO: r.elbo(state), Prior: q.Prior.Spec(q.Weights.Concentration), Weights: r.weights, Posterior: q, Rounding: r.gaussians.Rounding}
	if result.Mixture, err = q.Mixture(); err != nil {
		return nil, err
	}
	if result.Predictive, err = q.Predictive(); err != nil || q.gaussian() {
		return result, err
	}
	if result.Composite, err = q.Composite(); err != nil {
		return nil, err
	}
	result.Mixture, err = mixture.Moments(result.Composite)
	return result, err
}

// countWarnings names what may have kept the number of components at k.
func countWarnings(problem engine.Problem, k int) (warnings []fit.Warning) {
	if k > 1 && k == problem.Components && !problem.Exact {
		warnings = append(warnings, limitWarning(k))
	}
	if problem.Copies >= 1.5 {
		warnings = append(warnings, fit.Warning{
			Kind: fit.RepeatedRows,
			Text: fmt.Sprintf("a typical row counts %.3g times, by weight or by repetition, which independent draws would not; "+
				"the number of components allows for that, but the posterior is narrower than the distinct rows justify", problem.Copies),
		})
	}
	if n, _ := problem.Data.Dims(); problem.Profile.RowWeight < 0.1 {
		warnings = append(warnings, fit.Warning{
			Kind: fit.SmallWeights,
			Text: fmt.Sprintf("the weights of the %d rows sum to %.3g, so they are the evidence of only that many rows; "+
				"if they are shares, say that they are survey weights", n, problem.Data.Weight()),
		})
	}
	return warnings
}

func limitWarning(k int) fit.Warning {
	return fit.Warning{
		Kind: fit.ComponentLimit,
		Text: fmt.Sprintf("all %d of the components allowed are in use; without the limit the data may ask for more", k),
	}
}
