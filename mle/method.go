package mle

import (
	"slices"
	"strconv"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/priors"
)

const features = fit.Textbook &^ (fit.Rounding | fit.LearnedPrior)

// The records of the three kinds of EM.
var (
	Method = fit.Method{
		Name: "mle", Title: "Maximum likelihood by EM", Objective: "log-likelihood",
		Help:     "maximum likelihood by EM; without -k, the clusters that vb finds, plus any for far outliers",
		Features: features,
		New:      func() fit.Estimator { return fit.Bind(&Settings{}, Fit, FitSource) },
		Update:   fit.Updater((*Result).Update),
	}
	MAPMethod = fit.Method{
		Name: "map", Title: "Posterior mode by EM", Objective: "log-likelihood + log prior",
		Help:     "EM for the posterior mode",
		Features: features,
		New:      func() fit.Estimator { return fit.Bind(&Settings{Prior: &priors.Spec{}}, Fit, FitSource) },
	}
	HardMethod = fit.Method{
		Name: "cem", Title: "Hard EM", Objective: "classification log-likelihood",
		Help:     "hard EM: each row goes wholly to one component",
		Features: features &^ fit.Acceleration,
		New:      func() fit.Estimator { return fit.Bind(&Settings{Hard: true}, Fit, FitSource) },
	}
)

// Options returns the settings by name.
func (s *Settings) Options() []option.Option {
	model := []option.Option{fit.CovarianceOption(&s.Covariance, nil), option.Opaque(&s.Fixed, "fix")}
	if s.Prior != nil {
		model = append(s.Prior.Options(), fit.CovarianceOption(&s.Covariance, priors.CheckStructure))
	}
	if s.Prior == nil && !s.Hard {
		model[0] = fit.OrLowRank(&s.Covariance, nil)
		model = append(model, fit.RankOption(&s.Rank), s.Family.Option())
	}
	return slices.Concat(model, []option.Option{
		fit.ComponentsOption(&s.Components),
		option.Switch(&s.Noise, "noise", "add a uniform component that takes outliers"),
		option.Amount(&s.Ridge, "ridge", 0, "add `R` to every variance, as scikit-learn's reg_covar does"),
		option.Opaque(&s.Labels, "known"),
	}, s.Control.Options())
}

// Scores implements [fit.Summarizer].
func (r *Result) Scores() []fit.Score {
	bic := fit.Nats("BIC", r.BIC)
	bic.Text += " (lower is better)"
	scores := r.Outcome.Scores()
	if r.Tails != nil {
		scores = append(scores, fit.DofScore(r.Tails.Dof))
	}
	return append(scores, fit.Score{Name: "parameters", Text: strconv.Itoa(r.Parameters)},
		bic, fit.Nats("AIC", r.AIC), fit.Nats("ICL", r.ICL))
}
