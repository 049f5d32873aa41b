package mle

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/covariance"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// onlineFloor is the floor of online updates, as a share of the least variance that the
// first fit gave each column.
const onlineFloor = 1e-6

// Update returns the fit after one more batch of rows, by stepwise EM (Cappé and Moulines
// 2009). It leaves r as it is. The components keep their number and their places, and the
// settings of the first fit, such as its ridge, still hold.
//
// Earlier rows are not seen again, so the log-likelihood and the criteria of the new result
// are estimates from the running statistics. Threads limits the cores in use; zero means all.
func (r *Result) Update(ctx context.Context, x mat.Matrix, weights []float64, schedule fit.Schedule, threads int) (*Result, error) {
	weights = r.Rescale(weights)
	if r.LowRank != nil {
		return r.updateLowRank(ctx, x, weights, schedule, threads)
	}
	noise, hasNoise := r.Mixture.Noise()
	var s Settings
	if err := r.Settings.Restore(s.Options()); err != nil {
		return nil, err
	}
	switch {
	case r.Method != "mle":
		return nil, fmt.Errorf("online updates are not supported for the method %s: use mle, vb or dpmm", r.Method)
	case r.Parameters != (&Settings{Noise: hasNoise, Family: s.Family}).freeParameters(r.point()):
		return nil, errors.New("online updates are not supported for a fit with fixed parameters")
	}
	from := r.Online
	if from == nil {
		from = r.statistics(s.Ridge)
	}
	update := &rule{
		covariance: covariance.Problem{Structure: r.point().Structure(), Threads: threads},
		ridge:      s.Ridge,
		total:      from.Moments[0],
		rowWeight:  1,
		student:    r.Tails != nil,
	}
	if s.Has(fit.Floor) {
		update.covariance.Floor = from.Floor
	}
	for _, m := range from.Moments[1:] {
		update.total = update.total.Merge(m)
	}
	if hasNoise {
		update.noise = &noise
	}
	stepped, err := engine.Step(ctx, update, *from, x, weights, schedule, threads)
	if err != nil {
		return nil, err
	}
	next, _, err := stepped.Model.Parameters.(*parameters).report(nil)
	if err != nil {
		return nil, err
	}
	next.Outcome, next.Parameters = stepped.Outcome(&r.Outcome, next.Mixture, nil), r.Parameters
	next.setCriteria(stepped.Online.LogMax)

	next.Collapsed = slices.Clone(stepped.Model.Collapsed)
	if next.Collapsed != nil {
		next.Warnings = []fit.Warning{{Kind: fit.Collapsed, Components: next.Collapsed,
			Text: "collapsed: the latest rows there do not vary in some direction, so the variance is held at the floor; use larger batches or smaller steps"}}
	}
	return next, nil
}

// statistics returns those of which the fitted mixture is the M-step.
func (r *Result) statistics(ridge float64) *fit.Online {
	d := r.Mixture.Dim()
	weights, means, covariances := r.point().Parameters()
	online := &fit.Online{Rows: r.Weight, LogMax: (r.BIC - r.ICL) / 2, Floor: slices.Repeat([]float64{math.Inf(1)}, d)}
	for k, weight := range weights {
		unit := rows.Moments{Count: 1, Mean: means[k], Scatter: covariances[k]}
		moments := unit.Scale(weight * r.Weight)
		linalg.AddDiagonal(moments.Scatter, -moments.Count, slices.Repeat([]float64{ridge}, d)) // each M-step adds it again
		if r.Tails != nil {                                                                     // at a maximum, Σ r E[u] is Σ r
			moments.Sums = noPrior.Sums(r.Tails.Dof[k], moments.Count, moments.Count)
		}
		online.Moments = append(online.Moments, moments)
		for j, variance := range linalg.Diagonal(covariances[k], d) {
			online.Floor[j] = min(online.Floor[j], onlineFloor*variance)
		}
	}
	if noise, ok := r.Mixture.Noise(); ok {
		online.Noise = noise.Weight * r.Weight
	}
	if r.Tails != nil {
		online.LogNormalizer = r.LogLikelihood
		return online
	}
	online.Entropy = r.LogLikelihood - engine.TotalScore(engine.ScorerOf(r.Mixture), &pass.Summary{Moments: online.Moments, Noise: online.Noise})
	return online
}
