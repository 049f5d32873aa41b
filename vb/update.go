package vb

import (
	"context"
	"slices"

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

	hyperprior  priors.Hyperprior // the zero value learns nothing
	guessScale  bool              // the prior's scale is still to be taken from the first summary
	accelerated bool              // learning may leap ahead
	threads     int

	// A row occurs this many times beyond chance, so the hyperprior charges each component
	// componentCost nats. Both are zero unless the scale and the number of components are learned.
	extraCopies, componentCost float64
}

// Update implements [engine.Rule].
func (r rule) Update(summary *pass.Summary, previous *engine.Model) (_ *engine.Model, err error) {
	statistics := r.withRounding(summary.Moments)
	q := &Posterior{Covariance: r.structure, Prior: r.prior, Counts: engine.Counts(statistics)}
	if previous != nil {
		earlier := previous.Parameters.(*Posterior)
		q.Prior, q.course = earlier.Prior, earlier.course
	} else if r.guessScale {
		if q.Prior, err = r.firstGuess(statistics); err != nil {
			return nil, err
		}
	}

	// q(π), by 10.58.
	if q.Weights, err = r.weights.Posterior(q.Counts); err != nil {
		return nil, err
	}

	// q(μ, Λ), by 10.60 to 10.63.
	factors, err := r.conjugate(q.Prior, statistics)
	if err != nil {
		return nil, err
	}
	if r.hyperprior.MeanPrecision > 0 || r.hyperprior.Scale {
		factors = r.learn(q, factors, statistics)
	}
	q.Components = slices.Concat(factors...)
	return r.model(q), nil
}

// model returns the scores for the next E-step (10.46), and what the bound loses to the prior.
func (r rule) model(q *Posterior) *engine.Model {
	model := &engine.Model{Parameters: q, Penalty: q.Weights.KL + q.componentsKL() - r.logHyperprior(q)}
	for k, c := range q.Components {
		// log ρₙₖ = E[log πₖ] + E[log N(xₙ | μₖ, Λₖ⁻¹)]
		offset := q.Weights.ExpectedLog[k] + c.ExpectedLogPeak()
		if r.rounding != nil {
			offset -= linalg.Dot(r.rounding, linalg.Diagonal(c.Precision.Mean(), len(c.Mean))) / 2
		}
		model.Scorer.Components = append(model.Scorer.Components, pass.Component{Offset: offset, Mean: c.Mean, Whiten: c.Precision.MeanRoot()})
	}
	return model
}

// logHyperprior returns what the objective has beyond the ELBO.
func (r rule) logHyperprior(q *Posterior) float64 {
	return r.hyperprior.LogProb(q.Prior) - r.componentCost*float64(len(q.Components)-1)
}

// conjugate returns the independent factors of q(μ, Λ): one for each component, or one for
// them all if they share their precision.
func (r rule) conjugate(prior priors.NormalWishart, statistics []rows.Moments) ([]priors.Tied, error) {
	if r.tied {
		tied, err := prior.UpdateTied(statistics)
		return []priors.Tied{tied}, err
	}
	threads := r.threads
	if len(statistics[0].Scatter) < 24*24 {
		threads = 1 // too little work to share
	}
	factors := make([]priors.Tied, len(statistics))
	return factors, parallel.For(context.Background(), threads, len(statistics), func(_, k int) (err error) {
		factors[k], err = prior.UpdateTied(statistics[k : k+1])
		return err
	})
}

// withRounding adds the scatter of the rounding errors: Nₖ times their variance.
func (r rule) withRounding(moments []rows.Moments) []rows.Moments {
	if r.rounding == nil {
		return moments
	}
	rounded := slices.Clone(moments)
	for k, m := range moments {
		rounded[k].Scatter = slices.Clone(m.Scatter)
		linalg.AddDiagonal(rounded[k].Scatter, m.Count, r.rounding)
	}
	return rounded
}

// Local implements [engine.Rule]. The prior stays as it is, unless nothing is held.
func (r rule) Local(current *engine.Model, held []rows.Moments) engine.Rule {
	r.prior, r.guessScale, r.threads = current.Parameters.(*Posterior).Prior, false, 1
	if len(held) == 0 {
		return r
	}
	r.hyperprior = priors.Hyperprior{}
	if r.tied {
		// What the held components say of the shared precision becomes part of the prior.
		if given, err := r.prior.UpdateTied(r.withRounding(held)); err == nil {
			r.prior.Precision = given[0].Precision
		}
	}
	return r
}
