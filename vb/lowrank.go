package vb

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// With fewer than manyClusters, each has rows enough for a full covariance, which tells more of them apart.
const manyClusters = 5

// load checks the rows, and holds them in the form that their fit passes over.
func (s *Settings) load(x mat.Matrix, weights []float64) (*pass.Data, error) {
	if s.barsLowRank() != "" {
		return pass.LoadBeside(x, weights, len(s.Levels))
	}
	return lowrank.Load(x, weights, s.Covariance, s.Rank)
}

// fitData fits the structure that is asked for, or else the one that the rows can support.
func fitData(ctx context.Context, data *pass.Data, s *Settings) (*Result, error) {
	width, err := lowrank.Choose(data, s.Covariance, s.Rank, s.MaxComponents, s.Start, s.barsLowRank())
	switch {
	case err != nil:
		return nil, err
	case width == lowrank.Wide:
		low, _, err := fitLowRank(ctx, data, s)
		return low, err
	}
	var manyHeld bool
	lowRank := sync.OnceValues(func() (*Result, error) {
		low, held, err := fitLowRank(ctx, data, s)
		manyHeld = err == nil && held && low.Mixture.Len() >= manyClusters
		return low, err
	})
	// Where many clusters are not Gaussian, full covariances only cut them into pieces, and a quick look wants none.
	if width == lowrank.Doubtful && s.Coarse {
		if low, _ := lowRank(); manyHeld {
			return low, nil
		}
	}
	full, err := fitConjugate(ctx, data, s)
	if err != nil || width == lowrank.Narrow || full.Mixture.Len() == s.MaxComponents {
		return full, err
	}
	// Too few rows show as clusters that full covariances cannot pay for, or as many that they cut up.
	low, err := lowRank()
	if err == nil && (low.Mixture.Len() > full.Mixture.Len() || manyHeld) && low.ELBO.Total > full.ELBO.Total+full.ELBO.LogHyperprior {
		return low, nil
	}
	return full, ctx.Err()
}

// barsLowRank names a setting that low-rank covariances cannot be fitted with, if there is one.
func (s *Settings) barsLowRank() string {
	switch {
	case s.Prior.Mean != nil || s.Prior.MeanPrecision != 0 || s.Prior.Dof != 0 || s.Prior.Scale != nil:
		return "a Normal-Wishart prior"
	case !s.Has(fit.LearnedPrior):
		return "a prior that is not learned"
	case len(s.Levels) > 0:
		return "categorical columns"
	}
	return ""
}

// fitLowRank also reports whether the rows were held in their clusters.
func fitLowRank(ctx context.Context, data *pass.Data, s *Settings) (_ *Result, held bool, _ error) {
	limit, err := s.components(data, true)
	if err != nil {
		return nil, false, err
	}
	weights, err := s.weightPrior(limit)
	if err != nil {
		return nil, false, err
	}
	if data, err = profile.Weigh(ctx, data, s.Control); err != nil {
		return nil, false, err
	}
	search := func(ctx context.Context, x mat.Matrix, rowWeights []float64, family fit.Family, control fit.Control) (fit.Result, error) {
		n, _ := x.Dims() // copies of a row have become one
		return Fit(ctx, x, rowWeights, &Settings{MaxComponents: min(limit, n), Covariance: mixture.Full, Weights: weights, Family: family, Control: control})
	}
	fitted, err := lowrank.Fit(ctx, data, lowrank.Settings{
		Weights: weights, Rank: s.Rank, Student: s.Family == fit.StudentT,
		Components: limit, Exact: !s.Has(fit.Moves), Search: search, Control: s.Control, Identity: s,
	})
	if err != nil {
		return nil, false, err
	}
	fitted.Method, fitted.Settings = "vb", option.Record(s.Options())
	if k := fitted.Mixture.Len(); k > 1 && k == limit && s.Has(fit.Moves) && s.Has(fit.Diagnostics) {
		fitted.Warnings = append(fitted.Warnings, limitWarning(k))
	}
	return lowRankResult(fitted, weights), fitted.Held, nil
}

// lowRankResult reports a low-rank fit. The terms of the factors are part of the ELBO's
// Likelihood, those of the loadings part of its Means, and its Precisions are the noise's.
func lowRankResult(fitted *lowrank.Result, weights priors.Weights) *Result {
	assignments := floats.Dot(fitted.Counts, fitted.Weights.ExpectedLog)
	return &Result{
		Outcome: fitted.Outcome, Weights: weights, Prior: priors.Spec{Concentration: fitted.Weights.Concentration},
		ELBO: ELBO{
			Total:      fitted.LogNormalizer - fitted.Weights.KL - fitted.CoefficientsKL - fitted.NoiseKL,
			Likelihood: fitted.LogNormalizer - fitted.Entropy - assignments, Assignments: assignments, Entropy: fitted.Entropy,
			Weights: -fitted.Weights.KL, Means: -fitted.CoefficientsKL, Precisions: -fitted.NoiseKL,
		},
	}
}

// updateLowRank is Update for low-rank covariances. Their prior goes on being learned.
func (r *Result) updateLowRank(ctx context.Context, x mat.Matrix, weights []float64, schedule fit.Schedule, threads int) (*Result, error) {
	first := fit.Online{Entropy: r.ELBO.Entropy, LogNormalizer: r.ELBO.Likelihood + r.ELBO.Assignments + r.ELBO.Entropy}
	next, err := lowrank.Step(ctx, &r.Outcome, first, r.Weights, x, weights, schedule, threads)
	if err != nil {
		return nil, err
	}
	return lowRankResult(next, r.Weights), nil
}
