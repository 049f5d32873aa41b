package priors

import (
	"cmp"
	"fmt"
)

// A Spec gives the parameters of a mixture's prior. A field left at zero is chosen by the
// estimator; a field that is set is never altered.
type Spec struct {
	// Concentration is that of each component under a Dirichlet prior, and α under a
	// Dirichlet process.
	Concentration float64

	Mean          []float64 // m₀
	MeanPrecision float64   // β₀
	Dof           float64   // ν₀

	// Scale is Ψ₀, the inverse of Bishop's W₀: a d × d matrix in row-major order, its d
	// diagonal entries, or one number for them all.
	Scale []float64
}

// Or returns s with the fields that are not set taken from defaults.
func (s Spec) Or(defaults Spec) Spec {
	s.Concentration = cmp.Or(s.Concentration, defaults.Concentration)
	s.MeanPrecision = cmp.Or(s.MeanPrecision, defaults.MeanPrecision)
	s.Dof = cmp.Or(s.Dof, defaults.Dof)
	if s.Mean == nil {
		s.Mean = defaults.Mean
	}
	if s.Scale == nil {
		s.Scale = defaults.Scale
	}
	return s
}

// NormalWishart returns the prior on a component in d columns. Its four fields must be set.
func (s Spec) NormalWishart(form Form, d int) (NormalWishart, error) {
	if len(s.Mean) != d {
		return NormalWishart{}, fmt.Errorf("prior: mean has %d entries, but the data have %d columns", len(s.Mean), d)
	}
	return NewNormalWishart(form, s.Mean, s.MeanPrecision, s.Dof, s.Scale)
}

// Spec returns the parameters of p, with the given concentration.
func (p NormalWishart) Spec(concentration float64) Spec {
	return Spec{
		Concentration: concentration,
		Mean:          p.Mean,
		MeanPrecision: p.MeanPrecision,
		Dof:           p.Precision.dof,
		Scale:         p.Precision.scale,
	}
}
