package mle

import (
	"slices"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// Renumber makes the old component order[k] component k.
func (r *Result) Renumber(order []int) error {
	if err := r.Outcome.Renumber(order); err != nil {
		return err
	}
	r.Collapsed = slices.Sorted(slices.Values(lists.Pick(lists.Inverse(order), r.Collapsed)))
	if r.Online != nil {
		r.Online = new(*r.Online)
		r.Online.Moments = lists.Pick(r.Online.Moments, order)
	}
	if r.Tails == nil {
		return nil
	}
	scales, err := mixture.Renumber(r.Tails.Scales, order)
	if err != nil {
		return err
	}
	r.Tails = &Tails{Scales: scales, Dof: lists.Pick(r.Tails.Dof, order)}
	r.Composite, err = r.Tails.Density()
	return err
}
