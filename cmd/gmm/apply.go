package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/rows"
)

// applyFlags are those of a command that answers each row of DATA with a row of CSV.
type applyFlags struct {
	dataFlags
	output string
}

// register adds the flags to a command, after its own.
func (f *applyFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.Keep, "keep", nil, "copy these `columns` of DATA into the output, as they are written")
	addOutput(flags, &f.output)
	addThreads(flags, &f.Threads)
	f.addForModel(flags, false)
}

// apply reads the columns of Match a batch at a time, and writes the answer to each row. Under
// KeepOthers the answer is the whole row, and the header is that of the file.
func (f *applyFlags) apply(ctx context.Context, c *console, paths, header []string, answer func(*dataset.Table) (rowWriter, error)) error {
	f.EveryRow, f.counted = true, isFile(f.output)
	return c.output(f.output, func(w io.Writer) error {
		table, done := &csvTable{w: w, threads: f.Threads}, 0
		begin := func(d dataset.Description) int {
			if f.KeepOthers {
				table.header = wholeHeader(d, f.Match)
			} else {
				table.header = withKeptNames(c, header, d.Others)
			}
			return batchRows(len(f.Match) + len(table.header))
		}
		err := f.eachBatch(ctx, c, paths, begin, func(batch *dataset.Table) error {
			write, err := answer(batch)
			if err != nil {
				return rows.Locate(err, batch.Columns, done)
			}
			if len(f.Keep) > 0 && !f.KeepOthers {
				write = withKeptCells(write, batch)
			}
			n, _ := batch.X.Dims()
			done += n
			return table.write(ctx, n, write)
		})
		if err != nil {
			return err
		}
		return table.write(ctx, 0, nil)
	})
}

// withKeptNames adds the columns of --keep to a header. They come last, so that the answers stay
// in their places. A name that is taken gets a suffix, as it would on reading.
func withKeptNames(c *console, header, kept []string) []string {
	header = slices.Clip(header)
	for _, name := range kept {
		free := name
		for i := 1; slices.Contains(header, free) || free != name && slices.Contains(kept, free); i++ {
			free = fmt.Sprintf("%s.%d", name, i)
		}
		if header = append(header, free); free != name {
			c.note(fmt.Sprintf("the output has a column %q of its own, so the kept one is called %q", name, free))
		}
	}
	return header
}

func withKeptCells(answer rowWriter, batch *dataset.Table) rowWriter {
	return func(w *dataset.Writer, i int) {
		answer(w, i)
		for _, cell := range batch.Text[i*len(batch.Others):][:len(batch.Others)] {
			w.Text(cell)
		}
	}
}
