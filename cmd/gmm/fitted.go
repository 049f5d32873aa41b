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
	output   string
}

// register adds the flags to a command, after its own, and has it call judge with its operands.
func (f *fittedFlags) register(c *console, cmd *cobra.Command, judge func(context.Context, *modelfile.Model, *dataset.Table) error) *cobra.Command {
	flags := cmd.Flags()
	addSeed(flags, &f.settings.Seed)
	addThreads(flags, &f.Threads)
	f.addForModel(flags, true)
	cmd.RunE = f.onModel(c, func(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
		f.settings.Threads = f.Threads
		table, err := f.read(ctx, c, paths)
		if err != nil {
			return err
		}
		return rows.Locate(judge(ctx, model, table), table.Columns, 0)
	})
	return cmd
}

// addReplicates adds the flags of a command that makes that many replicates by default.
func (f *fittedFlags) addReplicates(cmd *cobra.Command, usual int) {
	cmd.Flags().Var(count(&f.settings.Replicates, 2, compare.MaxReplicates), "replicates", fmt.Sprintf("make `N` draws (default %d)", usual))
	cmd.Flags().Var(share(&f.settings.Level), "level", "the `probability` of the intervals (default 0.95)")
}
