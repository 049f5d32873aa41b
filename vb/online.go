package vb

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/student"
	"github.com/gmm/gmm/rows"
)

// Update returns the fit after one more batch of rows, by stochastic variational inference
// (Hoffman et al. 2013). It leaves r as it is. The prior is held as the first fit used it,
// and the components keep their number and their places.
//
// Earlier rows are not seen again, so the ELBO and the log-likelihood of the new result are
// estimates from the running statistics. Threads limits the cores in use; zero means all.
func (r *Result) Update(ctx context.Context, x mat.Matrix, weights []float64, schedule fit.Schedule, threads int) (*Result, error) {
	weights = r.Rescale(weights)
	if r.Weights == nil {
		return nil, errors.New("an online update needs the prior on the weights, which a file does not keep for a type of your own; set Weights")
	}
	if r.LowRank != nil {
		return r.updateLowRank(ctx, x, weights, schedule, threads)
	}
	from := r.Online
	if from == nil {
		from = &fit.Online{Rows: r.Weight, Moments: r.Posterior.statistics(r.Rounding), Entropy: r.ELBO.Entropy}
		if !r.Posterior.gaussian() {
			from.LogNormalizer = r.ELBO.Likelihood + r.ELBO.Assignments + r.ELBO.Entropy
		}
	}
	update := &rule{
		structure: r.Posterior.Covariance, weights: r.Weights,
		gaussians: &conjugate.Prior{First: r.Posterior.Prior, Rounding: r.Rounding, Tied: r.Posterior.tied(), Student: r.Posterior.Dof != nil, Threads: threads},
	}
	if categories := r.Posterior.Categories; categories != nil {
		update.levels, update.categoryPrior = categories.Prior.Levels(), categories.Prior
	}
	stepped, err := engine.Step(ctx, update, *from, x, weights, schedule, threads)
	if err != nil {
		return nil, err
	}
	next, err := update.report(stepped.State, r.Posterior.Listing)
	if err != nil {
		return nil, err
	}
	next.Outcome = stepped.Outcome(&r.Outcome, next.Mixture, r.Posterior.Listing)
	return next, nil
}

// Needs implements [engine.Needy].
func (r *rule) Needs() (statistics family.Statistics, side int) {
	if r.levels == nil {
		return nil, 0
	}
	return r.levels, len(r.levels)
}

// statistics returns moments of which q is the conjugate update: 10.60 to 10.63, backwards.
// Tied components get shares of their pooled scatter.
func (q *Posterior) statistics(rounding []float64) []rows.Moments {
	var all []rows.Moments
	for _, factor := range conjugate.AppendFactors(nil, q.Components, q.tied()) {
		counts := slices.Clone(q.Counts[len(all):][:len(factor)])
		for k := 0; q.Dof != nil && k < len(factor); k++ {
			counts[k] = max(0, factor[k].MeanPrecision-q.Prior.MeanPrecision) // Σ r E[u]
		}
		scatter := slices.Clone(factor[0].Precision.Scale())
		floats.Sub(scatter, q.Prior.Precision.Scale())
		means := make([][]float64, len(factor))
		for k, c := range factor {
			m := rows.MomentsOf(c.Mean, c.MeanPrecision, len(scatter) == len(c.Mean))
			if counts[k] > 1e-6*c.MeanPrecision { // or else x̄ is lost in rounding error
				m.Add(rows.Moments{Count: q.Prior.MeanPrecision, Mean: q.Prior.Mean}, -1)
			}
			means[k] = m.Mean
			floats.Add(scatter, m.Scatter)
		}
		total := floats.Sum(counts)
		if rounding != nil {
			linalg.AddDiagonal(scatter, -total, rounding)
		}
		for k, count := range counts {
			m := rows.Moments{Count: count, Mean: means[k], Scatter: make([]float64, len(scatter))}
			if count > 0 {
				floats.AddScaled(m.Scatter, count/total, scatter)
			}
			if q.Dof != nil {
				m.Sums = student.Usual.Sums(q.Dof[len(all)], q.Counts[len(all)], count)
			}
			if q.Categories != nil {
				m.Sums = append(m.Sums, slices.Concat(q.Categories.Counts[len(all)]...)...)
			}
			all = append(all, m)
		}
	}
	return all
}
