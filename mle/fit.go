package mle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/covariance"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Settings say what to fit. Nil and the zero value both mean the defaults.
type Settings struct {
	// Components is the number of Gaussians. At zero it comes from the start or, if there is
	// none, it is the number that a default variational fit finds, and more if far outliers take
	// some. To choose by BIC, use package compare.
	Components int

	// Covariance is any of the 14 structures, or low-rank. By default it is full, unless the rows
	// are too few for that, and then low-rank.
	Covariance mixture.Structure

	// Family is Gaussian (the default) or Student-t, whose scales then have the structure.
	Family fit.Family `json:",omitzero"`

	// Hard gives each row wholly to its likeliest component (classification EM; Celeux and
	// Govaert 1992). The trace is then the classification log-likelihood.
	Hard bool

	// Noise adds a component that is uniform over the data's bounding box, to take outliers.
	// Where it gains no more than chance would, it is left a weight of only 1e-9.
	Noise bool

	// Prior, if not nil, finds the posterior mode (MAP EM), and the trace includes the log
	// prior. The defaults are those of Fraley and Raftery (2007): concentration 1, the data's
	// mean, mean precision 0.01, d + 2 degrees of freedom, and the data's covariance divided
	// by K^(2/d) as the scale, or its diagonal if there are no more rows than columns.
	Prior *priors.Spec

	// Ridge is added to every variance, as scikit-learn's reg_covar is. It is here for
	// comparisons: it depends on the units, biases the fit, and lets the likelihood fall.
	Ridge float64

	// Fixed holds some parameters at given values.
	Fixed Fixed

	// Labels, if not nil, has for each row the component that it is known to come from, or
	// -1. With Labels or Fixed, components keep their places and there are no moves.
	Labels []int

	// Rank, if not zero, asks for low-rank covariances with that many factors.
	Rank int `json:",omitzero"`

	fit.Control
}

// Fit fits a mixture to the rows of x. NaN marks a missing value. Nil weights are all 1, and
// [fit.Weighting] says what others stand for.
func Fit(ctx context.Context, x mat.Matrix, weights []float64, settings *Settings) (*Result, error) {
	settings = cmp.Or(settings, &Settings{})
	data, err := lowrank.Load(x, weights, settings.Covariance, settings.Rank)
	if err != nil {
		return nil, err
	}
	return fitData(ctx, data, settings)
}

// FitSource is Fit for rows that need not fit in memory.
func FitSource(ctx context.Context, src rows.Source, settings *Settings) (*Result, error) {
	data, err := pass.Open(ctx, src)
	if err != nil {
		return nil, err
	}
	return fitData(ctx, data, settings)
}

// fitStructure fits one of the 14 structures.
func fitStructure(ctx context.Context, data *pass.Data, settings *Settings) (*Result, error) {
	s := *settings
	ctx, done, err := engine.WithCheckpoint(ctx, data, s.Control, s)
	if err != nil {
		return nil, err
	}
	defer done()
	if s.Weighting != "" || s.Components == 0 || s.Prior != nil { // otherwise no estimate depends on the weights' scale
		if data, err = profile.Weigh(ctx, data, s.Control); err != nil {
			return nil, err
		}
	}
	if s.Components, err = engine.ExactComponents(s.Components, s.Control, data); err != nil {
		return nil, err
	}
	if s.Components == 0 {
		return s.fitCounted(ctx, data)
	}
	return s.fitExact(ctx, data)
}

// fitExact fits the number of components that the settings give.
func (s *Settings) fitExact(ctx context.Context, data *pass.Data) (*Result, error) {
	problem, err := s.problem(ctx, data)
	if err != nil {
		return nil, err
	}
	standIn, err := s.standIn(ctx, problem)
	if err != nil {
		return nil, err
	}
	solution, err := engine.SolveOn(ctx, problem, standIn)
	if err != nil {
		return nil, err
	}
	solution, warnings, err := s.uncollapsed(ctx, problem, solution)
	if err == nil && warnings == nil {
		solution, err = s.withoutNeedlessNoise(ctx, problem, solution)
	}
	if err != nil {
		return nil, err
	}
	result, err := s.result(ctx, problem, solution)
	if err == nil {
		result.Warnings = append(result.Warnings, warnings...)
	}
	return result, err
}

// problem checks the settings against the data and puts them in the engine's terms.
func (s *Settings) problem(ctx context.Context, data *pass.Data) (p engine.Problem, err error) {
	structure, err := mixture.ParseStructure(s.Covariance.String())
	if err != nil {
		return p, err
	}
	p = engine.Problem{
		Data: data, Control: s.Control, Components: s.Components, Exact: true,
		Diagonal: structure.AxisAligned(), CommonScale: structure.Code()[1:] == "II", Erratic: s.Ridge > 0, Hard: s.Hard,
		Student: s.Family == fit.StudentT,
	}
	_, d := data.Dims()
	if err := cmp.Or(engine.CheckSize(data, s.Components, p.Diagonal), s.check(), s.Fixed.check(s.Components, d, s.Noise)); err != nil {
		return p, err
	}
	if p.Profile, err = profile.New(ctx, data, p.Diagonal, s.Threads); err != nil {
		return p, err
	}
	if s.anchored() {
		if err := s.anchor(ctx, &p); err != nil {
			return p, err
		}
	}
	p.Rule, err = s.rule(p.Profile, structure)
	return p, err
}

// rule returns the update that the settings ask for.
func (s *Settings) rule(data *profile.Profile, structure mixture.Structure) (r *rule, err error) {
	r = &rule{
		covariance: covariance.Problem{Structure: structure, Fixed: s.Fixed.covariances(s.Components), Threads: s.Threads},
		hard:       s.Hard, student: s.Family == fit.StudentT, ridge: s.Ridge, fixed: s.Fixed, total: data.Total, rowWeight: data.RowWeight,
	}
	if s.Has(fit.Floor) {
		r.covariance.Floor = data.Floor()
	}
	if s.Noise {
		r.noise = boundingBox(data)
	}
	if s.Prior != nil {
		r.prior, err = newPrior(*s.Prior, structure, data, s.Components)
	}
	return r, err
}

func (s *Settings) check() error {
	switch {
	case !(s.Ridge >= 0) || math.IsInf(s.Ridge, 0):
		return fmt.Errorf("the ridge is %g, but must be finite and not negative", s.Ridge)
	case s.Prior != nil && (s.Hard || s.Fixed.any()):
		return errors.New("MAP estimation is not supported with hard EM or with fixed parameters")
	case s.Family == fit.StudentT && (s.Prior != nil || s.Hard || s.Noise || s.Fixed.any()):
		return errors.New("components of the family t are not supported with a prior, hard EM, noise or fixed parameters")
	}
	if err := option.Check(new(s.Family).Option()); err != nil {
		return err
	}
	if s.Start.Model != nil {
		if _, noise := s.Start.Model.Noise(); noise && !s.Noise {
			return errors.New("the start has a noise component, but the fit has none")
		}
	}
	return nil
}
