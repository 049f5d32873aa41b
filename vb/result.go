package vb

import (
	"context"
	"fmt"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// Result is a variational fit. Its Mixture is the point summary of the posterior.
type Result struct {
	fit.Outcome

	ELBO       ELBO
	Prior      priors.Spec    // as used: what was given, and what was chosen or learned
	Weights    priors.Weights // the prior on the weights
	Posterior  *Posterior
	Predictive *mixture.Predictive

	// Rounding is the variance of the error that each column was taken to be recorded with.
	// It is nil without fit.Rounding.
	Rounding []float64
}

// Density returns the posterior predictive.
func (r *Result) Density() mixture.Density { return r.Predictive }

func newResult(ctx context.Context, problem engine.Problem, solution *engine.Solution) (*Result, error) {
	rule, q := problem.Rule.(rule), solution.Model.Parameters.(*Posterior)
	q.Listing = problem.Listing(q.Weights.Mean)
	result := &Result{
		ELBO: rule.elbo(solution.State), Prior: q.Prior.Spec(q.Weights.Concentration),
		Weights: rule.weights, Posterior: q, Rounding: rule.rounding,
	}
	point, err := q.Mixture()
	if err != nil {
		return nil, err
	}
	if result.Predictive, err = q.Predictive(); err != nil {
		return nil, err
	}
	if result.Outcome, _, err = problem.Outcome(ctx, "vb", solution, point); err != nil {
		return nil, err
	}
	if k := point.Len(); k > 1 && k == problem.Components && !problem.Exact && problem.Has(fit.Diagnostics) {
		result.Warnings = append(result.Warnings, fit.Warning{
			Kind: fit.ComponentLimit,
			Text: fmt.Sprintf("all %d of the components allowed are in use; without the limit the data may ask for more", k),
		})
	}
	return result, nil
}
