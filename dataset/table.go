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
	var all format.Block
	err = s.run(func(in *input, plan format.Plan) (err error) {
		all.Values, err = s.reserve(all.Values, in.Schema().Rows*len(plan.Columns))
		return err
	}, func(b *format.Block) (err error) {
		if all.Values, err = s.reserve(all.Values, len(b.Values)); err == nil {
			all.Append(b)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	kept, description, err := s.finish()
	if err != nil {
		return nil, err
	}
	table := newTable(&all, kept, description)
	newRecoding(s.tally.Coders, kept, description.Levels).apply(table.X.RawMatrix().Data, len(kept))
	return table, nil
}

var errOnlyOpenShares = errors.New("dataset: only Open shares rows between the processes of a Group")

// newTable returns the kept columns of some rows, whose memory it takes over.
func newTable(b *format.Block, kept []int, description Description) *Table {
	if width := len(b.Values) / b.Rows; len(kept) < width {
		b.Values = project(b.Values, b.Values, width, kept)
	}
	return &Table{Description: description, X: mat.NewDense(b.Rows, len(kept), b.Values), Weights: b.Weights, Labels: b.Labels, Text: b.Others}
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
	return format.Reserve(values, n), nil
}
