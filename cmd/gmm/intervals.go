package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/summary"
)

func newIntervalsCommand(c *console) *cobra.Command {
	var f fittedFlags
	cmd := &cobra.Command{
		Use:   "intervals MODEL DATA...",
		Short: "Give error bars for a model's parameters",
		Long: `Write CSV with a row for each weight, mean, variance and covariance: parameter, component,
column, estimate, std_err, lower, upper. DATA must be the rows that the model was fitted to.

For gibbs these are posterior intervals. For the other methods the model is fitted again to
resamples of the rows. The number of clusters is taken as known.`,
		Example: `  gmm intervals model.json data.csv --level 0.9`,
	}
	f.addReplicates(cmd, 999)
	addOutput(cmd.Flags(), &f.output)
	return f.register(c, cmd, func(ctx context.Context, model *modelfile.Model, table *dataset.Table) error {
		finish := c.follow("drawing", &f.settings.Progress)
		intervals, err := compare.IntervalsOf(ctx, model.Result, table.X, table.Weights, &f.settings)
		if finish(); err != nil {
			return err
		}
		c.warn(intervals.Warnings...)
		return c.output(f.output, summary.Intervals(intervals, f.Match).WriteCSV)
	})
}
