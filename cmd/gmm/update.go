package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
)

const (
	defaultBatch = 1000
	maxBatch     = 1 << 20
)

// updateFlags are the flags of gmm update.
type updateFlags struct {
	dataFlags
	schedule         fit.Schedule
	output           string
	batch, saveEvery int
}

func newUpdateCommand(c *console) *cobra.Command {
	f := updateFlags{batch: defaultBatch}
	cmd := &cobra.Command{
		Use:   "update MODEL DATA... -o MODEL.json",
		Short: "Update a model with new rows, batch by batch",
		Long: `Update a model from gmm fit with new rows, which are read once: by stepwise EM for mle,
and by stochastic variational inference for vb and dpmm. The components keep their number
and their places, and the settings of the fit still hold. The output may be MODEL itself.

The saved model holds the running statistics and the schedule. Stopping after a whole
batch and going on later gives the same bits as not stopping.`,
		Example: `  gmm fit monday.csv -o model.json
  gmm update model.json tuesday.csv -o model.json
  sensor | gmm update model.json - --step 0.05 --save-every 1 -o model.json`,
		PreRunE: f.check,
		RunE:    f.onModel(c, f.run),
	}
	flags := cmd.Flags()
	addFile(flags, &f.output, revised, "output", "save the model to this `file`; - prints it in place of the summary (required)")
	flags.Var(count(&f.batch, 1, maxBatch), "batch", "take `N` rows at a time")
	flags.Var(positive(&f.schedule.Decay), "decay",
		fmt.Sprintf("step by (batch rows / all rows)^`K`, above 0.5 and at most 1 (default: as before, or %g)", fit.DefaultDecay))
	flags.Var(positive(&f.schedule.Step), "step", "a constant step of this `size`, at most 1, for data that drift")
	flags.Var(positive(&f.schedule.Population), "population", "the `number` of distinct rows, if rows come more than once")
	flags.Var(count(&f.saveEvery, 1, math.MaxInt32), "save-every", "also save after every `N` batches")
	addThreads(flags, &f.Threads)
	f.addForModel(flags, true)
	return cmd
}

func (f *updateFlags) check(_ *cobra.Command, _ []string) error {
	switch {
	case f.output == "":
		return usagef("-o is missing: name the file for the updated model, which may be MODEL itself")
	case f.output == standardStream && f.saveEvery != 0:
		return usagef("--save-every needs a file as the output")
	}
	return f.schedule.Check()
}

func (f *updateFlags) run(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
	outcome := model.Common()
	record, _ := method.Lookup(outcome.Method)
	if _, grouped := model.Result.(*auto.Result); grouped {
		record = auto.Method
	}
	if outcome.Weight == 0 {
		return errors.New("the model does not say how many rows it stands for; fit some with it as --start, and update that")
	} else if record.Update == nil {
		return fmt.Errorf("online updates are not supported for the method %s: use %s", outcome.Method, strings.Join(method.Takers(method.Update), ", "))
	}
	if err := f.consume(ctx, c, model, record.Update, paths); err != nil {
		return err
	}
	if err := c.output(f.output, model.Write); err != nil {
		return err
	}
	c.reportModel(model, f.Weights)
	c.warnOf(model)
	return nil
}

// consume updates the model with each batch of the files.
func (f *updateFlags) consume(ctx context.Context, c *console, model *modelfile.Model, update fit.UpdateFunc, paths []string) error {
	model.Missing = f.Missing
	done, batches := 0, 0
	size := func(dataset.Description) int { return f.batch }
	return f.eachBatch(ctx, c, paths, size, func(batch *dataset.Table) (err error) {
		before := done
		done += batch.X.RawMatrix().Rows
		if batch.Weights != nil && !slices.ContainsFunc(batch.Weights, func(w float64) bool { return w != 0 }) {
			return nil // no copies of any row
		}
		model.Result, err = update(ctx, model.Result, batch.X, batch.Weights, f.schedule, f.Threads)
		if batches++; err == nil && f.saveEvery != 0 && batches%f.saveEvery == 0 {
			return c.output(f.output, model.Write)
		}
		return rows.Locate(err, batch.Columns, before)
	})
}
