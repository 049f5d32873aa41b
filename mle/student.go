package mle

import (
	"slices"

	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/student"
	"github.com/gmm/gmm/mixture"
)

// The M-step for Student-t components (McLachlan and Peel 2000, section 7.5) is the Gaussian's on
// moments that are weighted by r E[u], with the count Σ r.

// noPrior leaves the degrees of freedom to the likelihood.
var noPrior student.Prior

// withRowCounts returns the summary with Σ r for each Count.
func withRowCounts(summary *pass.Summary) *pass.Summary {
	counted := &pass.Summary{Moments: slices.Clone(summary.Moments)}
	for k, m := range counted.Moments {
		counted.Moments[k].Count = student.Rows(m)
	}
	return counted
}

// learnTails chooses each component's ν, and integrates u out of its Gaussian score.
func learnTails(model *engine.Model, p *parameters, summary *pass.Summary) {
	model.Scorer.Tails, p.dof = pass.Student, make([]float64, len(summary.Moments))
	for k, m := range summary.Moments {
		p.dof[k] = noPrior.Dof(m)
		model.Scorer.Components[k] = student.Tails(model.Scorer.Components[k], p.dof[k], 0)
	}
}

// Tails are what a fit of Student-t components has beyond their moments.
type Tails struct {
	Scales *mixture.Mixture // the weights, the means, and the scales in place of covariances
	Dof    []float64
}

// Density returns the mixture of the Student-t components.
func (t *Tails) Density() (*mixture.Composite, error) {
	weights, means, scales := t.Scales.Parameters()
	components := make([]mixture.Student, len(weights))
	for k := range components {
		components[k] = mixture.Student{Mean: means[k], Scale: scales[k], Dof: t.Dof[k]}
	}
	numeric, err := mixture.NewPredictive(weights, components, len(components))
	if err != nil {
		return nil, err
	}
	return mixture.NewComposite(mixture.Parts{Numeric: numeric})
}

// Density returns the fitted mixture.
func (r *Result) Density() mixture.Density {
	if r.Composite != nil {
		return r.Composite
	}
	return r.Outcome.Density()
}

// report returns the result's own fields that follow from the parameters, listed in the given
// order if there is one, with the scorer of their log density.
func (p *parameters) report(order []int) (r *Result, scorer *pass.Scorer, err error) {
	r = new(Result)
	if r.Mixture, err = p.listed(order); err != nil {
		return nil, nil, err
	}
	if scorer = engine.ScorerOf(r.Mixture); p.dof == nil {
		return r, scorer, nil
	}
	r.Tails = &Tails{Scales: r.Mixture, Dof: slices.Clone(p.dof)}
	if order != nil {
		r.Tails.Dof = lists.Pick(p.dof, order)
	}
	scorer.Tails = pass.Student
	for k, dof := range r.Tails.Dof {
		scorer.Components[k] = student.Tails(scorer.Components[k], dof, 0)
	}
	if r.Composite, err = r.Tails.Density(); err != nil {
		return nil, nil, err
	}
	r.Mixture, err = mixture.Moments(r.Composite)
	return r, scorer, err
}
