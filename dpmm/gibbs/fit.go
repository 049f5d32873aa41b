package gibbs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Limits on a run. Past one it is refused before anything is allocated.
const (
	MaxSweeps = 10_000_000 // of all chains together
	MaxChains = 64

	// maxValues limits the kept labels, and the copies that weights make of the rows.
	maxValues = 1 << 28
)

const defaultChains = 4

// NoBurnIn, as a BurnIn, keeps every sweep.
const NoBurnIn = -1

// Settings say what to sample. Nil and the zero value both mean the defaults.
type Settings struct {
	// Covariance is full (the default), tied, diag or spherical.
	Covariance mixture.Structure

	// Prior fixes some or all of the prior. Its Concentration is α, 0.1 by default, and its Mean
	// that of the rows. What else is left open is sampled.
	Prior priors.Spec

	// Hierarchy, if not nil, replaces the default prior on what is sampled of Prior.
	Hierarchy *priors.Hierarchy

	// ConcentrationPrior, if not nil, has α sampled under this prior.
	ConcentrationPrior *priors.Gamma

	// Weights, if not nil, replaces the Dirichlet process, as in [dpmm.Settings].
	Weights priors.Exchangeable

	// Chains is the number of chains, 4 by default.
	Chains int

	// Sweeps is the number of sweeps of each chain after the burn-in. By default the chains run
	// on until they have converged, or have made SweepLimit. That defaults to a fixed amount of
	// work, and at most 50,000. BurnIn defaults to a fifth of the sweeps.
	Sweeps, SweepLimit, BurnIn int

	// Samples is how many partitions are kept of all chains, at even spacing: by default 200,
	// and fewer past 150,000 rows. It is at most one for each sweep.
	Samples int

	// Start is the first partition of every chain if it has Labels or a Model. By default the
	// chains begin at a dpmm fit's, and at coarser, finer and random ones.
	Start fit.Start

	// Without switches off fit.Moves (those of whole clusters), fit.Rounding, fit.LearnedPrior (the
	// sampling of the prior) or fit.Diagnostics (the warnings). The sampler has no other features.
	Without fit.Feature

	// Seed decides every random choice.
	Seed uint64

	// Threads limits the cores in use; zero means all. A chain runs on one. It never changes a result.
	Threads int

	// Hook, if not nil, is called after each sweep of the first chain, those of the burn-in too.
	// An error from it ends the run and is returned.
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
	if n, d := data.Dims(); s.Covariance == "" && lowrank.TooWideForFull(n, d) {
		return nil, fmt.Errorf("%d rows are too few for full covariances in %d columns, and the sampler has no low-rank ones; ask for diag, or use the method dpmm", n, d)
	}
	pilot, err := dpmm.Fit(ctx, x, weights, &dpmm.Settings{
		Covariance: cmp.Or(s.Covariance, mixture.Full), Prior: s.Prior, ConcentrationPrior: s.ConcentrationPrior, Weights: s.Weights,
		Control: fit.Control{
			Seed: s.Seed, Threads: s.Threads, Start: s.Start,
			Without: s.Without & (fit.Rounding | fit.LearnedPrior | fit.Diagnostics),
		},
	})
	if err != nil {
		return nil, err
	}
	s.Covariance = pilot.Posterior.Covariance
	p, err := s.plan(ctx, data, pilot.Posterior.Prior, pilot.Rounding)
	if err != nil {
		return nil, err
	}
	walks, err := s.start(ctx, x, weights, pilot, p)
	if err != nil {
		return nil, explain(ctx, err, data)
	}
	result := &Result{Variational: pilot, Prior: pilot.Prior, ConcentrationPrior: s.ConcentrationPrior, Weights: walks[0].weights, Rounding: pilot.Rounding}
	if err := s.run(ctx, walks, p, result); err != nil {
		return nil, explain(ctx, err, data)
	}
	if err := result.summarize(ctx, walks, s.Without&fit.Diagnostics == 0); err != nil {
		return nil, err
	}
	final, err := data.Summarize(ctx, engine.ScorerOf(result.Mixture), pass.Request{Diagonal: true, Threads: s.Threads})
	if err != nil {
		return nil, err
	}
	result.LogLikelihood, result.Settings = final.LogNormalizer, option.Record(cmp.Or(settings, &Settings{}).Options())
	result.keepFirstCopies(weights)
	return result, nil
}

// explain names the column that made a scale singular, if there is one.
func explain(ctx context.Context, err error, data *pass.Data) error {
	if !errors.Is(err, errSingular) {
		return err
	}
	columns, errProfile := profile.New(ctx, data, true, 0)
	for j := 0; errProfile == nil && j < len(columns.Columns); j++ {
		if columns.Swamped(j) {
			return rows.Errorf("%v has outliers so far out that the sampler loses its other values in rounding error; leave them out, or use dpmm", rows.Column(j))
		}
	}
	return err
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

// resolve checks the run's lengths for n rows, and fills in the defaults that do not depend on the run.
func (s *Settings) resolve(n int) error {
	n = max(n, 1)
	s.Chains = cmp.Or(s.Chains, defaultChains)
	if s.Chains < 1 || s.Chains > MaxChains {
		return fmt.Errorf("%d chains: there must be from 1 to %d", s.Chains, MaxChains)
	}
	switch most := MaxSweeps / s.Chains; {
	case s.Sweeps < 0 || s.Sweeps > most:
		return fmt.Errorf("%d sweeps: there must be from 1 to %d with %s", s.Sweeps, most, english.Count(s.Chains, "chain"))
	case s.SweepLimit < 0 || s.SweepLimit > most:
		return fmt.Errorf("a limit of %d sweeps: it must be from 1 to %d with %s", s.SweepLimit, most, english.Count(s.Chains, "chain"))
	case s.Sweeps > 0 && s.SweepLimit > 0:
		return errors.New("the sweeps are both fixed and given a limit; choose one")
	case s.BurnIn < NoBurnIn || s.BurnIn > most:
		return fmt.Errorf("a burn-in of %d sweeps: it must be from 0 to %d", s.BurnIn, most)
	}
	if s.Sweeps > 0 {
		s.SweepLimit = s.Sweeps
	} else {
		s.Sweeps = max(min(firstSweeps, max(firstSweeps/10, 2_500_000/n)), (s.Samples+s.Chains-1)/s.Chains)
		s.Sweeps = min(s.Sweeps, cmp.Or(s.SweepLimit, MaxSweeps/s.Chains))
	}
	if most := min(s.Sweeps*s.Chains, maxValues/n); s.Samples < 0 || s.Samples > most {
		return fmt.Errorf("%d samples: from 1 to %d can be kept of %d sweeps over %d rows", s.Samples, most, s.Sweeps*s.Chains, n)
	}
	s.Samples = cmp.Or(s.Samples, min(s.Sweeps*s.Chains, 200, max(8, 30_000_000/n)))
	return nil
}

func (s *Settings) plan(ctx context.Context, data *pass.Data, prior priors.NormalWishart, rounding []float64) (plan, error) {
	p := plan{moves: s.Without&fit.Moves == 0, hierarchy: s.Hierarchy, concentration: s.ConcentrationPrior}
	learned := s.Without&fit.LearnedPrior == 0
	switch {
	case s.Hierarchy != nil && !learned:
		return p, errors.New("a hierarchy has the prior sampled, but the learned prior is switched off; choose one")
	case s.Hierarchy != nil:
		return p, s.Hierarchy.Check(prior)
	case !learned || s.Prior.MeanPrecision != 0 && s.Prior.Scale != nil:
		return p, nil
	}
	columns, err := profile.New(ctx, data, true, s.Threads)
	if err != nil {
		return p, err
	}
	h, err := defaultHierarchy(s.Prior, prior.Precision.Form(), columns, rounding)
	p.hierarchy = &h
	return p, err
}

// start returns the chains at their first partitions, with each row copied as often as its weight says.
func (s *Settings) start(ctx context.Context, x mat.Matrix, weights []float64, pilot *dpmm.Result, p plan) ([]*walk, error) {
	labels := s.Start.Labels
	if labels == nil {
		prediction, err := cmp.Or(s.Start.Model, pilot.Mixture).WithThreads(s.Threads).Predict(ctx, x)
		if err != nil {
			return nil, err
		}
		labels = prediction.Cluster
	}
	t, origins, err := tableOf(x, weights, nil)
	if err != nil {
		return nil, err
	}
	labels = lists.Pick(labels, origins)
	_, tied, err := priors.FormOf(s.Covariance)
	if err != nil {
		return nil, err
	}
	prior := pilot.Weights.(priors.Exchangeable)
	if s.Weights == nil {
		prior = priors.StickBreaking{Concentration: pilot.Prior.Concentration}
	}
	walks := make([]*walk, s.Chains)
	return walks, parallel.For(ctx, s.Threads, len(walks), func(_, number int) error {
		c := newChain(newModel(len(labels), pilot.Posterior.Prior, prior, tied, pilot.Rounding), t, special.Mix(s.Seed)+uint64(number))
		walks[number] = &walk{chain: c}
		if err := load(c, labels); err != nil || s.Start.Labels != nil || s.Start.Model != nil {
			return err
		}
		return walks[number].wander(ctx, p, number)
	})
}
