package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

// openSaved checks the output against the inputs, and reads the first of them: from a file with
// load, or from standard input with read.
func openSaved[T any](ctx context.Context, c *console, load func(string) (T, error), read func(io.Reader) (T, error),
	output string, inputs []string) (saved T, err error) {
	if err := cmp.Or(checkStdinOnce(inputs), c.checkOutput(output, inputs...)); err != nil {
		return saved, err
	}
	if inputs[0] == standardStream {
		saved, err = read(c.interruptibleStdin(ctx))
	} else {
		saved, err = load(inputs[0])
	}
	if err != nil {
		return saved, fmt.Errorf("cannot load the model: %w", err)
	}
	return saved, nil
}

// openModel is openSaved for a model.
func (c *console) openModel(ctx context.Context, output string, inputs ...string) (*modelfile.Model, error) {
	return openSaved(ctx, c, modelfile.Load, modelfile.Read, output, inputs)
}

// conditionable returns the density that marginals, conditionals, regression and imputation work
// on. For a Bayesian fit of plain Gaussians that is the point summary.
func (c *console) conditionable(model *modelfile.Model, threads int) (*mixture.Composite, error) {
	density := model.Density()
	if _, bayesian := density.(*mixture.Predictive); bayesian {
		c.note("this uses the point summary of the posterior: the model's weights, means and covariances")
		density = model.Common().Mixture
	}
	return mixture.Compose(density.WithThreads(threads))
}

// levelsOf returns the levels of each of a model's columns, or nil if none has any.
func levelsOf(model *modelfile.Model) (levels [][]string) {
	composite := model.Composite()
	if composite == nil {
		return nil
	}
	for _, column := range composite.Parts().Encoding.Columns() {
		levels = append(levels, column.Levels)
	}
	if !slices.ContainsFunc(levels, func(own []string) bool { return len(own) > 0 }) {
		return nil
	}
	return levels
}

// writeValue writes a value of column j: a number, or the name of a level.
func writeValue(w *dataset.Writer, levels [][]string, j int, value float64) {
	if levels != nil && len(levels[j]) > 0 {
		w.Text(levels[j][int(value)])
	} else {
		w.Float(value)
	}
}

// warnOf prints the warnings that came with a model.
func (c *console) warnOf(model *modelfile.Model) {
	for _, warning := range model.Common().Warnings {
		if text := warning.Describe(model.Columns); warning.Kind == fit.MissingValues {
			c.note(text)
		} else {
			c.warn(text)
		}
	}
}
