package mle

import (
	"context"
	"errors"
	"fmt"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// countComponents returns the number of components that variational Bayes finds, with the
// nearest structure that it has. A sweep by BIC would cost a fit for every number, could not
// choose a cluster that is rightly collapsed, and on few rows is misled by thin spurious ones.
func (s *Settings) countComponents(ctx context.Context, data *pass.Data) (int, error) {
	if !s.Has(fit.Moves) || s.anchored() {
		return 0, errors.New("give the number of components, or a start: it is not searched for without moves, nor with labelled rows or fixed parameters")
	}
	structure, err := mixture.ParseStructure(s.Covariance.String())
	if err != nil {
		return 0, err
	}
	if _, _, err := priors.FormOf(structure); err != nil {
		nearest := mixture.Full
		if structure.AxisAligned() {
			nearest = mixture.Diagonal
		}
		structure = nearest
	}
	control := fit.Control{Seed: s.Seed, Threads: s.Threads, Hook: s.Hook, Weighting: s.Weighting}
	pilot, err := conjugate.Settings{Covariance: structure, Control: control}.Pilot(ctx, data)
	if err != nil {
		return 0, fmt.Errorf("finding the number of components: %w", err)
	}
	count := pilot.Mixture.Len()
	for _, warning := range pilot.Warnings {
		if s.Noise && warning.Kind == fit.OutlierComponent {
			count -= len(warning.Components) // those rows are for the noise component
		}
	}
	return max(count, 1), nil
}
