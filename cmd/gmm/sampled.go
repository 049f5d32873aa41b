package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/summary"
)

// sampledFlags name the files for what the sampler drew, which a model does not keep.
type sampledFlags struct{ coClustering, partition, draws string }

func (f *sampledFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.coClustering, "co-clustering", "",
		"gibbs: write the probability that each two rows share a cluster to this .csv, .svg, .png or .pdf `file`")
	flags.StringVar(&f.partition, "partition", "",
		"gibbs: write the partition of least expected variation of information, and the edges of its 95% credible ball, to this CSV `file`")
	flags.StringVar(&f.draws, "draws", "", "gibbs: write K, the log density and the sampled hyperparameters of each chain and sweep to this CSV `file`")
}

func (f *sampledFlags) paths() []string { return []string{f.coClustering, f.partition, f.draws} }

func (f *sampledFlags) check() error {
	if isStdout(f.partition) || isStdout(f.draws) {
		return usagef("--partition and --draws need a file, since standard output has the summary")
	}
	if isCSV(f.coClustering) {
		return nil
	}
	return checkFigure(f.coClustering)
}

func (f *sampledFlags) save(ctx context.Context, c *console, r *report, result fit.Result) error {
	sampled, ok := result.(*gibbs.Result)
	if !ok {
		return nil
	}
	return errors.Join(f.saveCoClustering(c, sampled), f.savePartition(ctx, c, r, sampled), f.saveDraws(c, sampled))
}

func (f *sampledFlags) saveCoClustering(c *console, result *gibbs.Result) error {
	if f.coClustering == "" {
		return nil
	}
	together, err := result.CoClustering(nil)
	if err != nil {
		return err
	}
	if isCSV(f.coClustering) {
		return c.output(f.coClustering, func(w io.Writer) error {
			table := dataset.NewWriter(w)
			table.Rows(together)
			return table.Flush()
		})
	}
	blocks, err := figure.CoClustering(together, result.Labels)
	if err != nil {
		return err
	}
	return blocks.Save(f.coClustering)
}

func (f *sampledFlags) savePartition(ctx context.Context, c *console, r *report, result *gibbs.Result) error {
	if f.partition == "" {
		return nil
	}
	ball, err := result.CredibleBall(ctx, 0.95)
	if err != nil {
		return err
	}
	r.addAsked("partition", summary.Ball(ball))
	return c.output(f.partition, func(w io.Writer) error {
		table := &csvTable{w: w, header: []string{"cluster", "coarsest", "finest", "farthest"}, threads: 1}
		return table.write(ctx, len(ball.Centre), func(w *dataset.Writer, i int) {
			for _, labels := range [][]int{ball.Centre, ball.Coarsest, ball.Finest, ball.Farthest} {
				w.Int(labels[i])
			}
		})
	})
}

func (f *sampledFlags) saveDraws(c *console, result *gibbs.Result) error {
	if f.draws == "" {
		return nil
	}
	return c.output(f.draws, summary.Draws(result).WriteCSV)
}
