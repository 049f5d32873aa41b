package mle

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// fitCounted fits as many components as variational Bayes finds, and more for far outliers. A sweep
// by BIC would cost a fit for every number, could not choose a cluster that is rightly collapsed,
// and on few rows is misled by thin spurious ones.
func (s *Settings) fitCounted(ctx context.Context, data *pass.Data) (*Result, error) {
	pilot, err := s.pilot(ctx, data)
	if err != nil {
		return nil, err
	}
	outliers := outlierComponents(pilot)
	clusters := pilot.Mixture.Len() - len(outliers)
	if s.Noise { // the outliers are for the noise component
		s.Components = max(clusters, 1)
		return s.fitExact(ctx, data)
	}
	// Far outliers may share a variational component, but the likelihood gains more from one for
	// each than from keeping clusters apart. So replace the components that they take.
	n, _ := data.Dims()
	most := clusters + int(math.Round(float64(n)*floats.Sum(lists.Pick(pilot.Mixture.Weights(), outliers))))
	for s.Components = pilot.Mixture.Len(); ; {
		result, err := s.fitExact(ctx, data)
		if err != nil {
			return nil, err
		}
		needed := min(clusters+len(outlierComponents(&result.Outcome)), most)
		if needed <= s.Components {
			return result, nil
		}
		s.Components = needed
	}
}

// outlierComponents returns those of a handful of rows, unless they hold so many rows that they are
// the table's own small clusters, such as the repeats of each subject.
func outlierComponents(outcome *fit.Outcome) []int {
	const mostOutlying = 0.2 // of the rows
	for _, warning := range outcome.Warnings {
		if warning.Kind == fit.OutlierComponent && floats.Sum(lists.Pick(outcome.Mixture.Weights(), warning.Components)) <= mostOutlying {
			return warning.Components
		}
	}
	return nil
}

// pilot is the default variational fit, with the nearest structure that it has.
func (s *Settings) pilot(ctx context.Context, data *pass.Data) (*fit.Outcome, error) {
	if !s.Has(fit.Moves) || s.anchored() {
		return nil, errors.New("give the number of components, or a start: it is not searched for without moves, nor with labelled rows or fixed parameters")
	}
	structure, err := mixture.ParseStructure(s.Covariance.String())
	if err != nil {
		return nil, err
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
		return nil, fmt.Errorf("finding the number of components: %w", err)
	}
	return pilot, nil
}
