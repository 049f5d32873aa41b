package dpmm

import (
	"cmp"
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/vb"
)

// Settings say what to fit. Nil and the zero value both mean the defaults.
type Settings struct {
	// MaxComponents is the truncation. At zero there is none.
	MaxComponents int

	// Covariance is full, tied, diag, spherical or low-rank, with the default of [vb.Settings].
	Covariance mixture.Structure

	// Prior fixes some or all of the prior. Its Concentration is α: 0.1 by default, or 1
	// without fit.LearnedPrior. The other defaults are those of [vb.Settings].
	Prior priors.Spec

	// ConcentrationPrior, if not nil, has α inferred under this prior. The result's
	// Prior.Concentration is then its posterior mean.
	ConcentrationPrior *priors.Gamma

	// Family is Gaussian (the default) or Student-t.
	Family fit.Family `json:",omitzero"`

	// Weights, if not nil, replaces the Dirichlet process, as priors.PitmanYor and
	// priors.FiniteMixture can. If their Concentration is zero it is that of Prior, which for a
	// finite mixture is 1 by default.
	Weights priors.Exchangeable `json:",omitzero"`

	// Rank, if not zero, asks for low-rank covariances with that many factors.
	Rank int `json:",omitzero"`

	fit.Control
}

// Result is a variational fit. Its Posterior keeps the components in the order of the sticks.
type Result = vb.Result

// Fit fits a mixture to the rows of x. NaN marks a missing value. A weight counts as that
// many copies of its row, and nil weights are all 1.
func Fit(ctx context.Context, x mat.Matrix, weights []float64, settings *Settings) (*Result, error) {
	return settings.fit(func(s *vb.Settings) (*Result, error) { return vb.Fit(ctx, x, weights, s) })
}

// FitSource is Fit for rows that need not fit in memory.
func FitSource(ctx context.Context, src rows.Source, settings *Settings) (*Result, error) {
	return settings.fit(func(s *vb.Settings) (*Result, error) { return vb.FitSource(ctx, src, s) })
}

func (s *Settings) fit(run func(*vb.Settings) (*Result, error)) (*Result, error) {
	settings, err := s.variational()
	if err != nil {
		return nil, err
	}
	result, err := run(settings)
	if err != nil {
		return nil, err
	}
	result.Method, result.Settings = "dpmm", option.Record(cmp.Or(s, &Settings{}).Options())
	return result, nil
}

// variational returns the same model in the terms of package vb.
func (s *Settings) variational() (*vb.Settings, error) {
	s = cmp.Or(s, &Settings{})
	if s.ConcentrationPrior != nil && s.Prior.Concentration != 0 {
		return nil, errors.New("the concentration is both fixed and given a prior; choose one")
	}
	settings := &vb.Settings{
		MaxComponents: s.MaxComponents, Covariance: s.Covariance, Rank: s.Rank, Prior: s.Prior, Family: s.Family, Control: s.Control,
		Weights: priors.StickBreaking{Concentration: cmp.Or(s.Prior.Concentration, engine.DefaultMass(s.Control)), ConcentrationPrior: s.ConcentrationPrior},
	}
	if s.Weights != nil {
		return settings, s.replaceWeights(settings)
	}
	settings.Prior.Concentration = 0
	return settings, nil
}

// replaceWeights gives the settings the prior on the weights that was asked for. Package vb
// refuses a concentration that is left over.
func (s *Settings) replaceWeights(settings *vb.Settings) error {
	complete := func(concentration *float64, usual float64) {
		if *concentration == 0 {
			*concentration, settings.Prior.Concentration = cmp.Or(s.Prior.Concentration, usual), 0
		}
	}
	settings.Weights = s.Weights
	switch w := s.Weights.(type) {
	case priors.PitmanYor:
		complete(&w.Concentration, engine.DefaultMass(s.Control))
		settings.Weights = w
	case priors.FiniteMixture:
		complete(&w.Concentration, 1)
		settings.Weights = w
	case priors.SymmetricDirichlet:
		if settings.MaxComponents = cmp.Or(s.MaxComponents, w.Components); w.Components == 0 {
			return errors.New("a Dirichlet prior needs its number of components here")
		}
	case priors.StickBreaking:
		return errors.New("the Dirichlet process is the default: set its Prior.Concentration or ConcentrationPrior, not Weights")
	}
	if s.ConcentrationPrior != nil {
		return errors.New("a prior on the concentration is supported only for the Dirichlet process")
	}
	return nil
}
