package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/internal/lists"
)

// A Reader goes through files once, and holds only a few blocks of rows at a time.
type Reader struct {
	scan *scan
	kept []int

	next    func() (*format.Block, bool)
	stop    func()
	pending *format.Block // rows read and not yet handed out
	err     error         // why next has nothing more
}

var errClosed = errors.New("dataset: the reader is closed")

// OpenReader reads the first lines of the first file, which decide the columns. The context
// holds for all later reading. The path "-" is standard input.
//
// Codes must be fixed before the first batch, so it reads categories only with Options.Levels.
func OpenReader(ctx context.Context, paths []string, options *Options) (*Reader, error) {
	if options != nil && options.Group != nil {
		return nil, errOnlyOpenShares
	}
	s, err := newScan(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	s.plan.Prompt = true
	r := &Reader{scan: s, pending: &format.Block{}}
	r.kept = lists.Where(len(s.plan.Tentative), func(j int) bool { return !s.plan.Tentative[j] })
	if len(r.kept) == 0 {
		err = s.noNumbers()
	} else if s.plan.Categorical != nil && s.options.Levels == nil {
		err = errors.New("categories can be read a batch at a time only with a model's levels; use Read or Open")
	}
	if err != nil {
		s.close()
		return nil, fileError(paths[0], err)
	}
	r.next, r.stop = iter.Pull(r.blocks)
	return r, nil
}

func (r *Reader) blocks(yield func(*format.Block) bool) {
	s := r.scan
	r.err = s.run(func(*input, format.Plan) error { return nil }, func(b *format.Block) error {
		for j, tentative := range s.plan.Tentative {
			if tentative && s.tally.Missing[j] < s.tally.Rows {
				return s.spell.Errorf("column %s is empty at first and has numbers later; name it in %s or %s",
					format.Quote(s.names[s.plan.Columns[j]]), format.OptionColumns, format.OptionIgnore)
			}
		}
		if !yield(b) {
			return errClosed
		}
		return nil
	})
	if r.err == nil {
		r.err = io.EOF
	}
}

// Describe describes what has been read so far. The columns are known from the start.
func (r *Reader) Describe() Description { return r.scan.describe(r.kept) }

// Next returns the next n rows, or fewer if they are the last. After those it returns
// io.EOF. The table is the caller's to keep.
func (r *Reader) Next(n int) (*Table, error) {
	if n < 1 {
		return nil, fmt.Errorf("dataset: a batch needs at least one row, not %d", n)
	}
	var rows format.Block
	for rows.Rows < n {
		if r.pending.Rows == 0 {
			block, ok := r.next()
			if !ok {
				break
			}
			r.pending = block
		}
		take := min(n-rows.Rows, r.pending.Rows)
		rows.Append(r.pending.Slice(0, take))
		r.pending = r.pending.Slice(take, r.pending.Rows)
	}
	if rows.Rows == 0 || rows.Rows < n && !errors.Is(r.err, io.EOF) {
		return nil, r.err
	}
	return newTable(&rows, r.kept, r.Describe()), nil
}

// Close closes the file being read.
func (r *Reader) Close() error {
	r.stop()
	r.scan.close()
	r.pending, r.err = &format.Block{}, errClosed
	return nil
}
