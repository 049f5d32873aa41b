package mixture

import (
	"errors"
	"slices"

	"github.com/gmm/gmm/family"
)

// ofFamily is a mixture whose components score and draw rows themselves.
type ofFamily struct{ density }

// OfFamily returns the mixture of any family's components, in dim columns. The weights sum to 1.
func OfFamily(weights []float64, components family.Components, dim int) (Density, error) {
	if components == nil || dim < 1 {
		return nil, errors.New("a mixture needs components, and at least one column")
	}
	m := new(ofFamily)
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
