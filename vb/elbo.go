package vb

import (
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/student"
)

// ELBO is the lower bound on the log evidence (10.70), with every constant, in nats. Total
// is the sum of the seven terms.
type ELBO struct {
	Total float64

	Likelihood  float64 // E[log p(X | Z, μ, Λ)], 10.71
	Assignments float64 // E[log p(Z | π)], 10.72
	Entropy     float64 // -E[log q(Z)], 10.75, with that of any missing values
	Weights     float64 // E[log p(π)] - E[log q(π)], 10.73 and 10.76
	Means       float64 // E[log p(μ | Λ)] - E[log q(μ | Λ)], from 10.74 and 10.77
	Precisions  float64 // E[log p(Λ)] - E[log q(Λ)], the rest of those
	Categories  float64 // E[log p(θ)] - E[log q(θ)], for categorical columns

	// LogHyperprior is not part of the bound. It is zero unless the prior is learned, and the
	// trace follows Total + LogHyperprior. It includes the log prior of a Student-t's degrees of freedom.
	LogHyperprior float64
}

// elbo splits the objective of a state into its terms. With q(Z) at its optimum, the first
// three sum to the log normaliser of the pass. Unless the components are Gaussian, the summary
// must have its Entropy, and Likelihood takes in the terms of any u.
func (r *rule) elbo(state engine.State) ELBO {
	fitted := state.Model.Parameters.(*draft)
	q, componentsKL := fitted.posterior(), fitted.gaussians.KL()
	bound := ELBO{
		Total:         state.Summary.LogNormalizer - q.Weights.KL - componentsKL,
		Weights:       -q.Weights.KL,
		LogHyperprior: r.gaussians.LogHyperprior(&fitted.gaussians),
	}
	if q.Categories != nil {
		_, kl := q.Categories.Tables()
		bound.Categories, bound.Total = -kl, bound.Total-kl
	}
	expectedScore := state.Summary.LogNormalizer - state.Summary.Entropy
	if q.gaussian() {
		expectedScore = engine.TotalScore(&state.Model.Scorer, state.Summary)
	}
	for k, m := range state.Summary.Moments {
		if r.gaussians.Student {
			m.Count = student.Rows(m)
		}
		bound.Assignments += m.Count * q.Weights.ExpectedLog[k]
	}
	bound.Likelihood = expectedScore - bound.Assignments
	bound.Entropy = state.Summary.LogNormalizer - expectedScore
	for _, factor := range fitted.gaussians.Factors {
		bound.Precisions -= factor[0].Precision.KL(q.Prior.Precision)
	}
	bound.Means = -componentsKL - bound.Precisions
	return bound
}
