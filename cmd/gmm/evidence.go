package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/summary"
	"github.com/gmm/gmm/vb"
)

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
	cmd.Flags().Var(count(&particles, 1, gibbs.MaxParticles), "particles", "`N` particles in each of 16 runs (default 100, and fewer past 500 rows)")
	c.addTableFlags(cmd.Flags())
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
		return c.reportOnly("evidence", summary.Evidence(estimate))
	})
}
