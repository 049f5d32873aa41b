package kmeans

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/rows"
)

// defaultTolerance is looser than EM's, since the last iterations only trade single rows.
const defaultTolerance = 1e-5

// Settings say what to fit.
type Settings struct {
	// Components is the number of centres. At zero it comes from the start.
	Components int

	// Control is as for the other estimators. Its Tolerance is a share of the data's total
	// sum of squares, 1e-5 by default.
	fit.Control
}

// Fit clusters the rows of x, which must be complete. A weight counts as that many copies of
// its row, and nil weights are all 1.
func Fit(ctx context.Context, x mat.Matrix, weights []float64, settings *Settings) (*Result, error) {
	data, err := pass.Load(x, weights)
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

// Elbow returns the inertia for each number of centres from 1 to settings.Components.
func Elbow(ctx context.Context, x mat.Matrix, weights []float64, settings *Settings) ([]float64, error) {
	data, err := pass.Load(x, weights)
	if err != nil {
		return nil, err
	}
	s := *cmp.Or(settings, &Settings{})
	if s.Components < 1 {
		return nil, errors.New("give the largest number of centres")
	}
	if err := engine.CheckSize(data, s.Components, true); err != nil {
		return nil, err
	}
	ctx, done, err := engine.WithCheckpoint(ctx, data, s.Control, s)
	if err != nil {
		return nil, err
	}
	defer done()
	inertias := make([]float64, s.Components)
	for i := range inertias {
		s.Components = i + 1
		result, err := fitData(ctx, data, &s)
		if err != nil {
			return nil, err
		}
		inertias[i] = result.Inertia
	}
	return inertias, nil
}

func fitData(ctx context.Context, data *pass.Data, settings *Settings) (*Result, error) {
	s := *cmp.Or(settings, &Settings{})
	problem, err := s.problem(ctx, data)
	if err != nil {
		return nil, err
	}
	ctx, done, err := engine.WithCheckpoint(ctx, data, s.Control, s)
	if err != nil {
		return nil, err
	}
	defer done()
	solution, err := engine.Solve(ctx, problem)
	if err != nil {
		return nil, err
	}
	return s.result(ctx, problem, solution)
}

// problem checks the settings against the data and puts them in the engine's terms.
func (s *Settings) problem(ctx context.Context, data *pass.Data) (p engine.Problem, err error) {
	if s.Weighting != "" { // shares need no rescaling, since no evidence is weighed
		if data, err = profile.Weigh(ctx, data, s.Control); err != nil {
			return p, err
		}
	}
	p = engine.Problem{Data: data, Control: s.Control, Exact: true, Diagonal: true, CommonScale: true, Hard: true, Frugal: true}
	if p.Components, err = engine.ExactComponents(s.Components, s.Control, data); err != nil {
		return p, err
	}
	if p.Components == 0 {
		return p, errors.New("k-means needs the number of centres, or a start")
	}
	if err := engine.CheckSize(data, p.Components, true); err != nil {
		return p, err
	}
	if p.Profile, err = profile.New(ctx, data, true, s.Threads); err != nil {
		return p, err
	}
	if j := slices.IndexFunc(data.Columns(), func(c pass.Column) bool { return c.Missing > 0 }); j >= 0 {
		return p, rows.Errorf("%v has missing values, which k-means does not support; use hard EM with the structure EII", rows.Column(j))
	}
	r := newRule(p.Profile)
	p.Rule, p.Tolerance = r, cmp.Or(s.Tolerance, defaultTolerance)
	if s.Hook != nil {
		p.Hook = func(progress fit.Progress) error {
			progress.Objective *= r.unit()
			return s.Hook(progress)
		}
	}
	return p, nil
}
