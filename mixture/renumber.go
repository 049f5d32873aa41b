package mixture

import (
	"fmt"
	"slices"

	"github.com/gmm/gmm/internal/lists"
)

// Renumber returns the same density, in which cluster k is the old cluster order[k].
func Renumber[D Density](density D, order []int) (renumbered D, err error) {
	if !slices.Equal(slices.Sorted(slices.Values(order)), lists.UpTo(density.Len())) {
		return renumbered, fmt.Errorf("the order must name each of the %d clusters once", density.Len())
	}
	var result Density
	switch d := Density(density).(type) {
	case *Mixture:
		weights, means, covariances := d.Parameters()
		result, err = build(d.structure, lists.Pick(weights, order), lists.Pick(means, order), lists.Pick(covariances, order), d.noise)
	case *Composite:
		result, err = d.renumbered(order)
	case Numeric:
		all := extended(order, len(d.Weights()))
		result, err = d.rebuild(lists.Pick(d.Weights(), all), lists.Pick(d.elements(), all), d.base().noise)
	default:
		err = fmt.Errorf("the clusters of a %T cannot be renumbered", d)
	}
	if err != nil {
		return renumbered, err
	}
	return result.(D), nil
}

// extended returns the order of n terms, of which those that are not clusters stay last.
func extended(order []int, n int) []int { return slices.Concat(order, lists.UpTo(n)[len(order):]) }

// renumbered moves the components too, where they are the clusters.
func (c *Composite) renumbered(order []int) (_ *Composite, err error) {
	if !slices.Equal(c.clusters, lists.UpTo(c.count)) {
		return c.Grouped(lists.Pick(lists.Inverse(order), c.clusters))
	}
	p, all := c.Parts(), extended(order, c.terms.terms())
	p.Weights, p.Tables = lists.Pick(p.Weights, all), lists.Pick(p.Tables, all)
	if p.Numeric != nil {
		if p.Numeric, err = Renumber(p.Numeric, order); err != nil {
			return nil, err
		}
	}
	return NewComposite(p)
}
