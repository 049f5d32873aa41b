package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
)

// fittedFlags are those of a command that judges a model on the rows that it was fitted to.
type fittedFlags struct {
	dataFlags
	settings compare.ReplicateSettings
	report   report
	output   string
}

// register adds the flags to a command, after its own, and has it call judge with its operands.
func (f *fittedFlags) register(c *console, cmd *cobra.Command, judge func(context.Context, *modelfile.Model, *dataset.Table) error) *cobra.Command {
	flags := cmd.Flags()
	addSeed(flags, &f.settings.Seed)
	addThreads(flags, &f.Threads)
	endSection(flags, "Flags")
	f.addWeights(flags)
	f.addForModel(flags)
	endSection(flags, "Input")
	cmd.Args = operands("MODEL", "DATA...")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.checkOutputs([]string{f.output, f.report.path, f.report.csv}, args); err != nil {
			return err
		}
		model, err := c.openModel(cmd.Context(), "", args...)
		if err != nil {
			return err
		}
		f.readFor(model)
		f.settings.Threads = f.Threads
		table, err := f.read(cmd.Context(), c, args[1:])
		if err != nil {
			return err
		}
		return rows.Locate(judge(cmd.Context(), model, table), table.Columns, 0)
	}
	return cmd
}

// addReplicates adds the flags of a command that makes that many replicates by default.
func (f *fittedFlags) addReplicates(cmd *cobra.Command, usual int) {
	cmd.Flags().Var(count(&f.settings.Replicates, 2, compare.MaxReplicates), "replicates", fmt.Sprintf("make `N` draws (default %d)", usual))
	cmd.Flags().Var(share(&f.settings.Level), "level", "the `probability` of the intervals (default 0.95)")
}
