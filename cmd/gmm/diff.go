package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/summary"
)

func newDiffCommand(c *console) *cobra.Command {
	var out report
	cmd := &cobra.Command{
		Use:     "diff BEFORE AFTER",
		Aliases: []string{"compare"},
		Short:   "Pair the clusters of two models, and show what moved",
		Long: `Pair each cluster of one model with the most alike in the other, and give the change in its
weight, means and standard deviations. Columns are matched by name.`,
		Example: "  gmm diff 2025.json 2026.json --csv changes.csv",
		Args:    operands("BEFORE", "AFTER"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := c.checkOutputs([]string{out.path, out.csv}, args); err != nil {
				return err
			}
			before, err := c.openModel(cmd.Context(), "", args...)
			if err != nil {
				return err
			}
			after, err := c.openModel(cmd.Context(), "", args[1])
			if err != nil {
				return err
			}
			aligned, err := alignColumns(after, dataset.Description{Columns: before.ColumnNames(), Named: before.Columns != nil})
			if err != nil {
				return fmt.Errorf("%s against %s: %w", args[1], args[0], err)
			}
			changes, err := compare.Changes(before.Common().Mixture, aligned)
			if err != nil {
				return err
			}
			return out.only(c, "changes", summary.Changes(changes, before, after))
		},
	}
	out.addFlags(cmd.Flags())
	return cmd
}
