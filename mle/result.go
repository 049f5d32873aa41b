package mle

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// Result is a fit by EM. For all its criteria, lower is better.
type Result struct {
	fit.Outcome

	Parameters int     // the number p of free parameters
	AIC        float64 // 2p - 2 LogLikelihood
	BIC        float64 // p log N - 2 LogLikelihood
	ICL        float64 // BIC - 2 Σₙ log maxₖ rₙₖ

	// Collapsed lists the components that sit on the floor in a direction in which the data
	// do vary. If there are any, the likelihood and the criteria owe something to the floor.
	Collapsed []int

	// Prior is the prior as used, for a MAP fit.
	Prior *priors.Spec

	// For Student-t components, Tails has their parameters and Composite is their density.
	// The Mixture then has their moments.
	Tails     *Tails
	Composite *mixture.Composite
}

// result reports the solution of the settings' problem.
func (s *Settings) result(ctx context.Context, problem engine.Problem, solution *engine.Solution) (*Result, error) {
	p := solution.Model.Parameters.(*parameters)
	order := problem.Listing(p.weights)
	result, scorer, err := p.report(order)
	if err != nil {
		return nil, err
	}
	method := "mle"
	result.Parameters = s.freeParameters(result.point())
	if prior := problem.Rule.(*rule).prior; prior != nil {
		spec := prior.Spec(prior.concentration)
		result.Prior, method = &spec, "map"
	} else if s.Hard {
		method = "cem"
	}

	var logMax float64
	if result.Outcome, logMax, err = problem.OutcomeOf(ctx, method, solution, result.Mixture, scorer); err != nil {
		return nil, err
	}
	result.Settings = option.Record(s.Options())
	result.setCriteria(logMax)

	// With no more rows than columns, the data are flat in some direction by accident, so
	// sitting on the floor there is a collapse too.
	n, d := problem.Data.Dims()
	wide := n <= d && !problem.Diagonal && result.Prior == nil
	for place, k := range order {
		if slices.Contains(solution.Model.Collapsed, k) || wide && len(p.covariances.Factors[k].Floored) > 0 {
			result.Collapsed = append(result.Collapsed, place)
		}
	}
	if result.Collapsed != nil {
		result.Warnings = append(result.Warnings, collapseWarning(result.Collapsed, problem))
	}
	return result, nil
}

// point returns the fitted parameters, which for Student-t components are not their moments.
func (r *Result) point() *mixture.Mixture {
	if r.Tails != nil {
		return r.Tails.Scales
	}
	return r.Mixture
}

// setCriteria computes the criteria from the log-likelihood and Σ log max r.
func (r *Result) setCriteria(logMax float64) {
	r.AIC = 2*float64(r.Parameters) - 2*r.LogLikelihood
	r.BIC = float64(r.Parameters)*math.Log(r.Weight) - 2*r.LogLikelihood
	r.ICL = r.BIC - 2*logMax
}

// freeParameters counts the free parameters of m.
func (s *Settings) freeParameters(m *mixture.Mixture) int {
	k, d := m.Len(), m.Dim()
	weights, count := k-len(s.Fixed.Weights), (k-len(s.Fixed.Means))*d
	if s.Family == fit.StudentT {
		count += k
	}
	if s.Noise {
		weights, count = weights+1, count+1 // its weight and its volume, as mclust counts them
	}
	if free := k - len(s.Fixed.Covariances); free > 0 && (free == k || strings.Contains(m.Structure().Code(), "V")) {
		count += m.Structure().Parameters(free, d)
	}
	return count + max(0, weights-1)
}

func collapseWarning(collapsed []int, problem engine.Problem) fit.Warning {
	n, d := problem.Data.Dims()
	needed := problem.Components * (d + 1)
	if problem.Rule.(*rule).covariance.Structure.Code() == mixture.Tied.Code() {
		needed = problem.Components + d
	}
	if !problem.Diagonal && n < needed {
		return fit.Warning{Kind: fit.NoSoundMaximum, Components: collapsed, Text: fmt.Sprintf(
			"collapsed, and no sound maximum exists: these covariances in %d columns need at least %d rows, and there are %d; "+
				"use diag or spherical covariances, fewer columns, or a Bayesian method (vb)", d, needed, n)}
	}
	return fit.Warning{Kind: fit.Collapsed, Components: collapsed, Text: "collapsed: the rows there do not vary in some direction, " +
		"so the variance is held at the floor, and the likelihood and BIC owe something to it; " +
		"try fewer components, a simpler covariance structure, or a Bayesian method (vb)"}
}
