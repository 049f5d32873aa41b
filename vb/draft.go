package vb

import (
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/student"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// A draft is the posterior while it is being fitted. A later iteration may reuse its memory,
// but never that of its prior.
type draft struct {
	Posterior
	factors []priors.Tied // the independent factors of q(μ, Λ), which are parts of Components
	course  course
}

// reset makes q ready for the statistics, under the rule's first prior.
func (q *draft) reset(r *rule, statistics []rows.Moments) {
	if q.Covariance != r.structure {
		q.Components = nil // they may share a precision
	}
	q.Covariance, q.Prior, q.course = r.structure, r.prior, course{}
	q.Counts, q.Components = engine.CountsTo(q.Counts, statistics), lists.Resize(q.Components, len(statistics))
	q.Dof, q.Categories = nil, nil
	for k := 0; r.student && k < len(statistics); k++ {
		q.Counts[k] = student.Rows(statistics[k])
	}
	q.factors = appendFactors(q.factors[:0], q.Components, r.tied)
}

// componentsKL returns KL(q(μ, Λ) ‖ p(μ, Λ)), which is 10.77 less 10.74.
func (q *draft) componentsKL() (kl float64) {
	for _, factor := range q.factors {
		kl += factor.KL(q.Prior)
	}
	return kl
}
