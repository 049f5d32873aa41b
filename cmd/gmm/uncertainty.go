package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/summary"
	"github.com/gmm/gmm/vb"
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
	cmd.Flags().Var(&count{&f.settings.Replicates, 2, compare.MaxReplicates}, "replicates", fmt.Sprintf("make `N` draws (default %d)", usual))
	cmd.Flags().Var((*share)(&f.settings.Level), "level", "the `probability` of the intervals (default 0.95)")
}

// follow shows the progress of the replicates.
func (f *fittedFlags) follow(c *console) (finish func()) {
	bar := c.progress("drawing", 0)
	f.settings.Progress = bar.set
	return bar.finish
}

func newIntervalsCommand(c *console) *cobra.Command {
	var f fittedFlags
	cmd := &cobra.Command{
		Use:   "intervals MODEL DATA...",
		Short: "Give error bars for a model's parameters",
		Long: `Write CSV with a row for each weight, mean, variance and covariance: parameter, component,
column, estimate, std_err, lower, upper. DATA must be the rows that the model was fitted to.

For gibbs these are posterior intervals. For the other methods the model is fitted again to
resamples of the rows. The number of clusters is taken as known.`,
		Example: `  gmm intervals model.json data.csv --level 0.9`,
	}
	f.addReplicates(cmd, 999)
	addOutput(cmd.Flags(), &f.output)
	return f.register(c, cmd, func(ctx context.Context, model *modelfile.Model, table *dataset.Table) error {
		finish := f.follow(c)
		intervals, err := compare.IntervalsOf(ctx, model.Result, table.X, table.Weights, &f.settings)
		if finish(); err != nil {
			return err
		}
		c.warn(intervals.Warnings...)
		return c.output(f.output, summary.Intervals(intervals, f.Match).WriteCSV)
	})
}

func newCheckCommand(c *console) *cobra.Command {
	var f fittedFlags
	cmd := &cobra.Command{
		Use:   "check MODEL DATA...",
		Short: "Compare the rows with tables drawn from their model",
		Long: `Draw tables like DATA from the model's posterior predictive, and give p-values for the
spread, shape and extremes of each column, and for the log density of the rows. A small one
shows something in the data that the model lacks. DATA must be the rows of the fit.`,
		Example: `  gmm check model.json data.csv --figure check.svg`,
	}
	f.addReplicates(cmd, 200)
	cmd.Flags().StringVar(&f.output, "figure", "", "draw each column's histogram, with the band of the drawn tables, in this .svg, .png or .pdf `file`")
	f.report.addFlags(cmd.Flags())
	return f.register(c, cmd, func(ctx context.Context, model *modelfile.Model, table *dataset.Table) error {
		if err := checkFigure(f.output); err != nil {
			return err
		}
		finish := f.follow(c)
		check, err := compare.Check(ctx, model.Result, table.X, table.Weights, &f.settings)
		if finish(); err != nil {
			return err
		}
		if err := f.report.only(c, "check", summary.Check(check, f.Match)); err != nil || f.output == "" {
			return err
		}
		return drawCheck(c, check, f.Match, f.output)
	})
}

// drawCheck saves a panel for each column, or for those that fit worst if they are many.
func drawCheck(c *console, check *compare.PredictiveCheck, columns []string, path string) error {
	const mostPanels = 12
	var panels []figure.Panel
	for _, j := range check.Worst(mostPanels) {
		h := check.Histograms[j]
		data, drawn := figure.Series{Name: "data", X: h.Centres}, figure.Series{Name: fmt.Sprintf("%.4g%% of drawn tables", 100*check.Level), X: h.Centres}
		for _, share := range h.Shares {
			data.Y, drawn.Y = append(data.Y, share.Estimate), append(drawn.Y, (share.Low+share.High)/2)
			drawn.Low, drawn.High = append(drawn.Low, share.Low), append(drawn.High, share.High)
		}
		panels = append(panels, figure.Panel{X: figure.Axis{Label: columns[j]}, Y: figure.Axis{Label: "share of rows"}, Series: []figure.Series{drawn, data}})
	}
	if len(panels) < len(columns) {
		c.note(fmt.Sprintf("the figure has the %d columns that fit worst, of %d", len(panels), len(columns)))
	}
	bands, err := figure.Lines(panels...)
	if err != nil {
		return err
	}
	return bands.Save(path)
}

func newEvidenceCommand(c *console) *cobra.Command {
	var f fittedFlags
	var particles int
	cmd := &cobra.Command{
		Use:   "evidence MODEL DATA...",
		Short: "Estimate the log evidence that the ELBO bounds",
		Long: `Estimate the log evidence of a vb or dpmm model, with its standard error, by sequential Monte
Carlo under the prior that the fit ended with. DATA must be the rows of the fit.`,
		Example: `  gmm fit data.csv --method vb -k 3 -o model.json
  gmm evidence model.json data.csv`,
	}
	addCount(cmd.Flags(), &particles, "particles", "", gibbs.MaxParticles, "`N` particles in each of 16 runs (default 100, and fewer past 500 rows)")
	f.report.addFlags(cmd.Flags())
	return f.register(c, cmd, func(ctx context.Context, model *modelfile.Model, table *dataset.Table) error {
		fitted, _ := model.Result.(*vb.Result)
		if chosen, ok := model.Result.(*auto.Result); ok {
			fitted = chosen.Gaussians()
		}
		if fitted == nil {
			return errors.New("the evidence is supported only for models of vb and dpmm, and for those of auto that have a plain Gaussian for each cluster")
		}
		if err := compare.SameRows(ctx, fitted, table.X, table.Weights); err != nil {
			return err
		}
		estimate, err := gibbs.Evidence(ctx, fitted, table.X, table.Weights, &gibbs.EvidenceSettings{Particles: particles, Seed: f.settings.Seed, Threads: f.Threads})
		if err != nil {
			return err
		}
		if !estimate.Reliable {
			c.warn("the runs disagree, so the estimate may be lower than the evidence by more than its error; raise --particles")
		}
		return f.report.only(c, "evidence", summary.Evidence(estimate))
	})
}
