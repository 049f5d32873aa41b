package vb

import (
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// Renumber makes the old component order[k] component k. The Posterior keeps its own order.
func (r *Result) Renumber(order []int) (err error) {
	if err := r.Outcome.Renumber(order); err != nil || r.Posterior == nil {
		return err
	}
	r.Posterior = new(*r.Posterior)
	r.Posterior.Listing = lists.Pick(r.Posterior.order(), order)
	if r.Predictive != nil {
		r.Predictive, err = mixture.Renumber(r.Predictive, order)
	}
	if r.Composite != nil && err == nil {
		r.Composite, err = mixture.Renumber(r.Composite, order)
	}
	return err
}
