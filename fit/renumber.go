package fit

import (
	"slices"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// Renumber makes the old cluster order[k] cluster k, in all that the outcome holds. A result that
// holds more about its clusters has a Renumber of its own, which calls this one.
func (o *Outcome) Renumber(order []int) error {
	m, err := mixture.Renumber(o.Mixture, order)
	if err != nil {
		return err
	}
	if o.LowRank != nil {
		l := *o.LowRank
		if l.Density, err = mixture.Renumber(l.Density, order); err != nil {
			return err
		}
		l.Counts, l.Sums = lists.Pick(l.Counts, order), lists.Pick(l.Sums, order)
		o.LowRank = &l
	}
	o.Mixture, o.Warnings = m, slices.Clone(o.Warnings)
	for i, w := range o.Warnings {
		if w.Components != nil {
			o.Warnings[i].Components = slices.Sorted(slices.Values(lists.Pick(lists.Inverse(order), w.Components)))
		}
	}
	return nil
}
