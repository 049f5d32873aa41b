package classify

import (
	"context"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// takesLowRank reports whether the classes of a table get low-rank covariances.
func (s *Settings) takesLowRank(n, d int) bool {
	return s.Covariance == mixture.LowRankStructure || s.Covariance == "" && lowrank.TooWideForFull(n, d)
}

// trainLowRank gives each class one factor analyser, from a variational fit that holds every
// row in its class.
func (t *trainer) trainLowRank(ctx context.Context, classes []Class) error {
	fitted, err := lowrank.Fit(ctx, t.data(), lowrank.Settings{
		Weights: priors.SymmetricDirichlet{Concentration: 1}, Student: true, Components: len(classes), Exact: true, Confined: true,
		Control: fit.Control{Seed: t.Seed, Threads: t.Threads, Start: fit.Start{Labels: slices.Clone(t.class)}, Without: fit.Reordering | fit.Diagnostics},
	})
	if err != nil {
		return err
	}
	_, components := fitted.LowRank.Density.Parameters()
	for k := range classes {
		if classes[k].LowRank, err = mixture.NewLowRank([]float64{1}, components[k:k+1], 1); err != nil {
			return err
		}
	}
	return nil
}
