package gibbs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/priors"
)

// Method is the record of the sampler.
var Method = fit.Method{
	Name: "gibbs", Title: "Gibbs sampling", Objective: "log joint probability",
	Help:     "samples from the exact posterior of the Dirichlet process",
	Features: fit.Rounding | fit.LearnedPrior | fit.Moves | fit.Diagnostics,
	New:      func() fit.Estimator { return fit.Bind(&Settings{}, Fit, nil) },
}

// Options returns the settings by name.
func (s *Settings) Options() []option.Option {
	return slices.Concat([]option.Option{
		fit.CovarianceOption(&s.Covariance, priors.CheckStructure),
		priors.ConcentrationOption(&s.ConcentrationPrior),
		priors.WeightsOption(&s.Weights),
		s.Start.ComponentsOption(),
		option.Count(&s.Sweeps, "sweeps", MaxSweeps, "`N` sweeps of each chain after the burn-in").Or("until the chains agree").Steering(),
		option.Count(&s.SweepLimit, "max-sweeps", MaxSweeps, "give up on agreement after `N` sweeps").Or("50000, and fewer on large data").Steering(),
		option.Count(&s.Chains, "chains", MaxChains, "run `N` chains").Or(defaultChains).Steering(),
		option.CountOrZero(&s.BurnIn, "burn-in", MaxSweeps, NoBurnIn, "discard the first `N` sweeps").Or("a fifth of the sweeps").Steering(),
		option.Opaque(&s.Hierarchy, "hierarchy"),
	}, s.Prior.Options(), fit.CommonOptions(&s.Start, &s.Without, &s.Seed, &s.Threads, &s.Hook))
}

// Course implements [fit.Summarizer].
func (r *Result) Course() string {
	course := fmt.Sprintf("%s after a burn-in of %d", english.Count(len(r.Trace)-r.BurnIn, "sweep"), r.BurnIn)
	if r.Diagnostics == nil {
		return course
	}
	verdict := "converged"
	if r.Status != fit.Converged {
		verdict = "not converged"
	}
	return fmt.Sprintf("%s, in %s: %s", course, english.Count(r.Diagnostics.Chains, "chain"), verdict)
}

// Scores implements [fit.Summarizer].
func (r *Result) Scores() []fit.Score {
	scores := append(r.Outcome.Scores(), fit.Score{Name: "posterior of K", Text: likeliestCounts(r.ClusterCounts)})
	switch w := r.Weights.(type) {
	case priors.FiniteMixture:
		scores = append(scores, fit.Score{Name: "with empty ones", Text: likeliestCounts(w.ComponentCounts(r.Weight, r.ClusterCounts))},
			fit.Score{Name: "weight prior", Text: fmt.Sprintf("a finite mixture, of %g components on average", w.MeanComponents)})
	case priors.PitmanYor:
		scores = append(scores, fit.Score{Name: "weight prior", Text: fmt.Sprintf("Pitman-Yor, with the discount %g", w.Discount)})
	}
	if d := r.Diagnostics; d != nil {
		scores = append(scores, fit.Score{Name: "mean of K", Text: d.Clusters.String()}, fit.Score{Name: "log density", Text: d.LogDensity.String()})
	}
	if r.ConcentrationPrior != nil {
		scores = append(scores, fit.Score{Name: "concentration", Text: fmt.Sprintf("%.4g (posterior mean)", r.Prior.Concentration)})
	}
	return scores
}

// likeliestCounts lists the most probable numbers of clusters, in ascending order.
func likeliestCounts(probabilities []float64) string {
	const shown = 7
	sorted := slices.Sorted(slices.Values(probabilities))
	least := max(sorted[max(len(sorted)-shown, 0)], 0.0005)
	var items []string
	for k, p := range probabilities {
		if p >= least {
			items = append(items, fmt.Sprintf("%d: %.1f%%", k, 100*p))
		}
	}
	return strings.Join(items, ", ")
}
