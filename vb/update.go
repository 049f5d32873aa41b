package vb

import (
	"context"

	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// rule is the variational M-step. The engine does the E-step (10.49) and gathers the
// statistics Nₖ, x̄ₖ and NₖSₖ (10.51 to 10.53).
type rule struct {
	structure mixture.Structure
	tied      bool
	weights   priors.Weights
	prior     priors.NormalWishart // what is learned of it starts from here
	rounding  []float64            // the variance of each column's rounding error, or nil

	student       bool
	levels        categorical.Levels // of the categorical columns, or nil
	categoryPrior categorical.Prior  // nil if it is learned

	hyperprior  priors.Hyperprior // the zero value learns nothing
	guessScale  bool              // the prior's scale is still to be taken from the first summary
	accelerated bool              // learning may leap ahead
	threads     int
}

// Update implements [engine.Rule].
func (r *rule) Update(dst *engine.Model, summary *pass.Summary, previous *engine.Model) (err error) {
	statistics := summary.Moments
	if r.rounding != nil {
		rounded := r.withRounding(statistics)
		defer rounded.Release()
		statistics = rounded.Moments
	}
	q := engine.Reuse[draft](dst)
	q.reset(r, statistics)
	if previous != nil {
		earlier := previous.Parameters.(*draft)
		q.Prior, q.course = earlier.Prior, earlier.course
	} else if r.guessScale {
		if q.Prior, err = r.firstGuess(statistics); err != nil {
			return err
		}
	}

	// q(π), by 10.58.
	if q.Weights, err = r.weights.Posterior(q.Counts); err != nil {
		return err
	}
	if err := q.Weights.Check(q.Counts); err != nil {
		return err
	}

	// q(μ, Λ), by 10.60 to 10.63.
	if err := r.conjugate(q, statistics); err != nil {
		return err
	}
	if r.hyperprior.MeanPrecision > 0 || r.hyperprior.Scale {
		r.learn(q, statistics)
	}
	r.score(dst, q)
	if r.student {
		r.learnTails(dst, q, statistics)
	}
	if r.levels != nil {
		r.updateCategories(dst, q, statistics, previous)
	}
	return nil
}

// score gives the model the scores for the next E-step (10.46), and what the bound loses to the prior.
func (r *rule) score(model *engine.Model, q *draft) {
	model.Penalty = q.Weights.KL + q.componentsKL() - r.hyperprior.LogProb(q.Prior)
	for k, c := range q.Components {
		// log ρₙₖ = E[log πₖ] + E[log N(xₙ | μₖ, Λₖ⁻¹)]
		offset := q.Weights.ExpectedLog[k] + c.ExpectedLogPeak() - r.roundingDistance(c)/2
		model.Scorer.Components[k] = pass.Component{Offset: offset, Mean: c.Mean, Whiten: c.Precision.MeanRoot()}
	}
}

// roundingDistance returns Σⱼ vⱼ E[Λ]ⱼⱼ, what the rounding errors add to a squared distance.
func (r *rule) roundingDistance(c priors.NormalWishart) (distance float64) {
	precision := c.Precision.Mean()
	for j, variance := range r.rounding {
		distance += variance * precision[j*linalg.DiagonalStride(precision, len(c.Mean))]
	}
	return distance
}

// conjugate sets q(μ, Λ) to the posterior of q's prior.
func (r *rule) conjugate(q *draft, statistics []rows.Moments) error {
	if !r.tied && len(statistics[0].Scatter) >= 24*24 { // enough work to share
		return parallel.For(context.Background(), r.threads, len(statistics), func(_, k int) error {
			return q.Prior.UpdateScaledTo(q.factors[k], statistics[k:k+1], q.Counts[k:k+1])
		})
	}
	for k, factor := range q.factors {
		if err := q.Prior.UpdateScaledTo(factor, statistics[k:][:len(factor)], q.Counts[k:][:len(factor)]); err != nil {
			return err
		}
	}
	return nil
}

// withRounding adds the scatter of the rounding errors: Nₖ times their variance.
func (r *rule) withRounding(moments []rows.Moments) *pass.Summary {
	rounded := pass.NewSummary(len(moments), moments[0])
	for k, m := range moments {
		to := &rounded.Moments[k]
		to.Count = m.Count
		copy(to.Mean, m.Mean)
		copy(to.Scatter, m.Scatter)
		copy(to.Sums, m.Sums)
		linalg.AddDiagonal(to.Scatter, m.Count, r.rounding)
	}
	return rounded
}

// Local implements [engine.Rule]. The prior stays as it is, unless nothing is held.
func (r *rule) Local(current *engine.Model, held []rows.Moments) engine.Rule {
	r = new(*r)
	r.prior, r.guessScale, r.threads = current.Parameters.(*draft).Prior, false, 1
	if len(held) == 0 {
		return r
	}
	r.hyperprior = priors.Hyperprior{}
	if categories := current.Parameters.(*draft).Categories; categories != nil {
		r.categoryPrior = categories.Prior
	}
	if r.tied {
		// What the held components say of the shared precision becomes part of the prior.
		if given, err := r.prior.UpdateTied(r.withRounding(held).Moments); err == nil {
			r.prior.Precision = given[0].Precision
		}
	}
	return r
}
