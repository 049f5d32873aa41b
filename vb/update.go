package vb

import (
	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// rule is the variational M-step. The engine does the E-step (10.49) and gathers the
// statistics Nₖ, x̄ₖ and NₖSₖ (10.51 to 10.53).
type rule struct {
	structure mixture.Structure
	weights   priors.Weights
	gaussians *conjugate.Prior

	levels        categorical.Levels // of the categorical columns, or nil
	categoryPrior categorical.Prior  // nil if it is learned
}

// A draft is the posterior while it is being fitted: q(π) q(μ, Λ) q(θ).
type draft struct {
	structure  mixture.Structure
	weights    priors.WeightPosterior
	gaussians  conjugate.Posterior
	categories *categorical.Posterior
}

// Update implements [engine.Rule].
func (r *rule) Update(dst *engine.Model, summary *pass.Summary, previous *engine.Model) (err error) {
	q := engine.Reuse[draft](dst)
	q.structure, q.categories = r.structure, nil

	// q(μ, Λ), by 10.60 to 10.63.
	var earlier *conjugate.Posterior
	if previous != nil {
		earlier = &previous.Parameters.(*draft).gaussians
	}
	if err := r.gaussians.Update(&q.gaussians, earlier, summary.Moments); err != nil {
		return err
	}

	// q(π), by 10.58.
	if q.weights, err = r.weights.Posterior(q.gaussians.Counts); err != nil {
		return err
	}
	if err := q.weights.Check(q.gaussians.Counts); err != nil {
		return err
	}

	// log ρₙₖ = E[log πₖ] + E[log N(xₙ | μₖ, Λₖ⁻¹)] (10.46), and what the bound loses to the prior.
	r.gaussians.Score(&dst.Scorer, &q.gaussians, q.weights.ExpectedLog)
	dst.Penalty = q.weights.KL + q.gaussians.KL() - r.gaussians.LogHyperprior(&q.gaussians)

	if r.levels != nil {
		r.updateCategories(dst, q, summary.Moments, previous)
	}
	return nil
}

// Local implements [engine.Rule]. The priors stay as they are, unless nothing is held.
func (r *rule) Local(current *engine.Model, held []rows.Moments) engine.Rule {
	q, local := current.Parameters.(*draft), *r
	local.gaussians = r.gaussians.Local(&q.gaussians, held)
	if len(held) > 0 && q.categories != nil {
		local.categoryPrior = q.categories.Prior
	}
	return &local
}

// posterior returns the draft as a result holds it.
func (q *draft) posterior() *Posterior {
	g := &q.gaussians
	return &Posterior{
		Covariance: q.structure, Prior: g.Prior, Components: g.Components, Counts: g.Counts, Weights: q.weights, Dof: g.Dof, Categories: q.categories,
	}
}

// Mixture implements [engine.Parameters].
func (q *draft) Mixture() (*mixture.Mixture, error) { return q.posterior().Mixture() }
