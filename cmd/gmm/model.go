package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/summary"
)

// openSaved reads a file with load, or standard input with read.
func openSaved[T any](c *console, path string, load func(string) (T, error), read func(io.Reader) (T, error)) (saved T, err error) {
	if path == standardStream {
		saved, err = read(c.stdin)
	} else {
		saved, err = load(path)
	}
	if err != nil {
		return saved, fmt.Errorf("cannot load the model: %w", err)
	}
	return saved, nil
}

// openModel is openSaved for a model.
func (c *console) openModel(path string) (*modelfile.Model, error) {
	return openSaved(c, path, modelfile.Load, modelfile.Read)
}

// A modelJob is the work of a command whose first operand is a model. It gets the others as paths.
type modelJob func(ctx context.Context, c *console, model *modelfile.Model, paths []string) error

// needing returns the check of a flag that must be given. It comes before any input is read.
func needing(flag, hint string) runFunc {
	return func(cmd *cobra.Command, _ []string) error {
		if text := cmd.Flag(flag).Value.String(); !cmd.Flag(flag).Changed || text == "" || text == "[]" {
			return usagef("%s is missing: %s", cmp.Or(shortNames[flag], "--"+flag), hint)
		}
		return nil
	}
}

func (c *console) onModel(work modelJob) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		model, err := c.openModel(args[0])
		if err != nil {
			return err
		}
		return work(cmd.Context(), c, model, args[1:])
	}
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

// levelsOf returns the levels of each of a model's columns. A number has none.
func levelsOf(model *modelfile.Model) [][]string {
	levels := make([][]string, model.Density().Dim())
	if composite := model.Composite(); composite != nil {
		for j, column := range composite.Parts().Encoding.Columns() {
			levels[j] = column.Levels
		}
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

// reportModel prints the summary of a model, whose rows may have a column of weights.
func (c *console) reportModel(model *modelfile.Model, weights string) {
	if weights != "" {
		c.report("clusters", summary.WeightedModel(model))
	} else {
		c.report("clusters", summary.Model(model))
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
