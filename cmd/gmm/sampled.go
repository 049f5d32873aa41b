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
	addFile(flags, &f.coClustering, written, "co-clustering",
		"gibbs: write the probability that each two rows share a cluster to this .csv, .svg, .png or .pdf `file`")
	addFile(flags, &f.partition, written, "partition",
		"gibbs: write the partition of least expected variation of information, and the edges of its 95% credible ball, to this CSV `file`")
	addFile(flags, &f.draws, written, "draws", "gibbs: write K, the log density and the sampled hyperparameters of each chain and sweep to this CSV `file`")
}

func (f *sampledFlags) check() error {
	if isStdout(f.partition) || isStdout(f.draws) {
		return usagef("--partition and --draws need a file, since standard output has the summary")
	}
	if _, err := figure.FormatOf(f.coClustering); f.coClustering != "" && !isCSV(f.coClustering) {
		return usage(err)
	}
	return nil
}

func (f *sampledFlags) save(ctx context.Context, c *console, result fit.Result) error {
	sampled, ok := result.(*gibbs.Result)
	if !ok {
		return nil
	}
	return errors.Join(f.saveCoClustering(c, sampled), f.savePartition(ctx, c, sampled),
		c.save(f.draws, func(w io.Writer) error { return summary.Draws(sampled).WriteCSV(w) }))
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
	return c.saveFigure(f.coClustering, func() (*figure.Figure, error) { return figure.CoClustering(together, result.Labels) })
}

func (f *sampledFlags) savePartition(ctx context.Context, c *console, result *gibbs.Result) error {
	if f.partition == "" {
		return nil
	}
	ball, err := result.CredibleBall(ctx, 0.95)
	if err != nil {
		return err
	}
	c.reportAsked("partition", summary.Ball(ball))
	return c.output(f.partition, summary.Partitions(ball).WriteCSV)
}
