package infer

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/family/gaussian"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// An adapter puts a Rule in the engine's terms. It keeps the engine's reused memory from it.
type adapter struct {
	Rule
	statistics family.Statistics
	floor      []float64 // the least variance that is reported for each column
}

// parameters are a Model with the moments that it came from.
type parameters struct {
	*Model
	shares  []float64
	moments []rows.Moments
	floor   []float64
}

// Update implements [engine.Rule].
func (a adapter) Update(dst *engine.Model, summary *pass.Summary, previous *engine.Model) error {
	moments := make([]rows.Moments, len(summary.Moments))
	for k, m := range summary.Moments {
		moments[k] = m.Scale(1)
	}
	var earlier *Model
	if previous != nil {
		earlier = previous.Parameters.(*parameters).Model
	}
	model, err := a.Rule.Update(moments, earlier)
	if err == nil {
		err = model.check(len(moments))
	}
	if err != nil {
		return err
	}
	p := &parameters{Model: model, shares: slices.Clone(model.Weights), moments: moments, floor: a.floor}
	floats.Scale(1/floats.Sum(p.shares), p.shares)
	dst.Parameters, dst.Penalty = p, model.Penalty
	if dst.Scorer, err = p.scorer(); err != nil {
		return err
	}
	for k, share := range p.shares {
		logWeight := math.Log(share)
		if model.LogWeights != nil {
			logWeight = model.LogWeights[k]
		}
		dst.Scorer.Components[k].Offset += logWeight
	}
	return nil
}

// Needs implements [engine.Needy].
func (a adapter) Needs() (statistics family.Statistics, side int) { return a.statistics, 0 }

// Local implements [engine.Rule].
func (a adapter) Local(current *engine.Model, held []rows.Moments) engine.Rule {
	if rule, ok := a.Rule.(LocalRule); ok && len(held) > 0 {
		a.Rule = rule.Local(current.Parameters.(*parameters).Model)
	}
	return a
}

func (m *Model) check(components int) error {
	switch {
	case m == nil || m.Components == nil:
		return errors.New("the rule returned no components")
	case len(m.Weights) != components || m.LogWeights != nil && len(m.LogWeights) != components:
		return fmt.Errorf("the rule must return a weight for each of the %d components", components)
	case !(slices.Min(m.Weights) >= 0 && floats.Sum(m.Weights) > 0) || math.IsInf(floats.Sum(m.Weights), 0):
		return fmt.Errorf("the rule returned the weights %g, which must be finite, not negative and not all zero", m.Weights)
	case m.LogWeights != nil && !(slices.Max(m.LogWeights) < math.Inf(1)):
		return fmt.Errorf("the rule returned the log weights %g", m.LogWeights)
	case math.IsNaN(m.Penalty) || math.IsInf(m.Penalty, 0):
		return fmt.Errorf("the rule returned a penalty of %g", m.Penalty)
	}
	return nil
}

// scorer returns the scorer of the components, without their weights. Gaussians are left to the
// pass itself, which fuses their scores with their sums and knows what a gap adds to a scatter.
func (p *parameters) scorer() (scorer pass.Scorer, err error) {
	if g, ok := p.Components.(*gaussian.Components); ok {
		var singular int
		if scorer.Components, singular = pass.Gaussians(g.Means, g.Covariances); singular >= 0 {
			return scorer, &fit.CollapseError{Component: singular}
		}
		if len(scorer.Components) != len(p.shares) {
			return scorer, fmt.Errorf("the rule returned %d Gaussians for %d components", len(scorer.Components), len(p.shares))
		}
		if p.Reweigh != nil {
			scorer.Family = reweighed{reweigh: p.Reweigh}
		}
		return scorer, nil
	}
	scorer = pass.Scorer{Components: make([]pass.Component, len(p.shares)), Family: p.Components, Outlines: true}
	if statistics, ok := p.Components.(family.Statistics); ok && p.Reweigh != nil {
		scorer.Family = struct {
			reweighed
			family.Statistics
		}{reweighed{p.Components, p.Reweigh}, statistics}
	} else if p.Reweigh != nil {
		scorer.Family = reweighed{p.Components, p.Reweigh}
	}
	return scorer, nil
}

// reweighed changes the scores after any components have added theirs.
type reweighed struct {
	components family.Scorer
	reweigh    func(*family.Tile)
}

func (r reweighed) Score(t *family.Tile) {
	if r.components != nil {
		r.components.Score(t)
	}
	r.reweigh(t)
}

// Mixture returns the Gaussians themselves or, for another family, those with the moments of its rows.
func (p *parameters) Mixture() (*mixture.Mixture, error) {
	g, ok := p.Components.(*gaussian.Components)
	if !ok {
		return engine.MixtureOf(p.shares, p.moments, p.floor)
	}
	if len(g.Covariances[0]) == len(g.Means[0]) {
		return mixture.New(mixture.Diagonal, p.shares, g.Means, g.Covariances)
	}
	return mixture.New(mixture.Full, p.shares, g.Means, g.Covariances)
}
