package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

// loadModel reads a model file, or standard input for "-".
func (c *console) loadModel(ctx context.Context, path string) (model *modelfile.Model, err error) {
	if path == standardStream {
		model, err = modelfile.Read(c.interruptibleStdin(ctx))
	} else {
		model, err = modelfile.Load(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load the model: %w", err)
	}
	return model, nil
}

// openModel checks the output against the inputs, and loads the first of them as a model.
func (c *console) openModel(ctx context.Context, output string, inputs ...string) (*modelfile.Model, error) {
	if i := slices.Index(inputs, standardStream); i >= 0 && slices.Contains(inputs[i+1:], standardStream) {
		return nil, usagef("standard input can be read only once")
	}
	if err := c.checkOutput(output, inputs...); err != nil {
		return nil, err
	}
	return c.loadModel(ctx, inputs[0])
}

// pointSummary returns the Gaussian mixture of a model, for work that a predictive cannot do.
func (c *console) pointSummary(model *modelfile.Model, threads int) *mixture.Mixture {
	if _, bayesian := model.Density().(*mixture.Predictive); bayesian {
		c.note("this uses the point summary of the posterior: the model's weights, means and covariances")
	}
	return model.Common().Mixture.WithThreads(threads).(*mixture.Mixture)
}

const matchedColumnsUsage = "the `columns` that stand for the model's, in its order (default: matched by name)"

// applyFlags are those of a command that answers each row of DATA with a row of CSV.
type applyFlags struct {
	dataFlags
	output string
}

// register adds the flags to a command, after its own.
func (f *applyFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to this `file`, and not to standard output")
	addThreads(flags, &f.Threads)
	endSection(flags, "Flags")
	f.add(flags)
	flags.Lookup("columns").Usage = matchedColumnsUsage
	endSection(flags, "Input")
}

// A rowWriter writes the cells of row i of a batch. It is called from several goroutines.
type rowWriter func(w *dataset.Writer, i int)

// apply reads the named columns a batch at a time, and writes the answer to each row.
func (f *applyFlags) apply(ctx context.Context, c *console, paths, columns, header []string, answer func(x *mat.Dense) (rowWriter, error)) error {
	return f.applyToTables(ctx, c, paths, columns,
		func(dataset.Description) []string { return header },
		func(batch *dataset.Table) (rowWriter, error) { return answer(batch.X) })
}

// applyToTables is apply for an answer that depends on more of the file than its numbers.
func (f *applyFlags) applyToTables(ctx context.Context, c *console, paths, columns []string,
	header func(dataset.Description) []string, answer func(*dataset.Table) (rowWriter, error)) error {
	f.Match, f.EveryRow, f.counted = columns, true, isFile(f.output)
	return c.output(f.output, func(w io.Writer) error {
		table, done := &csvTable{w: w, threads: f.Threads}, 0
		begin := func(d dataset.Description) int {
			table.header = header(d)
			return batchRows(len(columns) + len(table.header))
		}
		err := f.eachBatch(ctx, c, paths, begin, func(batch *dataset.Table) error {
			write, err := answer(batch)
			if err != nil {
				return inUserTerms(err, batch.Columns, done)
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

// A csvTable writes CSV. Turning numbers into text costs more than scoring them, so it does
// that on all threads.
type csvTable struct {
	w       io.Writer
	header  []string // nil once written, which is not before the first batch has succeeded
	threads int
	chunks  []*csvChunk
}

type csvChunk struct {
	text   bytes.Buffer
	writer *dataset.Writer
}

// write writes a batch of n rows.
func (t *csvTable) write(ctx context.Context, n int, row rowWriter) error {
	const chunks = 32
	for len(t.chunks) < chunks {
		chunk := &csvChunk{}
		chunk.writer, t.chunks = dataset.NewWriter(&chunk.text), append(t.chunks, chunk)
	}
	if t.header != nil {
		t.chunks[0].writer.Header(t.header...)
		t.header = nil
	}
	err := parallel.For(ctx, t.threads, chunks, func(_, part int) error {
		w := t.chunks[part].writer
		for i := part * n / chunks; i < (part+1)*n/chunks; i++ {
			row(w, i)
			w.EndRow()
		}
		return w.Flush()
	})
	for _, chunk := range t.chunks {
		if err == nil {
			_, err = chunk.text.WriteTo(t.w)
		}
	}
	return err
}

func writeFloats(w *dataset.Writer, values ...float64) {
	for _, x := range values {
		w.Float(x)
	}
}
