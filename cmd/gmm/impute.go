package main

import (
	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
)

func newImputeCommand(c *console) *cobra.Command {
	var f applyFlags
	var draw bool
	var seed uint64
	cmd := &cobra.Command{
		Use:   "impute MODEL DATA...",
		Short: "Fill in missing values",
		Long: `Write the model's columns of DATA as CSV, with each missing value replaced by its mean
given the rest of its row. That has the least squared error, but understates the spread:
to analyse the completed table, make several with --draw and different seeds.`,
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
			m, src, names := c.pointSummary(model, f.Threads), randomSource(seed), columnsOf(model)
			return f.apply(ctx, c, args[1:], names, names, func(x *mat.Dense) (_ rowWriter, err error) {
				if draw {
					x, err = m.ImputeRandom(ctx, x, src)
				} else {
					x, err = m.Impute(ctx, x)
				}
				return func(w *dataset.Writer, i int) { writeFloats(w, x.RawRowView(i)...) }, err
			})
		},
	}
	cmd.Flags().BoolVar(&draw, "draw", false, "draw the missing values at random, given the rest of their row")
	addSeed(cmd.Flags(), &seed)
	f.register(cmd)
	return cmd
}
