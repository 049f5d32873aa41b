package dataset

import (
	"io"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/internal/format"
)

// A Writer writes CSV, a cell at a time. Numbers read back bit for bit, and text stays text
// in a spreadsheet. Output is buffered, and an error is kept until Flush or Err is called.
type Writer struct {
	w      io.Writer
	buffer []byte
	cells  int // in the current row
	err    error
}

// NewWriter returns a Writer that writes to w.
func NewWriter(w io.Writer) *Writer { return &Writer{w: w} }

// Header writes a row of column names, in such a way that Read gets them back.
func (w *Writer) Header(names ...string) {
	for _, name := range names {
		w.text(name, format.NeedsQuotes(name))
	}
	w.EndRow()
}

// Text writes a cell of text. If a spreadsheet would evaluate it, as it would =1+1, it gets
// an apostrophe in front, which Read takes off names and labels.
func (w *Writer) Text(text string) { w.text(text, strings.HasPrefix(text, "#")) }

func (w *Writer) text(text string, quote bool) {
	w.separate()
	text = format.Protect(text)
	if quote || strings.ContainsAny(text, "\",;\t\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	w.buffer = append(w.buffer, text...)
}

// Float writes the shortest number that reads back as value.
func (w *Writer) Float(value float64) {
	w.separate()
	w.buffer = format.AppendFloat(w.buffer, value)
}

// Int writes a whole number.
func (w *Writer) Int(value int) {
	w.separate()
	w.buffer = strconv.AppendInt(w.buffer, int64(value), 10)
}

// Rows writes every row of x.
func (w *Writer) Rows(x mat.Matrix) {
	n, d := x.Dims()
	for i := 0; i < n && w.err == nil; i++ {
		for j := range d {
			w.Float(x.At(i, j))
		}
		w.EndRow()
	}
}

func (w *Writer) separate() {
	if w.cells++; w.cells > 1 {
		w.buffer = append(w.buffer, ',')
	}
}

// EndRow ends the current row.
func (w *Writer) EndRow() {
	w.buffer, w.cells = append(w.buffer, '\n'), 0
	if len(w.buffer) >= 1<<16 {
		_ = w.Flush() // the error is kept
	}
}

// Err returns the first error in writing, so that a long job can stop early.
func (w *Writer) Err() error { return w.err }

// Flush writes what is buffered, and returns the first error in writing.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.w.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
	return w.err
}
