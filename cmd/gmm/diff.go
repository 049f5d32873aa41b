package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/summary"
)

func newDiffCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "diff BEFORE AFTER",
		Aliases: []string{"compare"},
		Short:   "Pair the clusters of two models, and show what moved",
		Long: `Pair each cluster of one model with the most alike in the other, and give the change in its
weight, means and standard deviations. Columns are matched by name.`,
		Example: "  gmm diff 2025.json 2026.json --csv changes.csv",
		RunE: c.onModel(func(_ context.Context, c *console, before *modelfile.Model, paths []string) error {
			after, err := c.openModel(paths[0])
			if err != nil {
				return err
			}
			aligned, err := alignColumns(after, before.ColumnNames(), before.Columns != nil)
			if err != nil {
				return fmt.Errorf("%s against %s: %w", paths[0], c.flags.Arg(0), err)
			}
			changes, err := compare.Changes(before.Common().Mixture, aligned)
			if err != nil {
				return err
			}
			return c.reportOnly("changes", summary.Changes(changes, before, after))
		}),
	}
	c.addTableFlags(cmd.Flags())
	return cmd
}
