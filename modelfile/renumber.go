package modelfile

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// Renumber makes the old cluster order[k] cluster k, in the Result itself and in the names. After
// an error the model is of no more use.
func (m *Model) Renumber(order []int) error {
	result, ok := m.Result.(interface{ Renumber([]int) error })
	if !ok {
		return fmt.Errorf("the clusters of a %T cannot be renumbered", m.Result)
	}
	// A result that has a density of its own, but only its Outcome's Renumber, would go on labelling
	// rows in the old way. A few rows of the model's own show that.
	const probes, tolerance = 64, 1e-6
	x, _ := m.Density().Sample(probes, rand.NewPCG(1, 1))
	var before, after mat.Dense
	if err := cmp.Or(m.Density().Responsibilities(context.Background(), &before, x), result.Renumber(order),
		m.Density().Responsibilities(context.Background(), &after, x)); err != nil {
		return err
	}
	for k, old := range order {
		if !floats.EqualApprox(mat.Col(nil, old, &before), mat.Col(nil, k, &after), tolerance) {
			return fmt.Errorf("the clusters of a %T cannot be renumbered: it needs a method Renumber of its own", m.Result)
		}
	}
	m.Names = lists.Pick(m.Names, order)
	return nil
}

// Renumber makes the old cluster order[k] cluster k.
func (p *Parameters) Renumber(order []int) (err error) {
	if err := p.Outcome.Renumber(order); err != nil {
		return err
	}
	p.Model, err = mixture.Renumber(p.Model, order)
	return err
}
