package gibbs

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Limits on a run. Past one it is refused before anything is allocated.
const (
	MaxSweeps = 10_000_000

	// maxValues limits the kept labels, and the copies that weights make of the rows.
	maxValues = 1 << 28
)

// NoBurnIn, as a BurnIn, keeps every sweep.
const NoBurnIn = -1

// Settings say what to sample. Nil and the zero value both mean the defaults.
type Settings struct {
	// Covariance is full (the default), tied, diag or spherical.
	Covariance mixture.Structure

	// Prior fixes some or all of the prior. Its Concentration is α, 0.1 by default. What is left
	// open is taken from a dpmm fit with the same settings, and then held.
	Prior priors.Spec

	// ConcentrationPrior, if not nil, has α sampled under this prior.
	ConcentrationPrior *priors.Gamma

	// Sweeps is the number of sweeps after the burn-in: by default 1,000, falling to 100
	// between 10,000 and 100,000 rows. BurnIn defaults to a fifth of it.
	Sweeps, BurnIn int

	// Samples is how many partitions are kept, at even spacing: by default 200, and fewer
	// past 150,000 rows. It is at most Sweeps.
	Samples int

	// Start is the first partition if it has Labels or a Model. By default that is the dpmm fit's.
	Start fit.Start

	// Without switches off fit.Moves (the split-merge steps), fit.Rounding, fit.LearnedPrior or
	// fit.Diagnostics. The sampler has none of the other features.
	Without fit.Feature

	// Seed decides every random choice.
	Seed uint64

	// Threads limits the cores for the dpmm fit; zero means all. A chain runs on one.
	Threads int

	// Hook, if not nil, is called after each sweep, those of the burn-in too. An error from it
	// ends the run and is returned.
	Hook func(fit.Progress) error
}

// Fit samples partitions of the rows of x. A weight counts as that many copies of its row,
// so it must be a whole number; nil weights are all 1. Missing values are not supported,
// and there is no FitSource: the sampler holds every row and its label.
func Fit(ctx context.Context, x mat.Matrix, weights []float64, settings *Settings) (*Result, error) {
	s := *cmp.Or(settings, &Settings{})
	data, err := pass.Load(x, weights)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkData(data, weights), s.resolve(int(data.Weight()))); err != nil {
		return nil, err
	}
	pilot, err := dpmm.Fit(ctx, x, weights, &dpmm.Settings{
		Covariance: s.Covariance, Prior: s.Prior, ConcentrationPrior: s.ConcentrationPrior,
		Control: fit.Control{
			Seed: s.Seed, Threads: s.Threads, Start: s.Start,
			Without: s.Without & (fit.Rounding | fit.LearnedPrior | fit.Diagnostics),
		},
	})
	if err != nil {
		return nil, err
	}
	c, err := s.start(ctx, x, weights, pilot)
	if err != nil {
		return nil, err
	}
	result := &Result{Variational: pilot, Prior: pilot.Prior, ConcentrationPrior: s.ConcentrationPrior, Rounding: pilot.Rounding, BurnIn: s.BurnIn}
	alphas, err := s.run(ctx, c, result)
	if err != nil {
		return nil, err
	}
	if err := result.summarize(ctx, c, alphas, s.Without&fit.Diagnostics == 0); err != nil {
		return nil, err
	}
	final, err := data.Summarize(ctx, engine.ScorerOf(result.Mixture), pass.Request{Diagonal: true, Threads: s.Threads})
	if err != nil {
		return nil, err
	}
	result.LogLikelihood, result.Settings = final.LogNormalizer, option.Record(s.Options())
	result.keepFirstCopies(weights)
	return result, nil
}

func checkData(data *pass.Data, weights []float64) error {
	for j, column := range data.Columns() {
		if column.Missing > 0 {
			return rows.Errorf("%v has missing values, which are not supported by the Gibbs sampler; use dpmm, or impute them", rows.Column(j))
		}
	}
	if i := slices.IndexFunc(weights, func(w float64) bool { return w != math.Floor(w) }); i >= 0 {
		return rows.Errorf("%v has the weight %g: fractional weights are not supported by the Gibbs sampler, which places each copy of a row", rows.Row(i), weights[i])
	}
	if _, d := data.Dims(); data.Weight()*float64(d+8) > maxValues {
		return fmt.Errorf("%g rows, counting weights as copies, are past the Gibbs sampler's limit of %d for %d columns; use dpmm", data.Weight(), maxValues/(d+8), d)
	}
	return nil
}

// resolve checks the run's lengths for n rows, and fills in their defaults.
func (s *Settings) resolve(n int) error {
	n = max(n, 1)
	switch {
	case s.Sweeps < 0 || s.Sweeps > MaxSweeps:
		return fmt.Errorf("%d sweeps: there must be from 1 to %d", s.Sweeps, MaxSweeps)
	case s.BurnIn < NoBurnIn || s.BurnIn > MaxSweeps:
		return fmt.Errorf("a burn-in of %d sweeps: it must be from 0 to %d", s.BurnIn, MaxSweeps)
	}
	s.Sweeps = cmp.Or(s.Sweeps, min(1000, max(100, 10_000_000/n)))
	s.BurnIn = max(0, cmp.Or(s.BurnIn, s.Sweeps/5))
	if most := min(s.Sweeps, maxValues/n); s.Samples < 0 || s.Samples > most {
		return fmt.Errorf("%d samples: from 1 to %d can be kept of %d sweeps over %d rows", s.Samples, most, s.Sweeps, n)
	}
	s.Samples = cmp.Or(s.Samples, min(s.Sweeps, 200, max(8, 30_000_000/n)))
	return nil
}

// start returns the chain at its first partition, with each row copied as often as its weight says.
func (s *Settings) start(ctx context.Context, x mat.Matrix, weights []float64, pilot *dpmm.Result) (*chain, error) {
	labels := s.Start.Labels
	if labels == nil {
		prediction, err := cmp.Or(s.Start.Model, pilot.Mixture).WithThreads(s.Threads).Predict(ctx, x)
		if err != nil {
			return nil, err
		}
		labels = prediction.Cluster
	}
	_, d := x.Dims()
	n := int(pilot.Weight)
	values, copies, row := make([]float64, 0, n*d), make([]int, 0, n), make([]float64, d)
	for i, label := range labels {
		mat.Row(row, i, x)
		for range copiesOf(i, weights) {
			values, copies = append(values, row...), append(copies, label)
		}
	}
	_, tied, err := priors.FormOf(s.Covariance)
	if err != nil {
		return nil, err
	}
	return newChain(newModel(len(copies), pilot.Posterior.Prior, tied, pilot.Rounding), values, copies, pilot.Prior.Concentration, s.Seed)
}

// run makes the sweeps and records them in r. It returns α at each kept sample.
func (s *Settings) run(ctx context.Context, c *chain, r *Result) (alphas []float64, _ error) {
	// The number of proposals must not depend on the state. One costs about 1/K² of a sweep.
	proposals := 0
	if s.Without&fit.Moves == 0 {
		proposals = r.Variational.Mixture.Len()
	}
	for sweep := range s.BurnIn + s.Sweeps {
		for range proposals {
			accepted, err := c.splitMerge()
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			if r.Proposed++; accepted {
				r.Accepted++
			}
		}
		if err := c.sweep(ctx); err != nil {
			return nil, err
		}
		if s.ConcentrationPrior != nil {
			c.drawConcentration(*s.ConcentrationPrior)
		}
		logProb, err := c.logProb()
		if err != nil {
			return nil, err
		}
		r.Trace, r.Clusters, r.Concentrations = append(r.Trace, logProb), append(r.Clusters, len(c.clusters)), append(r.Concentrations, c.alpha)
		if done := int64(sweep + 1 - s.BurnIn); done*int64(s.Samples) >= int64(len(alphas)+1)*int64(s.Sweeps) {
			r.Samples, alphas = append(r.Samples, c.labels()), append(alphas, c.alpha)
		}
		if err := s.report(c, r); err != nil {
			return nil, err
		}
	}
	return alphas, nil
}

func (s *Settings) report(c *chain, r *Result) error {
	if s.Hook == nil {
		return nil
	}
	groups, alpha := c.moments(), c.alpha
	for k := range groups {
		groups[k] = groups[k].Scale(1)
	}
	return s.Hook(fit.Progress{
		Iteration: len(r.Trace), Rows: c.n, Objective: r.Trace[len(r.Trace)-1], Counts: engine.Counts(groups),
		Mixture: func() (*mixture.Mixture, error) {
			q, err := c.given(groups, alpha, r.Variational.Posterior.Covariance)
			if err != nil {
				return nil, err
			}
			return q.Mixture()
		},
	})
}
