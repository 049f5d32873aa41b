package main

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/fit"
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
func drawProfiles(ctx context.Context, model *modelfile.Model, data figure.Data, axes []int) (*figure.Figure, error) {
	drawable := columnsWithLevels(model, 2)
	columns := slices.DeleteFunc(slices.Clone(axes), func(j int) bool { return !slices.Contains(drawable, j) })
	if len(drawable) == 0 || len(columns) < len(axes) {
		return nil, errors.New("a profile needs numbers, or categories of two levels: those of more have no mean")
	} else if axes == nil {
		columns = drawable
	}
	outcome := model.Common()
	var low, high mat.Matrix
	if outcome.Weight > 0 && outcome.Method != method.KMeans {
		low, high = meanIntervals(outcome)
	}
	drawn, err := figure.Profiles(ctx, outcome.Mixture, data, low, high, columns...)
	if err != nil {
		return nil, err
	}
	if low != nil {
		drawn.Notes = append(drawn.Notes, "Bars are 95% intervals, as if each row's cluster were known.")
	}
	if n := len(data.Names) - len(drawable); n > 0 && axes == nil {
		drawn.Notes = append(drawn.Notes, "Not drawn: "+english.Count(n, "column")+" of more than two categories.")
	}
	return drawn, nil
}

// meanIntervals returns Student's intervals for the clusters' means, from the model alone.
func meanIntervals(outcome *fit.Outcome) (low, high *mat.Dense) {
	weights, means, covariances := outcome.Mixture.Parameters()
	k, d := outcome.Mixture.Len(), outcome.Mixture.Dim()
	low, high = mat.NewDense(k, d, nil), mat.NewDense(k, d, nil)
	for c, weight := range weights {
		dof := max(weight*outcome.Weight-1, 1)
		reach := distuv.StudentsT{Sigma: 1, Nu: dof}.Quantile(0.975) / math.Sqrt(dof)
		for j, variance := range linalg.Diagonal(covariances[c], d) {
			low.Set(c, j, means[c][j]-reach*math.Sqrt(variance))
			high.Set(c, j, means[c][j]+reach*math.Sqrt(variance))
		}
	}
	return low, high
}
