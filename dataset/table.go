package dataset

import (
	"cmp"
	"context"
	"errors"
	"io"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/internal/memory"
)

// A Table is rows held in memory.
type Table struct {
	Description
	X       *mat.Dense // NaN marks a missing value
	Weights []float64  // nil unless Options.Weights is given
	Labels  []string   // nil unless Options.Label is given; "" marks a missing label
	Text    []string   // with Options.Keep or KeepOthers, the cells of those columns, row after row
}

// Read reads a file into memory. The path "-" is standard input.
func Read(ctx context.Context, path string, options *Options) (*Table, error) {
	return ReadFiles(ctx, []string{path}, options)
}

// ReadFrom reads a table of any format from r.
func ReadFrom(ctx context.Context, r io.Reader, options *Options) (*Table, error) {
	o := *cmp.Or(options, &Options{})
	o.Stdin = r
	return Read(ctx, "-", &o)
}

// ReadFiles reads files, one after another, as one table. They may differ in format and
// layout, and in the order of their columns if they name them.
func ReadFiles(ctx context.Context, paths []string, options *Options) (*Table, error) {
	if options != nil && options.Group != nil {
		return nil, errOnlyOpenShares
	}
	s, err := newScan(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	var all batch
	err = s.run(func(in *input, plan format.Plan) (err error) {
		all.values, err = s.reserve(all.values, in.Schema().Rows*len(plan.Columns))
		return err
	}, func(b *format.Block) (err error) {
		if all.values, err = s.reserve(all.values, len(b.Values)); err != nil {
			return err
		}
		all.add(b)
		return nil
	})
	if err != nil {
		return nil, err
	}
	kept, description, err := s.finish()
	if err != nil {
		return nil, err
	}
	table := all.table(kept, description)
	newRecoding(s.tally.Coders, kept, description.Levels).apply(table.X.RawMatrix().Data, len(kept))
	return table, nil
}

var errOnlyOpenShares = errors.New("dataset: only Open shares rows between the processes of a Group")

// A batch collects blocks.
type batch struct {
	rows            int
	values, weights []float64
	labels, others  []string
}

func (b *batch) add(block *format.Block) {
	b.rows += block.Rows
	b.values = append(reserve(b.values, len(block.Values)), block.Values...)
	b.weights = append(b.weights, block.Weights...)
	b.labels = append(b.labels, block.Labels...)
	b.others = append(b.others, block.Others...)
}

func (b *batch) table(kept []int, description Description) *Table {
	values := b.values
	if width := len(values) / b.rows; len(kept) < width {
		values = project(values, values, width, kept)
	}
	return &Table{Description: description, X: mat.NewDense(b.rows, len(kept), values), Weights: b.weights, Labels: b.labels, Text: b.others}
}

// alwaysFits is how many values are taken without asking the system, which costs a few file reads.
const alwaysFits = 1 << 22

// reserve refuses a table that memory cannot hold, since Go cannot recover from running out.
func (s *scan) reserve(values []float64, n int) ([]float64, error) {
	if need := len(values) + max(n, len(values)); len(values)+n > cap(values) && need > alwaysFits {
		if available := memory.Available(); 8*float64(need) > available {
			return nil, s.spell.Errorf("reading the rows takes about %.1f GB of memory, and %.1f GB are available; leave them on disk with %s",
				8*float64(need)/1e9, available/1e9, format.Option{Field: "InMemory", Value: false})
		}
	}
	return reserve(values, n), nil
}

// reserve makes room for n more values. Unlike slices.Grow it does not write to the room,
// so the system lends no memory for the part that is never used.
func reserve(values []float64, n int) []float64 {
	if len(values)+n <= cap(values) {
		return values
	}
	return append(make([]float64, 0, len(values)+max(n, len(values))), values...)
}
