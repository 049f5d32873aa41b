package mle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/rows"
)

// ProportionsResult is a fit of the weights alone.
type ProportionsResult struct {
	Weights       []float64
	LogLikelihood float64
	Trace         []float64 // the log-likelihood after each iteration
	Status        fit.Status
}

// ProportionsSettings limit a fit of the weights alone. Nil and zero fields mean the
// defaults of [fit.Control].
type ProportionsSettings struct {
	MaxIterations int
	Tolerance     float64 // in nats per row, or fit.NoTolerance
}

// Proportions finds by EM the weights of components that are known, and need not be
// Gaussian. Entry (n, k) of logLikelihoods is log p(row n | component k), and may be -Inf.
// A weight counts as that many copies of its row, and nil weights are all 1.
//
// The log-likelihood is concave in the weights, so its gradient g bounds what is still to
// gain by maxₖ gₖ - N. The fit ends when that is within the tolerance.
func Proportions(ctx context.Context, logLikelihoods mat.Matrix, weights []float64, settings *ProportionsSettings) (*ProportionsResult, error) {
	s := *cmp.Or(settings, &ProportionsSettings{})
	s.MaxIterations, s.Tolerance = cmp.Or(s.MaxIterations, fit.DefaultMaxIterations), cmp.Or(s.Tolerance, fit.DefaultTolerance)
	if s.MaxIterations < 0 || s.Tolerance != fit.NoTolerance && !(s.Tolerance > 0) {
		return nil, fmt.Errorf("MaxIterations (%d) and Tolerance (%g) must be positive", s.MaxIterations, s.Tolerance)
	}
	known, err := newKnownComponents(logLikelihoods, weights)
	if err != nil {
		return nil, err
	}
	k := len(known.likelihoods) / len(known.weights)
	result := &ProportionsResult{Weights: slices.Repeat([]float64{1 / float64(k)}, k), Status: fit.IterationLimit}
	gradient := make([]float64, k)
	known.evaluate(gradient, result.Weights)
	for range s.MaxIterations {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// πₖ ← Σₙ rₙₖ / N = πₖ gₖ / N
		floats.Mul(result.Weights, gradient)
		floats.Scale(1/floats.Sum(result.Weights), result.Weights)
		result.LogLikelihood = known.evaluate(gradient, result.Weights)
		result.Trace = append(result.Trace, result.LogLikelihood)
		if floats.Max(gradient)/known.total-1 < s.Tolerance {
			result.Status = fit.Converged
			break
		}
	}
	return result, nil
}

// knownComponents holds each row's likelihoods, divided by the largest of them.
type knownComponents struct {
	likelihoods, weights []float64
	total, logScale      float64 // Σ w, and Σ w log of the divisors
}

func newKnownComponents(logLikelihoods mat.Matrix, weights []float64) (*knownComponents, error) {
	if logLikelihoods == nil || logLikelihoods == (*mat.Dense)(nil) {
		return nil, errors.New("there are no rows")
	}
	n, k := logLikelihoods.Dims()
	if weights == nil {
		weights = slices.Repeat([]float64{1}, n)
	}
	if len(weights) != n {
		return nil, fmt.Errorf("there are %d weights for %d rows", len(weights), n)
	}
	known, row := &knownComponents{}, make([]float64, k)
	for i, weight := range weights {
		largest := floats.Max(mat.Row(row, i, logLikelihoods))
		switch {
		case !(weight >= 0) || math.IsInf(weight, 0):
			return nil, rows.Errorf("%v has the weight %g, but weights must be finite and not negative", rows.Row(i), weight)
		case weight == 0:
			continue
		case floats.HasNaN(row) || math.IsInf(largest, 1):
			return nil, rows.Errorf("%v has a log-likelihood that is NaN or +Inf", rows.Row(i))
		case math.IsInf(largest, -1):
			return nil, rows.Errorf("%v is impossible under every component", rows.Row(i))
		}
		for _, l := range row {
			known.likelihoods = append(known.likelihoods, math.Exp(l-largest))
		}
		known.weights = append(known.weights, weight)
		known.total, known.logScale = known.total+weight, known.logScale+weight*largest
	}
	if known.total == 0 {
		return nil, errors.New("there are no rows of positive weight")
	}
	return known, nil
}

// evaluate returns the log-likelihood at the proportions, and fills in its gradient.
func (c *knownComponents) evaluate(gradient, proportions []float64) float64 {
	clear(gradient)
	logLikelihood := c.logScale
	for i, weight := range c.weights {
		row := c.likelihoods[i*len(gradient):][:len(gradient)]
		density := floats.Dot(row, proportions)
		floats.AddScaled(gradient, weight/density, row)
		logLikelihood += weight * math.Log(density)
	}
	return logLikelihood
}
