package vb

import (
	"fmt"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/priors"
)

// Method is the record of variational Bayes.
var Method = fit.Method{
	Name: "vb", Title: "Variational Bayes", Objective: "ELBO",
	Help:     "variational Bayes, which also finds the number of components",
	Features: fit.Textbook &^ (fit.Floor | fit.Reseeding),
	New:      func() fit.Estimator { return fit.Bind(&Settings{}, Fit, FitSource) },
	Update:   fit.Updater((*Result).Update),
}

// Options returns the settings by name.
func (s *Settings) Options() []option.Option {
	return slices.Concat([]option.Option{
		fit.ComponentsOption(&s.MaxComponents),
		fit.OrLowRank(&s.Covariance, priors.CheckStructure),
		fit.RankOption(&s.Rank),
		s.Family.Option(),
		s.Start.ComponentsOption(),
	}, s.Prior.Options(), s.Control.Options())
}

// Scores implements [fit.Summarizer].
func (r *Result) Scores() []fit.Score {
	scores := append(r.Outcome.Scores(), fit.Nats("ELBO", r.ELBO.Total))
	if r.Posterior != nil && r.Posterior.Dof != nil {
		scores = append(scores, fit.DofScore(lists.Pick(r.Posterior.Dof, r.Posterior.order())))
	}
	if sticks, ok := r.Weights.(priors.StickBreaking); ok && sticks.ConcentrationPrior != nil {
		scores = append(scores, fit.Score{Name: "concentration", Text: fmt.Sprintf("%.4g (posterior mean)", r.Prior.Concentration)})
	}
	return scores
}
