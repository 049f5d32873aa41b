package mixture

import (
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
)

// ofFamily is a mixture whose components score and draw rows themselves.
type ofFamily struct {
	density
	components family.Components
}

// OfFamily returns the mixture of any family's components, in dim columns. The weights sum to 1.
func OfFamily(weights []float64, components family.Components, dim int) (Density, error) {
	if components == nil || dim < 1 {
		return nil, errors.New("a mixture needs components, and at least one column")
	}
	m := &ofFamily{components: components}
	if err := m.init(weights, slices.Repeat([][]float64{make([]float64, dim)}, len(weights)), nil); err != nil {
		return nil, err
	}
	ones := slices.Repeat([]float64{1}, dim)
	for k := range m.scorer.Components {
		m.scorer.Components[k].Whiten = ones
	}
	m.scorer.Family, m.scorer.Outlines = components, true
	return m, nil
}

// WithThreads implements [Density].
func (m *ofFamily) WithThreads(n int) Density {
	limited := *m
	limited.threads = n
	return &limited
}

// Sample implements [Density].
func (m *ofFamily) Sample(n int, src rand.Source) (*mat.Dense, []int) {
	if n <= 0 {
		return &mat.Dense{}, nil
	}
	x, labels, cumulative := mat.NewDense(n, m.dim, nil), make([]int, n), m.shares()
	floats.CumSum(cumulative, cumulative)
	m.using(src, func(random *rand.Rand) {
		for i := range labels {
			labels[i] = choose(cumulative, random)
			m.components.Rand(x.RawRowView(i), labels[i], random)
		}
	})
	return x, labels
}
