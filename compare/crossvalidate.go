package compare

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/mle"
)

// crossValidate scores the cells on held-out rows. Each fold is fitted from starts made of its
// own training rows. To start from the fit to all the rows would be cheaper, but a component
// that owes its place to some held-out rows keeps it, which favours too many components.
func (s *Settings) crossValidate(ctx context.Context, data rowSet, t *Table, cells []*Cell, tick func()) error {
	folds := data.deal(s.Folds, s.random(forFolds, 0))
	if folds == nil {
		t.warn("there are too few rows for %d-fold cross-validation", s.Folds)
		return nil
	}
	models := make([]mle.Model, len(cells))
	for i, c := range cells {
		models[i] = mle.Model{Components: c.Components, Covariance: c.Structure}
	}
	effort := mle.Rough
	if s.Criterion == CrossValidation {
		effort = mle.Searching
	}

	heldWeights, sums, failures := make([]float64, s.Folds), make([][]float64, s.Folds), make([]error, s.Folds)
	jobs, inner := s.spread(data, s.Folds)
	err := parallel.For(ctx, jobs, s.Folds, func(_, fold int) error {
		training, held := data.divide(folds, fold)
		refits, err := inner.fitAll(ctx, training, models, effort, tick)
		if err != nil {
			return err
		}
		for _, refit := range refits {
			failures[fold] = cmp.Or(failures[fold], refit.Err)
		}
		heldWeights[fold] = held.weight()
		sums[fold], err = inner.logLikelihoods(ctx, refits, held)
		return err
	})
	if err != nil {
		return err
	}

	if failure := cmp.Or(failures...); failure != nil {
		t.warn("some models have no cross-validated score, since the rows outside a fold could not be fitted: %v", failure)
	}

	total := floats.Sum(heldWeights)
	for i, c := range cells {
		var mean, squares float64
		for fold := range sums {
			mean += sums[fold][i] / total
		}
		for fold, weight := range heldWeights {
			deviation := sums[fold][i]/weight - mean
			squares += weight * deviation * deviation
		}
		c.CrossValidated, c.CrossValidatedStdErr = mean, math.Sqrt(squares/total/float64(s.Folds-1))
	}
	return nil
}

// logLikelihoods returns that of the held rows under each fit, or NaN where the fit failed.
func (s *Settings) logLikelihoods(ctx context.Context, fits []Cell, held rowSet) ([]float64, error) {
	sums := make([]float64, len(fits))
	return sums, parallel.For(ctx, s.Threads, len(fits), func(_, i int) error {
		if fits[i].Err != nil {
			sums[i] = math.NaN()
			return nil
		}
		prediction, err := fits[i].Fit.Density().WithThreads(1).Predict(ctx, held.x)
		if err != nil {
			return err
		}
		for row, logDensity := range prediction.LogDensity {
			sums[i] += lists.Weight(held.weights, row) * logDensity
		}
		return nil
	})
}
