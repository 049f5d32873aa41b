package main

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/modelfile"
)

// drawProfiles draws the columns that have means: numbers, and categories of two levels.
func drawProfiles(ctx context.Context, c *console, model *modelfile.Model, data figure.Data, axes []int) (*figure.Figure, error) {
	levels := levelsOf(model)
	drawable := lists.Where(len(levels), func(j int) bool { return len(levels[j]) <= 2 })
	if len(drawable) == 0 || slices.ContainsFunc(axes, func(j int) bool { return len(levels[j]) > 2 }) {
		return nil, errors.New("a profile needs numbers, or categories of two levels: those of more have no mean")
	}
	columns := axes
	if axes == nil {
		columns = drawable
	}
	low, high, bars := meanIntervals(ctx, c, model, data)
	picture, err := figure.Profiles(ctx, model.Common().Mixture, data, low, high, columns...)
	if err != nil {
		return nil, err
	}
	if bars != "" {
		picture.Notes = append(picture.Notes, bars)
	}
	if n := len(data.Names) - len(drawable); n > 0 && axes == nil {
		picture.Notes = append(picture.Notes, "Not drawn: "+english.Count(n, "column")+" of more than two categories.")
	}
	return picture, nil
}

// profileReplicates place the end of a bar to within a tenth of its half-length.
const profileReplicates = 199

// meanIntervals returns the ends of intervals for the clusters' means, and a note on how they were
// made. Given the rows of the fit they are those of gmm intervals, and otherwise Student's.
func meanIntervals(ctx context.Context, c *console, model *modelfile.Model, data figure.Data) (low, high mat.Matrix, note string) {
	outcome := model.Common()
	if outcome.Weight == 0 || outcome.Method == method.KMeans {
		return nil, nil, ""
	}
	ends := func(end func(k, j int) float64) mat.Matrix {
		m := mat.NewDense(outcome.Mixture.Len(), outcome.Mixture.Dim(), nil)
		m.Apply(func(k, j int, _ float64) float64 { return end(k, j) }, m)
		return m
	}
	if data.X != nil {
		bar := c.progress("refitting")
		p, err := compare.IntervalsOf(ctx, model.Result, data.X, data.Weights, &compare.ReplicateSettings{Replicates: profileReplicates, Progress: bar.set})
		if bar.finish(); err == nil {
			c.warn(p.Warnings...)
			return ends(func(k, j int) float64 { return p.Means[k][j].Low }), ends(func(k, j int) float64 { return p.Means[k][j].High }), "Bars are 95% intervals."
		}
		c.note("the bars come from the model alone: " + err.Error())
	}
	weights, means, covariances := outcome.Mixture.Parameters()
	reach := func(k, j int) float64 {
		dof, variance := max(weights[k]*outcome.Weight-1, 1), covariances[k][j*linalg.DiagonalStride(covariances[k], len(means[k]))]
		return distuv.StudentsT{Sigma: 1, Nu: dof}.Quantile(0.975) * math.Sqrt(variance/dof)
	}
	return ends(func(k, j int) float64 { return means[k][j] - reach(k, j) }), ends(func(k, j int) float64 { return means[k][j] + reach(k, j) }),
		"Bars are 95% intervals, as if each row's cluster were known."
}
