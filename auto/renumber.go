package auto

import (
	"slices"

	"github.com/gmm/gmm/internal/lists"
)

// Renumber makes the old cluster order[k] cluster k.
func (r *Result) Renumber(order []int) error {
	plain := r.IsPlain()
	if err := r.Outcome.Renumber(order); err != nil {
		return err
	}
	places := lists.Inverse(order)
	if !plain {
		r.Clusters = lists.Pick(places, r.Clusters)
		return r.Assemble()
	}

	// A plain model stays plain, so its components move.
	if err := r.Components.(interface{ Renumber([]int) error }).Renumber(order); err != nil {
		return err
	}
	tree := *r.Tree
	tree.Joins = slices.Clone(tree.Joins)
	for i := range tree.Joins {
		for _, node := range []*int{&tree.Joins[i].Left, &tree.Joins[i].Right} {
			if *node < len(places) {
				*node = places[*node]
			}
		}
	}
	r.Tree = &tree
	return r.Assemble()
}
