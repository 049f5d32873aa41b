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

// columnsWithLevels returns the columns that have no more than so many levels. Numbers have none.
func columnsWithLevels(model *modelfile.Model, most int) []int {
	levels := levelsOf(model)
	return slices.DeleteFunc(lists.UpTo(model.Density().Dim()), func(j int) bool { return levels != nil && len(levels[j]) > most })
}

// drawProfiles draws the columns that have means: numbers, and categories of two levels.
func drawProfiles(ctx context.Context, c *console, model *modelfile.Model, data figure.Data, axes []int) (*figure.Figure, error) {
	drawable := columnsWithLevels(model, 2)
	columns := slices.DeleteFunc(slices.Clone(axes), func(j int) bool { return !slices.Contains(drawable, j) })
	if len(drawable) == 0 || len(columns) < len(axes) {
		return nil, errors.New("a profile needs numbers, or categories of two levels: those of more have no mean")
	} else if axes == nil {
		columns = drawable
	}
	outcome := model.Common()
	low, high, bars := meanIntervals(ctx, c, model, data)
	drawn, err := figure.Profiles(ctx, outcome.Mixture, data, low, high, columns...)
	if err != nil {
		return nil, err
	}
	if bars != "" {
		drawn.Notes = append(drawn.Notes, bars)
	}
	if n := len(data.Names) - len(drawable); n > 0 && axes == nil {
		drawn.Notes = append(drawn.Notes, "Not drawn: "+english.Count(n, "column")+" of more than two categories.")
	}
	return drawn, nil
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
		bar := c.progress("refitting", 0)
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
