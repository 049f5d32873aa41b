package mle

import (
	"cmp"
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
)

// fitData fits the structure that is asked for, or else the one that the rows can support.
func fitData(ctx context.Context, data *pass.Data, settings *Settings) (*Result, error) {
	settings = cmp.Or(settings, &Settings{})
	width, err := lowrank.Choose(data, settings.Covariance, settings.Rank, settings.Components, settings.Start, settings.barsLowRank())
	switch {
	case err != nil:
		return nil, err
	case width == lowrank.Wide:
		return fitLowRank(ctx, data, *settings)
	}
	full, err := fitStructure(ctx, data, settings)
	if err != nil || width == lowrank.Narrow {
		return full, err
	}
	// A collapsed fit owes its BIC to the floor.
	if low, err := fitLowRank(ctx, data, *settings); err == nil && (full.Collapsed != nil || low.BIC < full.BIC) {
		return low, nil
	}
	return full, ctx.Err()
}

// barsLowRank names a setting that low-rank covariances cannot be fitted with, if there is one.
func (s *Settings) barsLowRank() string {
	switch {
	case s.Hard:
		return "hard EM"
	case s.Prior != nil:
		return "MAP estimation"
	case s.Noise:
		return "a noise component"
	case s.Ridge != 0:
		return "a ridge"
	case s.anchored():
		return "labelled rows or fixed parameters"
	case !s.Has(fit.Floor):
		return "variances that have no floor"
	}
	return ""
}

func fitLowRank(ctx context.Context, data *pass.Data, s Settings) (*Result, error) {
	k, err := engine.ExactComponents(s.Components, s.Control, data)
	if err == nil && k == 0 && !s.Has(fit.Moves) {
		err = errors.New("give the number of components, or a start: it is not searched for without moves")
	}
	if err == nil {
		err = s.check()
	}
	if err == nil && s.Weighting != "" {
		data, err = profile.Weigh(ctx, data, s.Control)
	}
	if err != nil {
		return nil, err
	}
	// Variational Bayes makes the better start, since it cannot collapse, but may find too few clusters.
	search := func(ctx context.Context, x mat.Matrix, weights []float64, family fit.Family, control fit.Control) (fit.Result, error) {
		data, err := pass.Load(x, weights)
		if err != nil {
			return nil, err
		}
		found, err := conjugate.Settings{Limit: k, Covariance: mixture.Full, Family: family, Control: control}.Pilot(ctx, data)
		if err != nil || found.Mixture.Len() >= k {
			return found, err
		}
		return Fit(ctx, x, weights, &Settings{Components: k, Covariance: mixture.Tied, Control: control})
	}
	fitted, err := lowrank.Fit(ctx, data, lowrank.Settings{
		Rank: s.Rank, Student: s.Family == fit.StudentT, Components: k, Exact: k > 0, Search: search, Control: s.Control, Identity: s,
	})
	if err != nil {
		return nil, err
	}
	fitted.Method, fitted.Settings = "mle", option.Record(s.Options())
	return lowRankResult(fitted), nil
}

func lowRankResult(fitted *lowrank.Result) *Result {
	r := &Result{Outcome: fitted.Outcome, Parameters: fitted.Parameters}
	r.setCriteria(fitted.LogMax)
	return r
}

// updateLowRank is Update for low-rank covariances.
func (r *Result) updateLowRank(ctx context.Context, x mat.Matrix, weights []float64, schedule fit.Schedule, threads int) (*Result, error) {
	first := fit.Online{LogNormalizer: r.LogLikelihood, LogMax: (r.BIC - r.ICL) / 2, Floor: r.LowRank.Least}
	next, err := lowrank.Step(ctx, &r.Outcome, first, nil, x, weights, schedule, threads)
	if err != nil {
		return nil, err
	}
	return lowRankResult(next), nil
}
