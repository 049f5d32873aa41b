package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/modelfile"
)

func newImputeCommand(c *console) *cobra.Command {
	var f applyFlags
	var draw bool
	var seed uint64
	cmd := &cobra.Command{
		Use:   "impute MODEL DATA...",
		Short: "Fill in missing values",
		Long: `Write DATA as CSV, with each missing value in the model's columns replaced by its mean
given the rest of its row. That has the least squared error, but understates the spread:
to analyse the completed table, make several with --draw and different seeds. A
category gets its most probable level.

Other columns are copied, in their places, unless --ignore names them.`,
		Example: `  gmm fit survey.csv -o model.json
  gmm impute model.json survey.csv -o complete.csv
  gmm impute model.json survey.csv --draw --seed 1 -o complete-1.csv`,
		RunE: f.onModel(c, func(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
			if c.flags.Changed("seed") && !draw {
				return usagef("--seed applies only with --draw")
			}
			m, err := c.conditionable(model, f.Threads)
			if err != nil {
				return err
			}
			src := randomSource(seed)
			f.KeepOthers = true
			return f.apply(ctx, c, paths, nil, func(batch *dataset.Table) (_ rowWriter, err error) {
				if draw {
					batch.X, err = m.ImputeRandom(ctx, batch.X, src)
				} else {
					batch.X, err = m.Impute(ctx, batch.X)
				}
				return func(w *dataset.Writer, i int) { writeWholeRow(w, batch, i) }, err
			})
		}),
	}
	cmd.Flags().BoolVar(&draw, "draw", false, "draw the missing values at random, given the rest of their row")
	addSeed(cmd.Flags(), &seed)
	f.register(cmd)
	return cmd
}

// wholeHeader returns the names of a file's columns. If it has none, the model's stand in.
func wholeHeader(d dataset.Description, model []string) []string {
	if !d.Named && !slices.ContainsFunc(d.Others, func(name string) bool { return slices.Contains(model, name) }) {
		d.Columns = model
	}
	return lists.Pick(slices.Concat(d.Columns, d.Others), d.Order)
}

// writeWholeRow writes the numbers and the other cells of a row, in the order of its file.
func writeWholeRow(w *dataset.Writer, table *dataset.Table, i int) {
	values, text := table.X.RawRowView(i), table.Text[i*len(table.Others):]
	for _, j := range table.Order {
		if j < len(values) {
			writeValue(w, table.Levels, j, values[j])
		} else {
			w.Text(text[j-len(values)])
		}
	}
}
