package main

import (
	"context"

	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/kmeans"
	"github.com/gmm/gmm/summary"
)

// reportElbow fits each smaller number of centres, if the curve is asked for.
func (f *fitFlags) reportElbow(ctx context.Context, c *console, in *input, spec method.Spec, largest fit.Result) error {
	if !f.elbow && f.elbowFigure == "" {
		return nil
	}
	var centres []int
	var inertias []float64
	most := spec.Components
	spec.Checkpoint = "" // it is that of the largest fit
	for spec.Components = 1; spec.Components <= most; spec.Components++ {
		result := largest
		if spec.Components < most {
			var err error
			if result, err = in.fit(ctx, c, spec); err != nil {
				return err
			}
		}
		centres, inertias = append(centres, spec.Components), append(inertias, result.(*kmeans.Result).Inertia)
	}
	if f.elbow {
		c.reportAsked("elbow", summary.Elbow(inertias))
	}
	return c.saveFigure(f.elbowFigure, func() (*figure.Figure, error) { return figure.Elbow(centres, inertias) })
}
