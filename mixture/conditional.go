package mixture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/lists"
)

// Marginal returns the mixture of the given columns, in the given order.
// It keeps the structure if that is sure to hold; EEV, for one, becomes VVV.
func (m *Mixture) Marginal(columns ...int) (*Mixture, error) {
	return gaussians(m.composite().Marginal(columns...))
}

// Conditional returns the mixture of the other columns, in ascending order, given that the
// listed ones have the listed values. With g for those given and t for the others,
//
//	πₖ ∝ πₖ N(x_g | μₖ_g, Σₖ_gg)
//	μₖ = μₖ_t + Σₖ_tg Σₖ_gg⁻¹ (x_g - μₖ_g)
//	Σₖ = Σₖ_tt - Σₖ_tg Σₖ_gg⁻¹ Σₖ_gt
//
// Noise stays uniform on its box, with a weight updated in the same way. A NaN value is
// missing: its column is integrated out. For many rows, Regress and Impute are much faster.
func (m *Mixture) Conditional(columns []int, values []float64) (*Mixture, error) {
	return gaussians(m.composite().Conditional(columns, values))
}

func gaussians(c *Composite, err error) (*Mixture, error) {
	if err != nil {
		return nil, err
	}
	return c.numeric.(*Mixture), nil
}

// Marginal returns the density of the given columns, in the given order. They must hold all of
// the shares, or none.
func (c *Composite) Marginal(columns ...int) (*Composite, error) {
	if len(columns) == 0 {
		return nil, errors.New("a marginal needs at least one column")
	}
	if err := c.checkColumns(columns); err != nil {
		return nil, err
	}
	var elements []element
	if slots := places(c.encoding.slot, columns); len(slots) > 0 {
		for _, e := range c.numeric.elements() {
			elements = append(elements, e.on(slots))
		}
	}
	weights := c.terms.Weights()
	if c.terms.noise != nil {
		weights = append(weights, c.terms.noise.Weight)
	}
	return c.derive(columns, weights, elements)
}

// Conditional returns the density of the other columns, in ascending order, given that the listed
// ones have the listed values. It is as [Mixture.Conditional], and exact for every kind of
// component and column. The columns must hold all of the shares, or none.
func (c *Composite) Conditional(columns []int, values []float64) (*Composite, error) {
	if len(values) != len(columns) {
		return nil, fmt.Errorf("%d values for %d columns", len(values), len(columns))
	}
	if err := c.checkColumns(columns); err != nil {
		return nil, err
	}
	if len(columns) == c.Dim() {
		return nil, errors.New("every column is given, so none is left to have a distribution")
	}
	if err := checkValues(values); err != nil {
		return nil, err
	}
	x, z := slices.Repeat([]float64{math.NaN()}, c.Dim()), make([]float64, c.encoding.width())
	left := slices.Repeat([]float64{math.NaN()}, c.Dim())
	for i, j := range columns {
		x[j], left[j] = values[i], 0
	}
	c.encoding.Encode(z, x)
	given, _ := splitMissing(z[:c.terms.dim])
	_, targets := splitMissing(left)
	d, err := c.conditioner(given, targets)
	if err != nil {
		return nil, err
	}
	d.condition(z)
	if len(d.drawn) == 0 {
		return c.derive(targets, d.weights, nil)
	}
	return c.derive(targets, d.weights, d.elements())
}

// derive returns the density of some columns, given the weight of every term, and the components
// of the numeric ones among them. With no numeric column, noise becomes an unlisted component.
func (c *Composite) derive(columns []int, weights []float64, elements []element) (*Composite, error) {
	encoding, err := c.encoding.on(columns)
	if err != nil {
		return nil, err
	}
	p, kept := Parts{Encoding: encoding, Clusters: c.clusters}, places(c.encoding.table, columns)
	for _, tables := range c.tables {
		p.Tables = append(p.Tables, lists.Pick(tables, kept))
	}
	if elements == nil {
		p.Weights = weights
		return NewComposite(p)
	}
	noise := c.terms.noise.on(places(c.encoding.slot, columns))
	if noise != nil {
		noise.Weight = weights[len(elements)]
	}
	if p.Numeric, err = c.numeric.rebuild(weights[:len(elements)], elements, noise); err != nil {
		return nil, err
	}
	return NewComposite(p)
}

func (c *Composite) checkColumns(columns []int) error {
	seen := make([]bool, c.Dim())
	for _, j := range columns {
		if j < 0 || j >= len(seen) {
			return fmt.Errorf("there is no column of index %d: the model has the indices 0 to %d", j, len(seen)-1)
		}
		if seen[j] {
			return fmt.Errorf("the column of index %d is named twice", j)
		}
		seen[j] = true
	}
	return nil
}
