package kmeans

import "github.com/gmm/gmm/internal/lists"

// Renumber makes the old centre order[k] centre k.
func (r *Result) Renumber(order []int) error {
	err := r.Outcome.Renumber(order)
	if err == nil {
		r.Sizes = lists.Pick(r.Sizes, order)
	}
	return err
}
