package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

// maxResampledValues limits the replicates times the parameters, all of which are held.
const maxResampledValues = 1 << 27

// An Interval is an estimate with its bootstrap standard error and percentile interval.
type Interval struct{ Estimate, StdErr, Low, High float64 }

// ParameterIntervals has an Interval for each number in the Parameters of a mixture, in the
// same places.
type ParameterIntervals struct {
	Level      float64
	Replicates int // that could be fitted

	Weights            []Interval // that of the noise comes last, if there is any
	Means, Covariances [][]Interval
	Warnings           []string
}

// Intervals refits a model to rows drawn with replacement, and returns intervals for its
// parameters. Each refit starts from the model, and its components are paired with the model's
// by [Match], so that labels cannot switch.
//
// The settings say how the model was fitted: Method, Prior and Control. The number of
// components, the structure and the noise are the model's own, and are taken as known.
func Intervals(ctx context.Context, x mat.Matrix, weights []float64, model *mixture.Mixture, settings *BootstrapSettings) (*ParameterIntervals, error) {
	b, err := settings.withDefaults(999)
	if err != nil {
		return nil, err
	}
	if model == nil {
		return nil, errors.New("intervals need a fitted model")
	}
	b.Components, b.Structures = []int{model.Len()}, []mixture.Structure{model.Structure()}
	_, b.Noise = model.Noise()
	s, data, err := prepare(x, weights, &b.Settings)
	if err != nil {
		return nil, err
	}
	if _, d := x.Dims(); d != model.Dim() {
		return nil, fmt.Errorf("the data have %d columns, but the model has %d", d, model.Dim())
	}
	estimates := flatten(model, Range(0, model.Len()-1))
	if len(estimates)*b.Replicates > maxResampledValues {
		return nil, fmt.Errorf("%d replicates of %d parameters are past the limit of %d numbers", b.Replicates, len(estimates), maxResampledValues)
	}

	draws, collapsed := make([][]float64, b.Replicates), make([]bool, b.Replicates)
	failures, err := s.replicate(ctx, data, b.Replicates, func(s *Settings, i int) (err error) {
		draws[i], collapsed[i], err = s.refit(ctx, data.bootstrap(s.random(forIntervals, i)), model)
		return err
	})
	if err != nil {
		return nil, err
	}
	if draws = slices.DeleteFunc(draws, func(draw []float64) bool { return draw == nil }); len(draws) < 2 {
		return nil, fmt.Errorf("the resamples could not be fitted: %w", cmp.Or(failures...))
	}

	p := &ParameterIntervals{Level: b.Level, Replicates: len(draws)}
	p.fill(model, summarize(estimates, draws, b.Level))
	if err := p.allowForFewValues(ctx, model, model.Structure(), data); err != nil {
		return nil, err
	}
	if failed := b.Replicates - len(draws); failed > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%d of %d resamples could not be fitted, and are left out: %v", failed, b.Replicates, cmp.Or(failures...)))
	}
	if n := len(slices.DeleteFunc(collapsed, func(c bool) bool { return !c })); n > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("in %d of %d resamples a component collapsed; its intervals rest on too few rows to be trusted", n, b.Replicates))
	}
	return p, nil
}

// refit returns the parameters that the rows give, in the order of the model's.
func (s *Settings) refit(ctx context.Context, data rowSet, model *mixture.Mixture) (values []float64, collapsed bool, _ error) {
	spec := s.specFor(model.Len(), model.Structure())
	spec.Start, spec.Restarts, spec.Tolerance = fit.Start{Model: model}, 0, cmp.Or(s.Tolerance, 1e-6)
	spec.Without |= fit.Moves | fit.Reseeding | fit.Diagnostics
	result, err := spec.Fit(ctx, data.x, data.weights)
	if err != nil {
		return nil, false, err
	}
	refitted := result.Common().Mixture
	partners, err := Match(model, refitted)
	if err != nil {
		return nil, false, err
	}
	if slices.Contains(partners, -1) {
		return nil, false, errors.New("a component was left with no rows")
	}
	r, likelihood := result.(*mle.Result)
	return flatten(refitted, partners), likelihood && len(r.Collapsed) > 0, nil
}

// flatten returns the weights, and then the mean and covariance of each component, in the
// given order.
func flatten(m *mixture.Mixture, order []int) (values []float64) {
	weights, means, covariances := m.Parameters()
	for _, k := range order {
		values = append(values, weights[k])
	}
	if noise, ok := m.Noise(); ok {
		values = append(values, noise.Weight)
	}
	for _, k := range order {
		values = append(append(values, means[k]...), covariances[k]...)
	}
	return values
}

// fill undoes flatten.
func (p *ParameterIntervals) fill(m *mixture.Mixture, intervals []Interval) {
	_, _, covariances := m.Parameters()
	d, size := m.Dim(), m.Dim()+len(covariances[0])
	weights := len(intervals) - m.Len()*size
	p.Weights = slices.Clip(intervals[:weights])
	for component := range slices.Chunk(intervals[weights:], size) {
		p.Means, p.Covariances = append(p.Means, component[:d:d]), append(p.Covariances, component[d:])
	}
}

func summarize(estimates []float64, draws [][]float64, level float64) []Interval {
	intervals, values := make([]Interval, len(estimates)), make([]float64, len(draws))
	for j, estimate := range estimates {
		for i, draw := range draws {
			values[i] = draw[j]
		}
		slices.Sort(values)
		intervals[j] = Interval{
			Estimate: estimate, StdErr: deviation(values),
			Low:  stat.Quantile((1-level)/2, stat.Empirical, values, nil),
			High: stat.Quantile((1+level)/2, stat.Empirical, values, nil),
		}
	}
	return intervals
}

// deviation returns the standard deviation. A covariance may be too large or too small to
// square, so this takes a norm, which scales its terms.
func deviation(values []float64) float64 {
	centred := slices.Clone(values)
	floats.AddConst(-values[0], centred) // so that equal values give exactly zero
	floats.AddConst(-stat.Mean(centred, nil), centred)
	return floats.Norm(centred, 2) / math.Sqrt(float64(len(values)-1))
}
