package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/kmeans"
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
		writeElbow(c.stdout, inertias)
	}
	if f.elbowFigure == "" || !c.leads() {
		return nil
	}
	curve, err := figure.Elbow(centres, inertias)
	if err != nil {
		return err
	}
	return curve.Save(f.elbowFigure)
}

func writeElbow(w io.Writer, inertias []float64) {
	cells := [][]string{{"centres", "inertia", "explained"}}
	for i, inertia := range inertias {
		explained := 1 - inertia/max(inertias[0], math.SmallestNonzeroFloat64)
		cells = append(cells, []string{strconv.Itoa(i + 1), fmt.Sprintf("%.8g", inertia), fmt.Sprintf("%.1f%%", 100*explained)})
	}
	fmt.Fprint(w, "\n", formatTable(cells))
}
