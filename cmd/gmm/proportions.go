package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/summary"
)

// proportionsFlags are the flags of gmm proportions.
type proportionsFlags struct {
	dataFlags
	settings mle.ProportionsSettings
	output   string
}

func newProportionsCommand(c *console) *cobra.Command {
	var f proportionsFlags
	cmd := &cobra.Command{
		Use:   "proportions DATA...",
		Short: "Find the weights of components that are known",
		Long: `Find by EM the weights of known components, which need not be Gaussian. DATA has a column
for each component and a row for each observation, holding the likelihood of that observation
under that component. The result is CSV: component, weight.`,
		Example: `  # 460 red and 540 white balls, from two urns that hold 30% and 70% red ones
  printf 'urn_a,urn_b,n\n0.3,0.7,460\n0.7,0.3,540\n' | gmm proportions - --weights n`,
		RunE: c.on(f.run),
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.Logs, "log", false, "the values are log-likelihoods, which may be -inf")
	addControl(flags, "max-iter", &f.settings.MaxIterations)
	addControl(flags, "tol", &f.settings.Tolerance)
	addOutput(flags, &f.output)
	f.add(flags, "", true)
	return cmd
}

func (f *proportionsFlags) run(ctx context.Context, c *console, paths []string) error {
	table, err := f.read(ctx, c, paths)
	if err != nil {
		return err
	}
	if err := f.takeLogs(table); err != nil {
		return err
	}
	result, err := mle.Proportions(ctx, table.X, table.Weights, &f.settings)
	if err != nil {
		return err
	}
	weights := summary.Proportions(result, table.Columns)
	c.note(weights.Text)
	if result.Status != fit.Converged && f.settings.Tolerance != fit.NoTolerance {
		c.warn("the weights had not converged; raise --max-iter")
	}
	return c.output(f.output, weights.WriteCSV)
}

// takeLogs checks the likelihoods, and turns them into logarithms if they are not.
func (f *proportionsFlags) takeLogs(table *dataset.Table) error {
	n, _ := table.X.Dims()
	for i := range n {
		row := table.X.RawRowView(i)
		for j, x := range row {
			switch {
			case math.IsNaN(x):
				return fmt.Errorf("row %d, column %q is missing, but every likelihood is needed", i+1, table.Columns[j])
			case f.Logs:
			case x < 0:
				return fmt.Errorf("row %d, column %q: %g is not a likelihood; for logarithms, give --log", i+1, table.Columns[j], x)
			default:
				row[j] = math.Log(x)
			}
		}
	}
	return nil
}
