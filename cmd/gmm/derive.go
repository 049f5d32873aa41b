package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

func newMarginalCommand(c *console) *cobra.Command {
	var columns []string
	var output string
	cmd := &cobra.Command{
		Use:     "marginal MODEL --columns COLUMNS",
		Short:   "Make the model of some of the columns",
		Long:    "Write the model of the listed columns, in that order, with the others integrated out.",
		Example: "  gmm marginal model.json --columns petal_length,petal_width -o petals.json",
		Args:    operands("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(columns) == 0 {
				return usagef("--columns is missing: say which columns to keep")
			}
			return c.derive(cmd.Context(), args[0], output, "--columns", columns, func(m *mixture.Mixture, kept []int) (*mixture.Mixture, []int, error) {
				marginal, err := m.Marginal(kept...)
				return marginal, kept, err
			})
		},
	}
	cmd.Flags().StringSliceVar(&columns, "columns", nil, "the `columns` to keep")
	addOutput(cmd.Flags(), &output)
	return cmd
}

func newConditionalCommand(c *console) *cobra.Command {
	var given []string
	var output string
	cmd := &cobra.Command{
		Use:   "conditional MODEL --given COLUMN=VALUE,...",
		Short: "Make the model of the other columns, given some",
		Long: `Write the model of the other columns, given that the listed ones have the listed values.
Components keep their numbers. For many rows of values, use gmm regress.`,
		Example: `  gmm conditional model.json --given eruptions=4.5 -o after-long.json
  gmm conditional model.json --given age=40,height=1.8 | gmm sample - -n 100`,
		Args: operands("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			columns, values, err := parseGiven(given)
			if err != nil {
				return err
			}
			return c.derive(cmd.Context(), args[0], output, "--given", columns, func(m *mixture.Mixture, known []int) (*mixture.Mixture, []int, error) {
				conditional, err := m.Conditional(known, values)
				return conditional, otherColumns(m.Dim(), known), err
			})
		},
	}
	cmd.Flags().StringSliceVar(&given, "given", nil, "the known values, each as `COLUMN=VALUE`")
	addOutput(cmd.Flags(), &output)
	return cmd
}

func parseGiven(given []string) (columns []string, values []float64, _ error) {
	if len(given) == 0 {
		return nil, nil, usagef("--given is missing: say which values are known, as COLUMN=VALUE")
	}
	for _, item := range given {
		column, value, err := parseAssignment(item)
		if err != nil {
			return nil, nil, usagef("--given %q is not COLUMN=VALUE: %w", item, err)
		}
		columns, values = append(columns, column), append(values, value)
	}
	return columns, values, nil
}

// A derivation makes a mixture from another and some of its columns. It also returns the
// columns of the old mixture that the new one has.
type derivation func(m *mixture.Mixture, columns []int) (*mixture.Mixture, []int, error)

// derive writes the model that follows from a saved one and the columns that a flag lists.
func (c *console) derive(ctx context.Context, path, output, flag string, listed []string, derive derivation) error {
	model, err := c.openModel(ctx, output, path)
	if err != nil {
		return err
	}
	columns, err := findColumns(model, flag, listed)
	if err != nil {
		return err
	}
	m, kept, err := derive(c.pointSummary(model, 0), columns)
	if err != nil {
		return inUserTerms(err, lists.Pick(columnsOf(model), columns), 0)
	}
	derived := modelfile.Model{Result: &fit.Outcome{Mixture: m}, Columns: lists.Pick(columnsOf(model), kept)}
	return c.output(output, derived.Write)
}
