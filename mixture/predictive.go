package mixture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/special"
)

// A Student is a multivariate Student-t density with ν degrees of freedom,
//
//	Γ((ν+d)/2) / (Γ(ν/2) |νπS|^½) · (1 + (x-μ)ᵀS⁻¹(x-μ)/ν)^(-(ν+d)/2).
type Student struct {
	Mean  []float64 // μ
	Scale []float64 // S: d × d in row-major order, or just its diagonal
	Dof   float64   // ν

	// Independent makes it a product of one univariate t for each column, which unlike the
	// multivariate t with a diagonal scale has independent columns. Scale must be diagonal.
	Independent bool
}

// LogProb returns the log density at x, or NaN if s is not a valid density. It factorises
// the scale at each call: to score many rows, use a Predictive.
func (s Student) LogProb(x []float64) float64 {
	p, err := NewPredictive([]float64{1}, []Student{s}, 1)
	if err != nil {
		return math.NaN()
	}
	return p.LogProb(x)
}

// logConstant returns the log density at the mean, given log |S|, of a Student or, if dof is 0, a Gaussian.
func logConstant(dof float64, independent bool, columns int, logDet float64) float64 {
	d, ratio := float64(columns), 0.0
	switch {
	case dof == 0:
	case independent:
		ratio = d * special.LogGammaRatio(dof/2, 0.5)
	default:
		ratio = special.LogGammaRatio(dof/2, d/2)
	}
	return ratio - (d*math.Log(2*math.Pi)+logDet)/2
}

func cloneStudents(components []Student) []Student {
	clone := slices.Clone(components)
	for k, c := range clone {
		clone[k].Mean, clone[k].Scale = slices.Clone(c.Mean), slices.Clone(c.Scale)
	}
	return clone
}

// A Predictive is a mixture of Student-t densities: the posterior predictive density of a
// Bayesian Gaussian mixture.
//
// Its first Len components are listed: they are the clusters. The rest stand for clusters
// that no row has been seen from. They add to the density, but labels and probabilities
// are conditional on a row being in a listed cluster.
type Predictive struct {
	density
	components []Student
}

// NewPredictive returns the mixture of the given components, of which the first listed
// are clusters. The weights sum to 1. Either all components are Independent, or none is.
func NewPredictive(weights []float64, components []Student, listed int) (*Predictive, error) {
	if len(weights) != len(components) {
		return nil, fmt.Errorf("%d weights for %d components", len(weights), len(components))
	}
	p := &Predictive{components: cloneStudents(components)}
	means := make([][]float64, len(components))
	for k, c := range p.components {
		means[k] = c.Mean
	}
	if err := p.init(weights, means, nil); err != nil {
		return nil, err
	}
	if err := p.list(listed); err != nil {
		return nil, err
	}
	p.scorer.Tails = pass.Student
	if components[0].Independent {
		p.scorer.Tails = pass.IndependentStudent
	}
	if err := p.setScales(); err != nil {
		return nil, err
	}
	return p, nil
}

// list makes only the first components clusters.
func (d *density) list(listed int) error {
	if listed < 1 || listed > len(d.weights) {
		return fmt.Errorf("%d listed components: want from 1 to %d", listed, len(d.weights))
	}
	if floats.Sum(d.weights[:listed]) == 0 {
		return errors.New("every listed component has weight 0")
	}
	d.listed = listed
	return nil
}

func (p *Predictive) setScales() error {
	diagonal := !slices.ContainsFunc(p.components, func(s Student) bool { return !s.Independent && len(s.Scale) != p.dim })
	for k, s := range p.components {
		if !linalg.IsPositive(s.Dof) {
			return fmt.Errorf("component %d has %g degrees of freedom: want a finite, positive number", k, s.Dof)
		}
		if s.Independent != p.components[0].Independent {
			return fmt.Errorf("components 0 and %d differ in Independent", k)
		}
		scale := s.Scale
		if !diagonal && len(scale) == p.dim { // the scorer takes one form throughout
			scale = linalg.Dense(scale, p.dim)
		}
		f, err := newFactor(scale, p.dim, diagonal)
		if err != nil {
			return fmt.Errorf("the scale of component %d %w", k, err)
		}
		c := &p.scorer.Components[k]
		c.Whiten, c.Dof = f.whiten, s.Dof
		c.Offset += logConstant(s.Dof, s.Independent, p.dim, f.logDet)
	}
	return nil
}

// Parameters returns the weights and components as they were given to NewPredictive.
func (p *Predictive) Parameters() (weights []float64, components []Student) {
	return p.Weights(), cloneStudents(p.components)
}
