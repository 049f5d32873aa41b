package linalg

import (
	"slices"

	"github.com/gmm/gmm/internal/kernel"
)

// A Rect is a matrix of any shape, in row-major order. It may have no rows or no columns.
type Rect struct {
	Data          []float64
	Rows, Columns int
}

// NewRect returns a matrix of zeros.
func NewRect(rows, columns int) Rect { return Rect{make([]float64, rows*columns), rows, columns} }

// Square returns the d × d matrix m as a Rect.
func Square(m []float64, d int) Rect { return Rect{m, d, d} }

// Identity returns the d × d identity.
func Identity(d int) Rect {
	m := NewRect(d, d)
	for i := range d {
		m.Data[i*d+i] = 1
	}
	return m
}

// Row returns row i.
func (m Rect) Row(i int) []float64 { return m.Data[i*m.Columns:][:m.Columns:m.Columns] }

// Slice returns the rows in [from, to).
func (m Rect) Slice(from, to int) Rect {
	return Rect{m.Data[from*m.Columns : to*m.Columns], to - from, m.Columns}
}

// Corner returns a copy of the first n rows and columns.
func (m Rect) Corner(n int) Rect {
	corner := NewRect(n, n)
	for i := range n {
		copy(corner.Row(i), m.Row(i))
	}
	return corner
}

// Clone returns a copy.
func (m Rect) Clone() Rect { return Rect{slices.Clone(m.Data), m.Rows, m.Columns} }

// T returns a copy of mᵀ.
func (m Rect) T() Rect {
	const band = 8 // rows at a time, so that whole cache lines are written
	t := NewRect(m.Columns, m.Rows)
	for top := 0; top < m.Rows; top += band {
		for j := range m.Columns {
			for i := top; i < min(top+band, m.Rows); i++ {
				t.Data[j*m.Rows+i] = m.Data[i*m.Columns+j]
			}
		}
	}
	return t
}

// Scaled returns m diag(factors).
func (m Rect) Scaled(factors []float64) Rect {
	scaled := m.Clone()
	for i := range m.Rows {
		row := scaled.Row(i)
		for j, f := range factors[:len(row)] {
			row[j] *= f
		}
	}
	return scaled
}

// Times returns m b.
func (m Rect) Times(b Rect) Rect {
	product := NewRect(m.Rows, b.Columns)
	product.AddProduct(1, m, b)
	return product
}

// Cross returns mᵀb.
func (m Rect) Cross(b Rect) Rect {
	product := NewRect(m.Columns, b.Columns)
	product.AddCross(1, m, b)
	return product
}

// AddProduct adds alpha a b to m.
func (m Rect) AddProduct(alpha float64, a, b Rect) {
	Multiply(m.lines(), alpha, byRows(a.Data, a.Columns), b.lines())
}

// AddCross adds alpha aᵀb to m.
func (m Rect) AddCross(alpha float64, a, b Rect) {
	Multiply(m.lines(), alpha, byColumns(a.Data, a.Columns), b.lines())
}

func (m Rect) lines() kernel.Lines {
	return kernel.Lines{Data: m.Data, Stride: m.Columns, Count: m.Rows, Len: m.Columns}
}

// Multiply adds alpha a b to dst. It takes as many lines of b at a time as leave a strip of
// them in the first cache.
func Multiply(dst kernel.Lines, alpha float64, a kernel.Factors, b kernel.Lines) {
	const depth = 96
	for top := 0; top < b.Count && dst.Count > 0 && dst.Len > 0; top += depth {
		part, factors := b.Slice(top, min(top+depth, b.Count)), a
		factors.Data = a.Data[top*a.Across:]
		kernels().Multiply(&dst, alpha, &factors, &part)
	}
}
