package vb

import (
	"math"

	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/student"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// updateCategories sets q(θ), and adds E[log θ] of each row's levels to its scores.
func (r *rule) updateCategories(model *engine.Model, q *draft, statistics []rows.Moments, previous *engine.Model) {
	prior := r.categoryPrior
	if previous != nil && prior == nil {
		prior = previous.Parameters.(*draft).categories.Prior
	}
	if q.categories = categorical.NewPosterior(r.levels, prior, statistics); r.categoryPrior == nil {
		q.categories.Learn()
	}
	tables, kl := q.categories.Tables()
	model.Scorer.Family, model.Penalty = tables, model.Penalty+kl
}

// gaussian reports whether the components are Gaussians and nothing more.
func (q *Posterior) gaussian() bool { return q.Dof == nil && q.Categories == nil }

// Composite returns the distribution of a new row in all its columns, for a posterior with
// Student-t components or with categories. A level is named by its code.
func (q *Posterior) Composite() (*mixture.Composite, error) {
	predictive, err := q.Predictive()
	if err != nil {
		return nil, err
	}
	parts := mixture.Parts{Numeric: predictive}
	if q.Categories == nil {
		return mixture.NewComposite(parts)
	}
	columns := append(make([]mixture.Column, predictive.Dim()), q.Categories.Prior.Columns()...)
	if parts.Encoding, err = mixture.NewEncoding(columns, nil); err != nil {
		return nil, err
	}
	for _, k := range append(q.order(), len(q.Components))[:len(predictive.Weights())] {
		parts.Tables = append(parts.Tables, q.Categories.Predictive(k))
	}
	return mixture.NewComposite(parts)
}

// order returns a copy of the listing, which is never nil.
func (q *Posterior) order() []int {
	if q.Listing == nil {
		return lists.UpTo(len(q.Components))
	}
	return append([]int(nil), q.Listing...)
}

// pointScorer scores rows under the point summary of every part of the posterior. For Gaussians
// that is the result's own mixture.
func (q *Posterior) pointScorer(reported *mixture.Mixture) (*pass.Scorer, error) {
	if q.gaussian() {
		return engine.ScorerOf(reported), nil
	}
	point, err := q.Mixture()
	if err != nil {
		return nil, err
	}
	scorer := engine.ScorerOf(point)
	var tables categorical.Tables
	for place, k := range q.order() {
		if q.Dof != nil {
			scorer.Tails, scorer.Components[place] = pass.Student, student.Tails(scorer.Components[place], q.Dof[k], 0)
		}
		if q.Categories != nil {
			tables = append(tables, q.Categories.Predictive(k))
			for _, shares := range tables[place] {
				for level, share := range shares {
					shares[level] = math.Log(share)
				}
			}
			scorer.Family = tables
		}
	}
	return scorer, nil
}
