package lowrank

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/analyser"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// faintest is the variance, in units of the noise, below which a factor is taken to be pruned.
const faintest = 1e-2

// Where Σ log max r is above -certain, the entropy is lost in the rounding error of the bound.
const certain = 1e-12

// A Result is a fit, with what its estimator needs to report it.
type Result struct {
	fit.Outcome
	Parameters int     // how many are free
	LogMax     float64 // Σ log max r
	Held       bool    // the model does not describe the clusters, so rows were held in them

	// The variational bound is LogNormalizer less the three divergences from the prior.
	LogNormalizer, Entropy  float64
	Counts                  []float64
	Weights                 priors.WeightPosterior
	CoefficientsKL, NoiseKL float64
}

// result reports the solution of the problem.
func (s Settings) result(ctx context.Context, problem engine.Problem, solution *engine.Solution) (*Result, error) {
	p := parametersOf(solution.Model)
	order := problem.Listing(p.weights.Mean)
	r, err := report(solution.State, order)
	if err != nil {
		return nil, err
	}
	weights, analysers := r.LowRank.Density.Parameters()
	scorer := &pass.Scorer{Outlines: true}
	components := make([]analyser.Component, len(weights))
	for k, a := range analysers {
		outline := solution.Model.Scorer.Components[order[k]]
		outline.Offset = math.Log(weights[k])
		scorer.Components = append(scorer.Components, outline)
		if components[k] = (analyser.Component{Mean: a.Mean, Dof: a.Dof}); k > 0 && p.Shared {
			components[k].Shape = components[0].Shape
		} else if components[k].Shape, err = analyser.Plain(a.Loadings, a.Noise); err != nil {
			return nil, err
		}
	}
	scorer.Family = scoresOnly{analyser.NewScorer(components, p.Centre, 0)}
	lowRank := r.LowRank
	if r.Outcome, r.LogMax, err = problem.OutcomeOf(ctx, "", solution, r.Mixture, scorer); err != nil {
		return nil, err
	}
	r.LowRank = lowRank
	if s.Weights != nil && r.LogMax < -certain { // for the terms of the bound
		scorer := solution.Model.Scorer
		scorer.Family = scoresOnly{scorer.Family.(pass.RowWise)}
		scored, err := problem.Data.Summarize(ctx, &scorer, pass.Request{Diagonal: true, Entropy: true, Threads: s.Threads})
		if err != nil {
			return nil, err
		}
		r.Entropy = scored.Entropy
	}
	// A handful of rows is not measured by the number of columns here, and no component can sit on a pile.
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w fit.Warning) bool { return w.Kind == fit.OutlierComponent || w.Kind == fit.PointMass })
	return r, nil
}

// scoresOnly spares a pass the statistics of a scorer.
type scoresOnly struct{ pass.RowWise }

// report returns all of a result that follows from the state alone.
func report(state engine.State, order []int) (r *Result, err error) {
	p, summary := parametersOf(state.Model), state.Summary
	r = &Result{
		Parameters: freeParameters(p.LowRankModel, summary.Moments), LogMax: summary.LogMax,
		LogNormalizer: summary.LogNormalizer, Entropy: summary.Entropy, Counts: engine.Counts(summary.Moments), Weights: p.weights,
	}
	if p.noise.variances != nil {
		r.CoefficientsKL, r.NoiseKL = p.divergences()
	}
	r.LowRank = &fit.LowRank{LowRankModel: p.LowRankModel, Counts: lists.Pick(r.Counts, order)}
	for _, k := range order {
		r.LowRank.Sums = append(r.LowRank.Sums, summary.Moments[k].Sums)
	}
	weights, analysers := p.analysers(order)
	if r.Mixture, err = diagonal(weights, analysers); err != nil {
		return nil, err
	}
	if p.noise.variances != nil {
		p.widen(analysers, order)
	}
	r.LowRank.Density, err = mixture.NewLowRank(weights, analysers, len(weights))
	return r, err
}

// analysers returns the components in the given order, with their weights. Their loadings are
// turned to be orthogonal in units of the noise, the strongest first.
func (p *parameters) analysers(order []int) (weights []float64, analysers []mixture.FactorAnalyser) {
	for _, b := range p.blocks {
		means, loadings := b.inDataUnits(p.Centre)
		noise, roots, units := make([]float64, means.Columns), make([]float64, means.Columns), make([]float64, means.Columns)
		for j, precision := range b.precisions {
			noise[j], roots[j], units[j] = 1/precision, math.Sqrt(precision), 1/math.Sqrt(precision)
		}
		strengths, axes := linalg.Orthogonalize(loadings.Scaled(roots))
		turned := linalg.NewRect(p.Rank, means.Columns)
		if p.Rank == 0 {
			strengths = slices.DeleteFunc(strengths, func(s float64) bool { return s < faintest })
			turned = linalg.NewRect(len(strengths), means.Columns)
		}
		for l, strength := range strengths {
			floats.ScaleTo(turned.Row(l), math.Sqrt(strength), axes.Row(l))
		}
		byColumn := turned.Scaled(units).T().Data
		for i := range b.members {
			analysers = append(analysers, mixture.FactorAnalyser{Mean: means.Row(i), Loadings: byColumn, Noise: noise, Dof: p.dofs[len(analysers)]})
		}
	}
	weights = lists.Pick(p.weights.Mean, order)
	floats.Scale(1/floats.Sum(weights), weights)
	return weights, lists.Pick(analysers, order)
}

// widen turns the components into an approximation of the posterior predictive, which has no
// closed form. The doubt about the mean and the loadings joins the noise. Each column's noise is
// then a Student-t, whose degrees of freedom the component takes.
func (p *parameters) widen(analysers []mixture.FactorAnalyser, order []int) {
	for place, k := range order {
		b, a := p.blocks[min(k, len(p.blocks)-1)], &analysers[place]
		gain := 1.0
		for l := range b.units {
			if l < b.members { // averaged over the rows, so that components which share their noise still do
				gain += b.shrinkage.Row(l)[l] / max(b.mass, 1)
			} else {
				gain += min(b.doubt(l, l), 1)
			}
		}
		a.Noise = floats.ScaleTo(make([]float64, len(a.Noise)), gain, a.Noise)
		if dof := max(2*b.shape, leastDof); a.Dof == 0 || dof < a.Dof {
			a.Dof = dof
		}
	}
}

// Mixture implements [engine.Parameters]. It has only the variances.
func (p *parameters) Mixture() (*mixture.Mixture, error) {
	return diagonal(p.analysers(lists.UpTo(len(p.counts))))
}

// diagonal returns the mixture with the means and variances of the components.
func diagonal(weights []float64, analysers []mixture.FactorAnalyser) (*mixture.Mixture, error) {
	var means, variances [][]float64
	for k, a := range analysers {
		if means, variances = append(means, a.Mean), append(variances, a.Variances()); a.Dof > 0 {
			floats.Scale(a.Dof/(a.Dof-2), variances[k])
		}
	}
	return mixture.New(mixture.Diagonal, weights, means, variances)
}

// Parameters returns the number of free parameters of a fit.
func Parameters(l *fit.LowRank) int {
	moments := make([]rows.Moments, len(l.Counts))
	for k := range moments {
		moments[k] = rows.Moments{Count: l.Counts[k], Sums: l.Sums[k]}
	}
	return freeParameters(l.LowRankModel, moments)
}

// freeParameters counts the weights, the means, the noise, and the loadings less their rotations.
func freeParameters(model fit.LowRankModel, moments []rows.Moments) int {
	k, d := len(moments), len(model.Centre)
	count := k - 1 + k*d + d
	if model.Student {
		count += k
	}
	for _, group := range groups(model, moments) {
		sums, _ := analyser.SumsOf(group[floats.MaxIdx(engine.Counts(group))].Sums, d)
		q := sums.Rank()
		count += d*q - q*(q-1)/2
	}
	return count
}
