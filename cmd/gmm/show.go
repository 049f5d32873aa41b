package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/summary"
)

func newShowCommand(c *console) *cobra.Command {
	var data dataFlags
	cmd := &cobra.Command{
		Use:   "show MODEL [DATA...]",
		Short: "Print the summary of a saved model",
		Long: `Check a model file, and print the summary and the warnings that gmm fit printed. With DATA,
also say how sharply it divides those rows: the entropy, and the average probabilities.`,
		Example: "  gmm show model.json\n  gmm show model.json data.csv --json tables.json",
		RunE: data.onModel(c, func(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
			c.reportModel(model, "")
			if c.warnOf(model); len(paths) > 0 {
				table, err := data.read(ctx, c, paths)
				if err != nil {
					return err
				}
				classes, err := compare.Classify(ctx, model.Density(), table.X, table.Weights)
				if err != nil {
					return rows.Locate(err, table.Columns, 0)
				}
				c.report("classification", summary.Classification(classes, model))
			}
			return c.saveJSON()
		}),
	}
	c.addJSONFlag(cmd.Flags())
	data.addForModel(cmd.Flags(), true)
	return cmd
}
