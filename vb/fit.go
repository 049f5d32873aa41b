package vb

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Settings say what to fit. Nil and the zero value both mean the defaults.
type Settings struct {
	// MaxComponents is the most components that there may be, and the size of the Dirichlet
	// prior. At zero there is no limit, and the Dirichlet spans the components in use.
	MaxComponents int

	// Covariance is full, tied, diag, spherical or low-rank. By default it is full, unless the
	// rows are too few for that, and then low-rank.
	Covariance mixture.Structure

	// Prior fixes some or all of the prior. The mean defaults to that of the data, and the
	// concentration to 0.1/MaxComponents, or 0.1 without a limit. The rest is learned. Without
	// fit.LearnedPrior the defaults are a concentration ten times that, a mean precision of 1,
	// d degrees of freedom and the sample covariance as the scale.
	Prior priors.Spec

	// Weights, if not nil, replaces the Dirichlet prior.
	Weights priors.Weights

	// Family is Gaussian (the default) or Student-t.
	Family fit.Family `json:",omitzero"`

	// Levels, if not nil, says that the last columns are categorical, and how many levels each has.
	// A value there is the code of its level, from 0. At least one column must be numeric.
	Levels categorical.Levels `json:",omitzero"`

	// Rank, if not zero, asks for low-rank covariances with that many factors.
	Rank int `json:",omitzero"`

	fit.Control
}

// Fit fits a mixture to the rows of x. NaN marks a missing value. Nil weights are all 1, and
// [fit.Weighting] says what others stand for.
func Fit(ctx context.Context, x mat.Matrix, weights []float64, settings *Settings) (*Result, error) {
	settings = cmp.Or(settings, &Settings{})
	data, err := settings.load(x, weights)
	if err != nil {
		return nil, err
	}
	return fitData(ctx, data, settings)
}

// FitSource is Fit for rows that need not fit in memory.
func FitSource(ctx context.Context, src rows.Source, settings *Settings) (*Result, error) {
	settings = cmp.Or(settings, &Settings{})
	data, err := pass.OpenBeside(ctx, src, len(settings.Levels))
	if err != nil {
		return nil, err
	}
	return fitData(ctx, data, settings)
}

// fitConjugate fits covariances that have a Wishart or Gamma prior.
func fitConjugate(ctx context.Context, data *pass.Data, settings *Settings) (*Result, error) {
	problem, err := settings.problem(ctx, data)
	if err != nil {
		return nil, err
	}
	ctx, done, err := engine.WithCheckpoint(ctx, data, settings.Control, settings)
	if err != nil {
		return nil, err
	}
	defer done()
	solution, err := engine.SolveOn(ctx, problem.Problem, problem.StandIn)
	if err != nil {
		return nil, err
	}
	return settings.result(ctx, problem.Problem, solution)
}

// problem checks the settings against the data and puts them in the engine's terms.
func (s *Settings) problem(ctx context.Context, data *pass.Data) (p conjugate.Problem, err error) {
	form, _, err := priors.FormOf(s.Covariance)
	if err := cmp.Or(err, option.Check(new(s.Family).Option()), s.Levels.Check()); err != nil {
		return p, err
	}
	limit, err := s.components(data, form != priors.Full)
	if err != nil {
		return p, err
	}
	if p, err = s.conjugate(limit).Problem(ctx, data); err != nil {
		return p, err
	}
	r := &rule{gaussians: p.Prior}
	if len(s.Levels) > 0 {
		r.levels = s.Levels
	}
	if r.structure, err = mixture.ParseStructure(s.Covariance.String()); err != nil {
		return p, err
	}
	if r.weights, err = s.weightPrior(limit); err != nil {
		return p, err
	}
	p.Rule, p.Ordered = r, r.weights.Ordered()
	p.Statistics, _ = r.Needs()
	return p, nil
}

func (s *Settings) conjugate(limit int) conjugate.Settings {
	return conjugate.Settings{Limit: limit, Covariance: s.Covariance, Family: s.Family, Prior: s.Prior, Control: s.Control}
}

// weightPrior returns the prior on the weights of at most limit components.
func (s *Settings) weightPrior(limit int) (priors.Weights, error) {
	weights := s.Weights
	switch {
	case weights == nil:
		dirichlet := s.conjugate(limit).Dirichlet()
		dirichlet.Concentration = cmp.Or(s.Prior.Concentration, dirichlet.Concentration)
		weights = dirichlet
	case s.Prior.Concentration != 0:
		return nil, errors.New("Prior.Concentration belongs to the Dirichlet prior, which Weights replaces; set only one")
	}
	// A search drops the moves whose update fails, so a broken prior would pass for one component.
	two := []float64{30, 10}
	if q, err := weights.Posterior(two); err == nil {
		return weights, q.Check(two)
	}
	_, err := weights.Posterior([]float64{1})
	return weights, err
}

// components returns the limit on the number of components, or zero for none.
func (s *Settings) components(data *pass.Data, diagonal bool) (int, error) {
	limit := s.MaxComponents
	started, err := engine.StartComponents(s.Control, data)
	if !s.Has(fit.Moves) {
		limit, err = engine.ExactComponents(limit, s.Control, data)
	}
	switch {
	case err != nil:
		return 0, err
	case limit == 0 && !s.Has(fit.Moves):
		return 0, errors.New("without moves the number of components cannot be found; give it, or a start")
	case limit > 0 && started > limit:
		return 0, fmt.Errorf("the start has %d components, but at most %d are allowed", started, limit)
	}
	if s.Start.Model != nil {
		if _, noise := s.Start.Model.Noise(); noise {
			return 0, errors.New("the start has a noise component, which is not supported in a Bayesian fit")
		}
	}
	return limit, cmp.Or(engine.CheckSize(data, limit, diagonal), engine.CheckSize(data, started, diagonal))
}
