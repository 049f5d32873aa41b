package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/lists"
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
		Args: operands("MODEL", "DATA..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("seed") && !draw {
				return usagef("--seed applies only with --draw")
			}
			ctx := cmd.Context()
			model, err := c.openModel(ctx, f.output, args...)
			if err != nil {
				return err
			}
			m, err := c.conditionable(model, f.Threads)
			if err != nil {
				return err
			}
			src, names := randomSource(seed), model.ColumnNames()
			f.readFor(model)
			f.KeepOthers = true
			header := func(d dataset.Description) []string {
				if !d.Named && !slices.ContainsFunc(d.Others, func(name string) bool { return slices.Contains(names, name) }) {
					d.Columns = names
				}
				return lists.Pick(slices.Concat(d.Columns, d.Others), d.Order)
			}
			return f.applyToTables(ctx, c, args[1:], names, header, func(batch *dataset.Table) (_ rowWriter, err error) {
				if draw {
					batch.X, err = m.ImputeRandom(ctx, batch.X, src)
				} else {
					batch.X, err = m.Impute(ctx, batch.X)
				}
				return func(w *dataset.Writer, i int) { writeWholeRow(w, batch, i) }, err
			})
		},
	}
	cmd.Flags().BoolVar(&draw, "draw", false, "draw the missing values at random, given the rest of their row")
	addSeed(cmd.Flags(), &seed)
	f.register(cmd)
	return cmd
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
