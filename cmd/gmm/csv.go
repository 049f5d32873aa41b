package main

import (
	"bytes"
	"context"
	"io"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/parallel"
)

// A rowWriter writes the cells of row i of a batch. It is called from several goroutines.
type rowWriter func(w *dataset.Writer, i int)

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
