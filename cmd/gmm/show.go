package main

import (
	"github.com/spf13/cobra"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/summary"
)

func newShowCommand(c *console) *cobra.Command {
	var data dataFlags
	var out report
	cmd := &cobra.Command{
		Use:   "show MODEL [DATA...]",
		Short: "Print the summary of a saved model",
		Long: `Check a model file, and print the summary and the warnings that gmm fit printed. With DATA,
also say how sharply it divides those rows: the entropy, and the average probabilities.`,
		Example: "  gmm show model.json\n  gmm show model.json data.csv --json tables.json",
		Args:    operands("MODEL", "[DATA...]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if flag := givenIn(cmd.Flags(), "Input"); flag != "" && len(args) == 1 {
				return usagef("--%s applies to DATA, and there is none", flag)
			}
			ctx := cmd.Context()
			model, err := c.openModel(ctx, out.path, args...)
			if err != nil {
				return err
			}
			out.begin(c)
			out.add("clusters", summary.Model(model))
			if c.warnOf(model); len(args) > 1 {
				data.readFor(model)
				table, err := data.read(ctx, c, args[1:])
				if err != nil {
					return err
				}
				classes, err := compare.Classify(ctx, model.Density(), table.X, table.Weights)
				if err != nil {
					return rows.Locate(err, table.Columns, 0)
				}
				out.add("classification", summary.Classification(classes, model))
			}
			return out.save(c)
		},
	}
	out.addFlag(cmd.Flags())
	endSection(cmd.Flags(), "Flags")
	data.addWeights(cmd.Flags())
	data.addForModel(cmd.Flags())
	endSection(cmd.Flags(), "Input")
	return cmd
}
