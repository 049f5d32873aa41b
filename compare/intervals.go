package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

// maxResampledValues limits the replicates times the parameters, all of which are held.
const maxResampledValues = 1 << 27

// An Interval is an estimate with the standard error and the central interval of its draws.
type Interval struct{ Estimate, StdErr, Low, High float64 }

// ParameterIntervals has an Interval for each number in the Parameters of a mixture, in the
// same places.
type ParameterIntervals struct {
	Level      float64
	Replicates int  // that could be fitted
	Posterior  bool // the draws are from the posterior, and not from a bootstrap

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
	spec := s.specFor(model.Len(), model.Structure())
	spec.Restarts, spec.Tolerance = 0, cmp.Or(s.Tolerance, refitTolerance)
	return b.bootstrap(ctx, model, model, data, data.bootstrap, refitFrom(model, spec))
}

// refitTolerance is in nats per row. What a refit then lacks is far below a standard error.
const refitTolerance = 1e-6

// A refit returns the parameters that the rows give, in the order of a model's.
type refit func(ctx context.Context, data rowSet, threads int) (values []float64, collapsed bool, _ error)

// bootstrap returns the intervals of a model, whose density labels the rows.
func (b *BootstrapSettings) bootstrap(ctx context.Context, model *mixture.Mixture, density mixture.Density, data rowSet,
	resample func(*rand.Rand) rowSet, again refit) (*ParameterIntervals, error) {
	draws, err := b.roomForDraws(model)
	if err != nil {
		return nil, err
	}
	collapsed := make([]bool, b.Replicates)
	failures, err := b.replicate(ctx, data, b.Replicates, func(s *Settings, i int) (err error) {
		draws[i], collapsed[i], err = again(ctx, resample(s.random(forIntervals, i)), s.Threads)
		return err
	})
	if err != nil {
		return nil, err
	}
	if draws = slices.DeleteFunc(draws, func(draw []float64) bool { return draw == nil }); len(draws) < 2 {
		return nil, fmt.Errorf("the resamples could not be fitted: %w", cmp.Or(failures...))
	}

	p := intervalsFrom(model, draws, b.Level)
	if err := p.allowForFewValues(ctx, density, model.Structure(), data); err != nil {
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

// roomForDraws returns a place for each replicate's parameters, unless they would be too many.
func (b *BootstrapSettings) roomForDraws(model *mixture.Mixture) ([][]float64, error) {
	if size := len(flatten(model, lists.UpTo(model.Len()))); size*b.Replicates > maxResampledValues {
		return nil, fmt.Errorf("%d replicates of %d parameters are past the limit of %d numbers", b.Replicates, size, maxResampledValues)
	}
	return make([][]float64, b.Replicates), nil
}

func intervalsFrom(model *mixture.Mixture, draws [][]float64, level float64) *ParameterIntervals {
	p := &ParameterIntervals{Level: level, Replicates: len(draws)}
	p.fill(model, summarize(flatten(model, lists.UpTo(model.Len())), draws, level))
	return p
}

// refitFrom returns the refit that runs the spec from the model, and keeps its components.
func refitFrom(model *mixture.Mixture, spec method.Spec) refit {
	spec.Start = fit.Start{Model: model}
	spec.Without |= fit.Moves | fit.Reseeding | fit.Diagnostics
	return func(ctx context.Context, data rowSet, threads int) ([]float64, bool, error) {
		spec := spec
		spec.Threads = threads
		result, err := spec.Fit(ctx, data.x, data.weights)
		if err != nil {
			return nil, false, err
		}
		values, err := flattenLike(model, result.Common().Mixture)
		r, likelihood := result.(*mle.Result)
		return values, likelihood && len(r.Collapsed) > 0, err
	}
}

// flattenLike flattens a mixture in the order of the model's components that it matches. The heavy
// ones count for more, or a tiny one that has no counterpart could take a heavy one's.
func flattenLike(model, m *mixture.Mixture) ([]float64, error) {
	weights, _, _ := model.Parameters()
	partners, err := matchWeighted(model, m, weights)
	if err != nil {
		return nil, err
	}
	if slices.Contains(partners, -1) {
		return nil, errors.New("a component was left with no rows")
	}
	return flatten(m, partners), nil
}

// flatten returns the weights, and then the mean and covariance of each component, in the
// given order.
func flatten(m *mixture.Mixture, order []int) (values []float64) {
	weights, means, covariances := m.Parameters()
	values = lists.Pick(weights, order)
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
