package gibbs

import (
	"slices"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// Renumber makes the old cluster order[k] cluster k.
func (r *Result) Renumber(order []int) (err error) {
	if err := r.Outcome.Renumber(order); err != nil {
		return err
	}
	numbers := lists.Inverse(order)
	r.Labels = slices.Clone(r.Labels)
	for i, k := range r.Labels {
		if k >= 0 {
			r.Labels[i] = numbers[k]
		}
	}
	r.Predictive, err = mixture.Renumber(r.Predictive, order)
	return err
}
