package main

import (
	"context"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

func newPredictCommand(c *console) *cobra.Command {
	var f applyFlags
	var responsibilities bool
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA...",
		Short: "Label and score rows",
		Long: `Write CSV with a row for each row of DATA: its most probable cluster (from 0, or -1
for noise), the probability of that cluster, and the log density. If clusters have
several components, it adds the most probable component of the row's cluster.

Columns are matched with the model's by name, and any others are ignored. Missing
values are integrated out. A Bayesian model uses its posterior predictive. DATA is
read a batch at a time, so it may be of any size.`,
		Example: `  gmm predict model.json new.csv > clusters.csv
  gmm predict model.json new.csv --responsibilities -o clusters.csv`,
		RunE: f.onModel(c, func(ctx context.Context, c *console, model *modelfile.Model, paths []string) error {
			density := model.Density().WithThreads(f.Threads)
			header := []string{"cluster", "probability", "log_density"}
			if composite, ok := density.(*mixture.Composite); ok && composite.IsGrouped() {
				header = append(header, "component")
			}
			if model.Names != nil {
				header = append(header, "name")
			}
			for k := 0; responsibilities && k < density.Len(); k++ {
				header = append(header, "responsibility_"+model.ClusterName(k))
			}
			if _, noise := model.Common().Mixture.Noise(); noise && responsibilities {
				header = append(header, "responsibility_noise")
			}
			var shares mat.Dense
			return f.apply(ctx, c, paths, header, func(batch *dataset.Table) (rowWriter, error) {
				p, err := density.Predict(ctx, batch.X)
				if shares.Reset(); err == nil && responsibilities {
					err = density.Responsibilities(ctx, &shares, batch.X)
				}
				return func(w *dataset.Writer, i int) {
					w.Int(p.Cluster[i])
					writeFloats(w, p.Probability[i], p.LogDensity[i])
					if p.Component != nil {
						w.Int(p.Component[i])
					}
					if model.Names != nil {
						w.Text(model.ClusterName(p.Cluster[i]))
					}
					if responsibilities {
						writeFloats(w, shares.RawRowView(i)...)
					}
				}, err
			})
		}),
	}
	cmd.Flags().BoolVar(&responsibilities, "responsibilities", false, "add the probability of every cluster")
	f.register(cmd)
	return cmd
}
