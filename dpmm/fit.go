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

	// Covariance is full (the default), tied, diag or spherical.
	Covariance mixture.Structure

	// Prior fixes some or all of the prior. Its Concentration is α: 0.1 by default, or 1
	// without fit.LearnedPrior. The other defaults are those of [vb.Settings].
	Prior priors.Spec

	// ConcentrationPrior, if not nil, has α inferred under this prior. The result's
	// Prior.Concentration is then its posterior mean.
	ConcentrationPrior *priors.Gamma

	// Family is Gaussian (the default) or Student-t.
	Family fit.Family `json:",omitzero"`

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
		MaxComponents: s.MaxComponents, Covariance: s.Covariance, Prior: s.Prior, Family: s.Family, Control: s.Control,
		Weights: priors.StickBreaking{Concentration: cmp.Or(s.Prior.Concentration, engine.DefaultMass(s.Control)), ConcentrationPrior: s.ConcentrationPrior},
	}
	settings.Prior.Concentration = 0
	return settings, nil
}
