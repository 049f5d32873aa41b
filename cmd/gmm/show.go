package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/summary"
)

func newShowCommand(c *console) *cobra.Command {
	return &cobra.Command{
		Use:     "show MODEL",
		Short:   "Print the summary of a saved model",
		Long:    "Check a model file, and print the summary and the warnings that gmm fit printed.",
		Example: "  gmm show model.json",
		Args:    operands("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := c.openModel(cmd.Context(), "", args[0])
			if err != nil {
				return err
			}
			fmt.Fprint(c.stdout, summary.Model(model))
			c.warnOf(model)
			return nil
		},
	}
}
