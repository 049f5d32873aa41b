package main

import (
	"io"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/fit"
)

func (f *fitFlags) saveCoClustering(c *console, result fit.Result) error {
	if f.coClustering == "" {
		return nil
	}
	chain := result.(*gibbs.Result)
	together, err := chain.CoClustering(nil)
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
	blocks, err := figure.CoClustering(together, chain.Labels)
	if err != nil {
		return err
	}
	return blocks.Save(f.coClustering)
}
