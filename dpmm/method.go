package dpmm

import (
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

// Method is the record of the variational Dirichlet process.
var Method = fit.Method{
	Name: "dpmm", Title: "Variational Dirichlet process", Objective: "ELBO",
	Help:     "a variational Dirichlet process, which finds the number too",
	Features: vb.Method.Features,
	New:      func() fit.Estimator { return fit.Bind(&Settings{}, Fit, FitSource) },
	Update:   vb.Method.Update,
}

// Options returns the settings by name.
func (s *Settings) Options() []option.Option {
	return slices.Concat([]option.Option{
		fit.ComponentsOption(&s.MaxComponents),
		fit.OrLowRank(&s.Covariance, priors.CheckStructure),
		fit.RankOption(&s.Rank),
		priors.ConcentrationOption(&s.ConcentrationPrior),
		s.Family.Option(),
		priors.WeightsOption(&s.Weights),
		s.Start.ComponentsOption(),
	}, s.Prior.Options(), s.Control.Options())
}
