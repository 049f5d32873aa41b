package main

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/modelfile"
)

// maxSampleRows is far more than a disk holds, and exact as a float64.
const maxSampleRows = min(1_000_000_000_000_000, math.MaxInt)

// sampleFlags are the flags of gmm sample.
type sampleFlags struct {
	n, threads     int
	seed           uint64
	cluster, point bool
	output         string
}

func newSampleCommand(c *console) *cobra.Command {
	var f sampleFlags
	cmd := &cobra.Command{
		Use:   "sample MODEL -n N",
		Short: "Draw rows from a model",
		Long: `Write N random rows as CSV. The same seed gives the same rows, and a longer sample
begins with a shorter one. A Bayesian model draws from its posterior predictive.`,
		Example: `  gmm sample model.json -n 1000 > synthetic.csv
  gmm sample model.json -n 1000 --seed 7 --cluster`,
		PreRunE: needing("rows", "say how many rows to draw"),
		RunE:    c.onModel(f.run),
	}
	flags := cmd.Flags()
	flags.VarP(count(&f.n, 0, maxSampleRows), "rows", "n", "draw `N` rows")
	flags.BoolVar(&f.cluster, "cluster", false, "add the cluster that each row came from")
	flags.BoolVar(&f.point, "point", false, "draw from the Gaussians of the point summary, also for a Bayesian model")
	addOutput(flags, &f.output)
	addSeed(flags, &f.seed)
	addThreads(flags, &f.threads)
	return cmd
}

// randomSource returns the random numbers of a seed.
func randomSource(seed uint64) rand.Source { return rand.NewPCG(seed, 0x676d6d) }

func (f *sampleFlags) run(ctx context.Context, c *console, model *modelfile.Model, _ []string) error {
	if f.point && model.Composite() != nil {
		return errors.New("--point does not apply to this model, whose clusters are not single Gaussians")
	}
	bar := c.progressIf(isFile(f.output), "drawing")
	defer bar.finish()
	return c.output(f.output, func(w io.Writer) error { return f.write(ctx, w, model, bar) })
}

func (f *sampleFlags) write(ctx context.Context, w io.Writer, model *modelfile.Model, bar *progress) error {
	density, src, levels := model.Density(), randomSource(f.seed), levelsOf(model)
	if f.point {
		density = model.Common().Mixture
	}
	table := &csvTable{w: w, header: model.ColumnNames(), threads: f.threads}
	if f.cluster {
		table.header = slices.Concat(table.header, []string{"cluster"})
	}
	for left := f.n; left > 0 || table.header != nil; {
		n := min(left, batchRows(density.Dim()))
		left -= n
		x, clusters := density.Sample(n, src)
		err := table.write(ctx, n, func(w *dataset.Writer, i int) {
			for j, value := range x.RawRowView(i) {
				writeValue(w, levels, j, value)
			}
			if !f.cluster {
				return
			}
			if clusters[i] >= density.Len() { // not a listed one, so the likeliest that is
				clusters[i], _, _ = density.Label(x.RawRowView(i))
			}
			w.Int(clusters[i])
		})
		if err != nil {
			return err
		}
		bar.set(f.n-left, f.n)
	}
	return nil
}
