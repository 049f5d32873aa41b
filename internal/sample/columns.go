package sample

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
)

// Columns are complete rows laid out for the vector kernels, a line for each column.
type Columns struct {
	Weights []float64

	lines kernel.Lines
	set   *kernel.Set
}

// Columns returns a copy of the rows, which must be complete and at least one.
func (r *Rows) Columns() *Columns {
	c := &Columns{Weights: r.Weights}
	c.set, _ = kernel.Active() // a pass reports a kernel that is not there
	c.lines = c.newLines(r.D)
	indices := make([]int32, c.lines.Len)
	for i := range indices {
		indices[i] = int32(min(i, r.Len()-1))
	}
	c.set.Transpose(c.lines, r.X, r.D, indices)
	return c
}

// newLines returns lines of zeros with a value for each row, padded to whole strips.
func (c *Columns) newLines(count int) kernel.Lines {
	padded := kernel.InStrips(len(c.Weights))
	stride := padded + kernel.Vector
	return kernel.Lines{Data: kernel.Aligned(count * stride), Stride: stride, Count: count, Len: padded}
}

// Dim returns the number of columns.
func (c *Columns) Dim() int { return c.lines.Count }

// Column returns column j.
func (c *Columns) Column(j int) []float64 { return c.lines.Line(j)[:len(c.Weights)] }

// Row returns a copy of row i.
func (c *Columns) Row(i int) []float64 {
	row := make([]float64, c.Dim())
	for j := range row {
		row[j] = c.Column(j)[i]
	}
	return row
}

// Map replaces each row x with whiten (x - origin), where whiten is diagonal or lower triangular.
func (c *Columns) Map(origin, whiten []float64) {
	d := c.Dim()
	c.set.Subtract(c.lines, c.lines, origin)
	if len(whiten) == d {
		for j, factor := range whiten {
			floats.Scale(factor, c.lines.Line(j))
		}
		return
	}
	const band = 8 // rows of whiten at a time, which leaves out most of its zeros
	mapped := c.newLines(d)
	for from := 0; from < d; from += band {
		to := min(from+band, d)
		dst, x := mapped.Slice(from, to), c.lines.Slice(0, to)
		c.set.Multiply(&dst, 1, &kernel.Factors{Data: whiten[from*d:], Down: d, Across: 1}, &x)
	}
	c.lines = mapped
}

// Along sets dst, which has an entry for each row x, to uᵀx.
func (c *Columns) Along(dst, u []float64) {
	clear(dst)
	x := c.lines
	x.Len = len(c.Weights)
	c.set.Multiply(&kernel.Lines{Data: dst, Stride: x.Len, Count: 1, Len: x.Len}, 1, &kernel.Factors{Data: u, Across: 1}, &x)
}

// Project returns uᵀ(x - origin) for each row x.
func (c *Columns) Project(origin, u []float64) []float64 { return c.sum(kernel.Linear, origin, u) }

// Distances returns |whiten (x - point)|² for each row x, where whiten is as for Map.
func (c *Columns) Distances(point, whiten []float64) []float64 {
	if len(whiten) == c.Dim() {
		return c.sum(kernel.ScaledSquares, point, whiten)
	}
	line := kernel.Aligned(c.lines.Len)
	c.set.Triangular(line, &c.lines, point, whiten, 0)
	floats.Scale(-2, line)
	return line[:len(c.Weights)]
}

// Among calls visit for each of n rows from the given one on, with its squared distance from every row. It may
// change the distances, but not keep them.
func (c *Columns) Among(from, n int, visit func(i int, distances []float64)) {
	const batch = 8 // rows, which share each load of the others
	dst, terms, row := c.newLines(batch), c.newTerms(batch), make([]float64, c.Dim())
	for first := 0; first < n; first += batch {
		count := min(batch, n-first)
		for b := range count {
			for j := range row {
				row[j] = c.Column(j)[from+first+b]
			}
			terms.Put(b, 0, 1, row, nil, 1)
		}
		c.set.Sums(kernel.Squares, dst.Slice(0, count), c.lines, terms)
		for b := range count {
			visit(first+b, dst.Line(b)[:len(c.Weights)])
		}
	}
}

func (c *Columns) sum(form kernel.Form, center, factors []float64) []float64 {
	dst, terms := c.newLines(1), c.newTerms(1)
	terms.Put(0, 0, 1, center, factors, 1)
	c.set.Sums(form, dst, c.lines, terms)
	return dst.Data[:len(c.Weights)]
}

func (c *Columns) newTerms(count int) kernel.Terms {
	size := kernel.TermsSize(c.Dim())
	return kernel.Terms{Data: make([]float64, count*size), Stride: size}
}
