package linalg

import (
	"slices"
	"sync"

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
	t := NewRect(m.Columns, m.Rows)
	m.transposeTo(t)
	return t
}

func (m Rect) transposeTo(t Rect) {
	for top := 0; top < m.Rows && m.Columns > 0; top += kernel.Vector {
		turn(t.Data[top:], m.Rows, block{m.Data[top*m.Columns:], min(kernel.Vector, m.Rows-top), m.Columns}, m.Columns)
	}
}

// Scaled returns m diag(factors).
func (m Rect) Scaled(factors []float64) Rect {
	scaled := NewRect(m.Rows, m.Columns)
	for i := range m.Rows {
		AddProducts(scaled.Row(i), 1, m.Row(i), factors)
	}
	return scaled
}

// Dots returns m bᵀ.
func (m Rect) Dots(b Rect) Rect {
	product := NewRect(m.Rows, b.Rows)
	product.AddDots(m, b)
	return product
}

// AddDots adds a bᵀ to m.
func (m Rect) AddDots(a, b Rect) { addDots(m.lines(), a, b, nil) }

// addDots adds a diag(weights) bᵀ to dst. It transposes a piece of b at a time.
func addDots(dst kernel.Lines, a, b Rect, weights []float64) {
	memory := pieces.Get().(*[2][pieceRows * depth]float64)
	defer pieces.Put(memory)
	for top := 0; top < b.Rows && a.Rows > 0; top += pieceRows {
		var rows [pieceRows]int32 // the last is repeated, to fill a vector
		part := dst
		part.Data, part.Len = dst.Data[top:], min(pieceRows, b.Rows-top)
		for i := range rows {
			rows[i] = int32(min(i, part.Len-1))
		}
		padded := kernel.WholeVectors(part.Len)
		for left := 0; left < b.Columns; left += depth {
			from := b.Slice(top, top+part.Len).band(left, min(left+depth, b.Columns))
			if weights != nil {
				scaled := kernel.Lines{Data: memory[1][:from.Count*depth], Stride: depth, Count: from.Count, Len: from.Len}
				clear(scaled.Data)
				for i := range from.Count {
					AddProducts(scaled.Line(i), 1, from.Line(i), weights[left:])
				}
				from = scaled
			}
			piece := kernel.Lines{Data: memory[0][:], Stride: padded, Count: from.Len, Len: padded}
			kernels().Transpose(piece, from.Data, from.Stride, rows[:padded])
			piece.Len = part.Len
			kernels().Multiply(&part, 1, &kernel.Factors{Data: a.Data[left:], Down: a.Columns, Across: 1}, &piece)
		}
	}
}

// pieceRows of a transposed factor are taken at a time.
const pieceRows = 4 * kernel.Vector

var pieces = sync.Pool{New: func() any { return new([2][pieceRows * depth]float64) }}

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

// AddProductAt adds a b to the columns of m from the given one on.
func (m Rect) AddProductAt(column int, a, b Rect) {
	Multiply(m.band(column, column+b.Columns), 1, byRows(a.Data, a.Columns), b.lines())
}

// AddCross adds alpha aᵀb to m.
func (m Rect) AddCross(alpha float64, a, b Rect) {
	Multiply(m.lines(), alpha, byColumns(a.Data, a.Columns), b.lines())
}

func (m Rect) lines() kernel.Lines {
	return kernel.Lines{Data: m.Data, Stride: m.Columns, Count: m.Rows, Len: m.Columns}
}

// band returns the columns in [from, to).
func (m Rect) band(from, to int) kernel.Lines {
	return kernel.Lines{Data: m.Data[min(from, len(m.Data)):], Stride: m.Columns, Count: m.Rows, Len: to - from}
}

// depth is how many lines of a right factor are taken at a time, so that a strip of them stays
// in the first cache.
const depth = 96

// Multiply adds alpha a b to dst.
func Multiply(dst kernel.Lines, alpha float64, a kernel.Factors, b kernel.Lines) {
	for top := 0; top < b.Count && dst.Count > 0 && dst.Len > 0; top += depth {
		part, factors := b.Slice(top, min(top+depth, b.Count)), a
		factors.Data = a.Data[top*a.Across:]
		kernels().Multiply(&dst, alpha, &factors, &part)
	}
}
