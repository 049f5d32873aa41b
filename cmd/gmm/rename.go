package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/modelfile"
)

func newRenameCommand(c *console) *cobra.Command {
	var f identityFlags
	var like, output string
	cmd := &cobra.Command{
		Use:   "rename MODEL -o MODEL.json",
		Short: "Number and name the clusters of a model",
		Long: `Give a model's clusters new numbers or names, which the other commands then use. --like applies
first, then --order-by, then --names. The output may be MODEL itself.`,
		Example: `  gmm rename model.json --order-by income --names low,middle,high -o model.json
  gmm rename 2026.json --like 2025.json -o 2026.json`,
		PreRunE: func(*cobra.Command, []string) error {
			if output == "" || like == "" && f.orderBy == "" && f.names == nil {
				return usagef("give -o, and any of --like, --order-by and --names")
			}
			return nil
		},
		RunE: c.onModel(func(_ context.Context, c *console, model *modelfile.Model, _ []string) (err error) {
			var earlier *modelfile.Model
			if like != "" {
				if earlier, err = c.openModel(like); err != nil {
					return err
				}
			}
			if err := f.apply(c, model, earlier); err != nil {
				return err
			}
			if err = c.output(output, model.Write); err == nil {
				c.reportModel(model, "")
			}
			return err
		}),
	}
	addFile(cmd.Flags(), &like, read, "like", "take the numbers and names of the most alike clusters of the model in this `file`")
	f.add(cmd.Flags())
	addFile(cmd.Flags(), &output, revised, "output", "save the model to this `file`; - prints it in place of the summary (required)")
	return cmd
}
