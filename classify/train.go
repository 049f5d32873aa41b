package classify

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

const (
	// fullSearchRows is the rows per column from which a class is searched with full covariances.
	fullSearchRows = 5

	// EM for missing values ends when an iteration gains less than this many nats per row.
	completionGain  = 1e-4
	completionSteps = 100
)

// A trainer holds the training rows, in the columns that are used.
type trainer struct {
	*Settings
	labelled
	form       priors.Form
	profile    *profile.Profile
	incomplete bool
}

// train returns the density of each class: with the components that vb finds, or with one
// each if that predicts better.
func (t *trainer) train(ctx context.Context, result *Result) ([]*mixture.Predictive, error) {
	members := t.members()
	found := make([]*mat.Dense, len(members))
	threads, inner := t.Threads, 1
	if len(t.class) > 20_000 { // one class is work enough for all cores
		threads, inner = 1, t.Threads
	}
	err := parallel.For(ctx, threads, len(members), func(_, k int) (err error) {
		if found[k], err = t.findComponents(ctx, members[k], inner); err != nil {
			return fmt.Errorf("class %q: %w", t.names[k], err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	layouts := []*layout{newLayout(members, make([]*mat.Dense, len(members)))}
	if split := newLayout(members, found); len(split.classOf) > len(members) {
		layouts = append(layouts, split)
	}

	var best *layout
	least := math.Inf(1)
	for _, l := range layouts {
		if err := t.summarize(ctx, l, firstShrinkage); err != nil {
			return nil, err
		}
		shrinkage, loss, err := t.tune(ctx, l)
		if err != nil {
			return nil, err
		}
		if best == nil || loss < least {
			best, least, result.Shrinkage = l, loss, shrinkage
		}
	}
	if t.incomplete {
		if err := t.summarize(ctx, best, result.Shrinkage); err != nil {
			return nil, err
		}
	}
	return t.densities(ctx, best, result.Shrinkage)
}

// findComponents returns the responsibilities of a variational fit to one class's rows, or
// nil for a single component. It looks only at the columns that vary within the class.
func (t *trainer) findComponents(ctx context.Context, members []int, threads int) (*mat.Dense, error) {
	own := labelled{x: linalg.PickRows(t.x, members), weights: lists.Pick(t.weights, members)}
	columns, _ := own.varying()
	if t.MaxComponents == 1 || columns == nil || floats.Sum(own.weights) < 6 {
		return nil, nil
	}
	x := pickColumns(own.x, columns)
	settings := &vb.Settings{
		MaxComponents: min(t.MaxComponents, len(members)), Covariance: cmp.Or(t.Covariance, mixture.Full),
		Control: fit.Control{Seed: t.Seed, Threads: threads, Tolerance: 1e-4, Restarts: 1, Without: fit.Diagnostics},
	}
	if rowsPerColumn := int(floats.Sum(own.weights)) / len(columns); rowsPerColumn < fullSearchRows {
		// So few rows cannot support many full covariances, and searching among them is slow.
		settings.Covariance = mixture.Diagonal
		settings.MaxComponents = min(cmp.Or(settings.MaxComponents, len(members)), max(2, rowsPerColumn))
	}
	result, err := vb.Fit(ctx, x, own.weights, settings)
	if err != nil || result.Mixture.Len() == 1 {
		return nil, err
	}
	responsibilities := mat.NewDense(len(members), result.Mixture.Len(), nil)
	return responsibilities, result.Predictive.WithThreads(threads).Responsibilities(ctx, responsibilities, x)
}

// summarize sets the components' moments. Missing values are integrated out by EM under the
// given prior.
func (t *trainer) summarize(ctx context.Context, l *layout, shrinkage Shrinkage) error {
	var values, weights []float64
	var labels []int
	for i, parts := range l.parts {
		for _, p := range parts {
			values, weights, labels = append(values, t.x.RawRowView(i)...), append(weights, p.share*t.weights[i]), append(labels, p.component)
		}
	}
	data := pass.FromRows(values, len(t.profile.Columns), weights, labels)
	scorer := &pass.Scorer{Components: slices.Repeat([]pass.Component{t.profile.Independent()}, len(l.classOf))}
	previous := math.Inf(-1)
	for range completionSteps {
		summary, err := data.Summarize(ctx, scorer, pass.Request{Diagonal: t.form != priors.Full, Threads: t.Threads})
		if err != nil {
			return err
		}
		l.moments = summary.Moments
		if !t.incomplete || math.Abs(summary.LogNormalizer-previous) < completionGain*data.Weight() {
			break
		}
		previous = summary.LogNormalizer
		gaussians, err := t.gaussians(ctx, l, shrinkage)
		if err != nil {
			return err
		}
		scorer = engine.ScorerOf(gaussians)
	}
	return nil
}

// gaussians returns the components' expected Gaussians, with equal weights.
func (t *trainer) gaussians(ctx context.Context, l *layout, shrinkage Shrinkage) (*mixture.Mixture, error) {
	posteriors, err := t.posteriors(ctx, l, shrinkage)
	if err != nil {
		return nil, err
	}
	var means, covariances [][]float64
	for _, q := range posteriors {
		w := q.Precision
		means = append(means, q.Mean)
		covariances = append(covariances, floats.ScaleTo(make([]float64, len(w.Scale())), 1/(w.Dof()-t.form.MinDof(len(q.Mean))), w.Scale()))
	}
	return mixture.New(t.Covariance, slices.Repeat([]float64{1 / float64(len(means))}, len(means)), means, covariances)
}

// posteriors returns each component's. The prior on a mean is flat: the limit β₀ → 0 of 10.60
// to 10.63. As in vb, n rows gain the scatter of n rounding errors.
func (t *trainer) posteriors(ctx context.Context, l *layout, shrinkage Shrinkage) ([]priors.NormalWishart, error) {
	prior, err := t.prior(l.moments, shrinkage)
	if err != nil {
		return nil, err
	}
	rounding, posteriors := t.profile.Rounding(), make([]priors.NormalWishart, len(l.moments))
	return posteriors, parallel.For(ctx, t.Threads, len(l.moments), func(_, k int) error {
		m := l.moments[k].Scale(1)
		linalg.AddDiagonal(m.Scatter, m.Count, rounding)
		precision, err := prior.Update(m.Count, m.Scatter)
		posteriors[k] = priors.NormalWishart{Mean: m.Mean, MeanPrecision: m.Count, Precision: precision}
		return err
	})
}

// densities returns each class's mixture of its components' predictives.
func (t *trainer) densities(ctx context.Context, l *layout, shrinkage Shrinkage) ([]*mixture.Predictive, error) {
	posteriors, err := t.posteriors(ctx, l, shrinkage)
	if err != nil {
		return nil, err
	}
	weights, students := make([][]float64, len(t.names)), make([][]mixture.Student, len(t.names))
	for k, class := range l.classOf {
		weights[class], students[class] = append(weights[class], l.moments[k].Count), append(students[class], posteriors[k].Predictive())
	}
	densities := make([]*mixture.Predictive, len(t.names))
	for class, w := range weights {
		floats.Scale(1/floats.Sum(w), w)
		if densities[class], err = mixture.NewPredictive(w, students[class], len(w)); err != nil {
			return nil, fmt.Errorf("class %q: %w", t.names[class], err)
		}
	}
	return densities, nil
}
