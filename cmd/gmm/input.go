package main

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/rows"
)

// inputFlags say how the rows of a fit are read.
type inputFlags struct {
	dataFlags
	stream             bool
	known, startLabels string // columns of classes, as Label is
}

// An input is the rows of a fit: a table in memory, or else a source.
type input struct {
	dataset.Description
	table  *dataset.Table
	source dataset.Source

	classes []string // of each row, under --known or --start-labels
}

func (f *inputFlags) load(ctx context.Context, c *console, paths []string) (*input, error) {
	if f.stream || c.group() != nil {
		f.InMemory = !f.stream
		source, err := openFiles(ctx, c, f.Options, paths, dataset.Open)
		if err != nil {
			return nil, err
		}
		c.note(source.Describe().Notes...)
		return &input{Description: source.Describe(), source: source}, nil
	}

	flags, column := f.dataFlags, cmp.Or(f.known, f.startLabels) // never both
	flags.Label = cmp.Or(f.Label, column)
	twice := column != "" && column != flags.Label // a reading gives one column of text
	if twice {
		if slices.Contains(paths, standardStream) {
			return nil, usagef("two columns of classes are not supported on standard input; give a file")
		}
		flags.Ignore = append(slices.Clone(f.Ignore), column)
	}
	table, err := flags.read(ctx, c, paths)
	if err != nil {
		return nil, err
	}
	in := &input{Description: table.Description, table: table, classes: table.Labels}
	if twice {
		flags.Label, flags.Ignore = column, append(slices.Clone(f.Ignore), f.Label)
		if table, err = dataset.ReadFiles(ctx, paths, &flags.Options); err != nil {
			return nil, err
		}
		in.classes = table.Labels
	}
	return in, nil
}

func (in *input) close() {
	if in.source != nil {
		_ = in.source.Close() // it was only read
	}
}

// fit fits the spec, with a progress bar.
func (in *input) fit(ctx context.Context, c *console, spec method.Spec) (result fit.Result, err error) {
	bar := c.progress("starting")
	defer bar.finish()
	spec.Hook = bar.hook()
	if in.source != nil {
		result, err = spec.FitSource(ctx, in.source)
	} else {
		result, err = spec.Fit(ctx, in.table.X, in.table.Weights)
	}
	return result, rows.Locate(err, in.Columns, 0)
}

// group joins the components of a fit into that many clusters, or at zero as many as the rows show.
func (in *input) group(ctx context.Context, result fit.Result, clusters int) (grouped fit.Result, err error) {
	if in.source != nil {
		grouped, err = auto.GroupSource(ctx, result, in.source, clusters)
	} else {
		grouped, err = auto.Group(ctx, result, in.table.X, in.table.Weights, clusters)
	}
	return grouped, rows.Locate(err, in.Columns, 0)
}

// eachBatch goes through this process's rows, with their labels and any weights.
func (in *input) eachBatch(visit func(*dataset.Table) error) error {
	if in.source == nil {
		return visit(in.table)
	}
	n, d := in.source.Dims()
	size := batchRows(d)
	values, weights, labels := make([]float64, size*d), make([]float64, size), make([]string, size)
	for first := 0; first < n; first += size {
		count := min(size, n-first)
		batch := &dataset.Table{X: mat.NewDense(count, d, values[:count*d]), Labels: labels[:count]}
		if err := in.source.ReadRows(values[:count*d], first); err != nil {
			return err
		}
		if err := in.source.ReadLabels(batch.Labels, first); err != nil {
			return err
		}
		if weighted, ok := in.source.(rows.Weighted); ok {
			batch.Weights = weights[:count]
			if err := weighted.ReadWeights(batch.Weights, first); err != nil {
				return err
			}
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
	return nil
}
