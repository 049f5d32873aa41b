package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The scatter routines work with y = center - x, which can take x from memory. The sign
// cancels in products, and is put right in the sums by subtracting.

// centers returns vectors filled with the next width centres.
func (m *machine) centers(center reg.Register, width int) []vector {
	cs := m.vectors(width)
	for j, c := range cs {
		VBROADCASTSD(Mem{Base: center, Disp: 8 * j}, c)
	}
	return cs
}

// eachVector runs body for each vector of rows, and moves the pointers on after it.
func (m *machine) eachVector(pointers []reg.Register, body func()) {
	m.repeat("rows", length("weights"), m.lanes, func() {
		body()
		advance(m.bytes(1), pointers...)
	})
}

func (m *machine) scatterDiagonal() {
	m.routine("scatterDiagonal", func() {
		first, second, band, center := pointer("first"), pointer("second"), pointer("x"), pointer("center")
		lines, left := newPitch(inBytes(integer("stride"))), length("center")
		m.repeat("band", left, 4, func() {
			m.byWidth(left, 4, func(width int) {
				defer m.scope()()
				sums, squares, cs := m.vectors(width), m.vectors(width), m.centers(center, width)
				weight, y, u := m.vector(), m.vector(), m.vector()
				zero(sums...)
				zero(squares...)
				x, weights := clone(band), pointer("weights")
				m.eachVector([]reg.Register{x, weights}, func() {
					VMOVUPD(Mem{Base: weights}, weight)
					for j := range width {
						VSUBPD(lines.line(x, j), cs[j], y)
						VMULPD(weight, y, u)
						VSUBPD(u, sums[j], sums[j])
						VFMADD231PD(u, y, squares[j])
					}
				})
				m.addTotals(Mem{Base: first}, sums)
				m.addTotals(Mem{Base: second}, squares)
			})
			lines.skip(band, 4)
			advance(32, first, second, center)
		})
	})
}

// A scatterBand is a few consecutive rows of the scatter matrix.
type scatterBand struct {
	*machine
	lines  pitch
	x      reg.Register // the first of the band's columns in the tile
	out    reg.Register // the first of its rows in second
	index  reg.Register // of that row
	height int
}

// scatter takes the matrix in bands. The triangle on the diagonal leaves the band's weighted
// differences in work, and the blocks to its left multiply them by the earlier columns.
func (m *machine) scatter() {
	m.routine("scatter", func() {
		b := scatterBand{machine: m, lines: newPitch(inBytes(integer("stride"))), x: pointer("x"), out: pointer("second"), index: GP64()}
		XORQ(b.index, b.index)
		left := length("center")
		m.repeat("band", left, m.block, func() {
			m.byWidth(left, m.block, func(height int) {
				b.height = height
				b.triangle()
				b.rectangles()
			})
			b.lines.skip(b.x, m.block)
			ADDQ(U8(m.block), b.index)
			size := length("center")
			IMUL3Q(U32(8*m.block), size, size)
			ADDQ(size, b.out)
		})
	})
}

// entry returns a pointer to the band's first entry in an array with one for each column.
func (b scatterBand) entry(array reg.Register) reg.Register {
	LEAQ(Mem{Base: array, Index: b.index, Scale: 8}, array)
	return array
}

// addBlock adds the totals of a block of sums to the matrix at out, which it overwrites.
func (b scatterBand) addBlock(out reg.Register, block [][]vector) {
	d := length("center")
	for _, row := range block {
		b.addTotals(Mem{Base: out}, row)
		LEAQ(Mem{Base: out, Index: d, Scale: 8}, out)
	}
}

func (b scatterBand) triangle() {
	defer b.scope()()
	sums, products := b.vectors(b.height), make([][]vector, b.height)
	zero(sums...)
	for a := range products {
		products[a] = b.vectors(a + 1)
		zero(products[a]...)
	}
	y, weight, u := b.vectors(b.height), b.vector(), b.vector()
	center, cs := b.entry(pointer("center")), y
	if b.wide() { // AVX2 has no registers left to keep the centres in
		cs = b.centers(center, b.height)
	}
	x, weights, work := clone(b.x), pointer("weights"), pointer("work")
	b.eachVector([]reg.Register{x, weights}, func() {
		VMOVUPD(Mem{Base: weights}, weight)
		for a, row := range products {
			if !b.wide() {
				VBROADCASTSD(Mem{Base: center, Disp: 8 * a}, cs[a])
			}
			VSUBPD(b.lines.line(x, a), cs[a], y[a])
			VMULPD(weight, y[a], u)
			VMOVUPD(u, b.at(work, a))
			VSUBPD(u, sums[a], sums[a])
			for j := range row {
				VFMADD231PD(u, y[j], row[j])
			}
		}
		advance(b.bytes(b.height), work)
	})
	b.addTotals(Mem{Base: b.entry(pointer("first"))}, sums)
	b.addBlock(b.entry(clone(b.out)), products)
}

func (b scatterBand) rectangles() {
	columns, center, out := pointer("x"), pointer("center"), clone(b.out)
	b.while("block", clone(b.index), b.block, func() {
		defer b.scope()()
		products := b.grid(b.height, b.block)
		for _, row := range products {
			zero(row...)
		}
		release := b.scope()
		cs, y, u := b.centers(center, b.block), b.vectors(b.block), b.vector()
		x, work := clone(columns), pointer("work")
		b.eachVector([]reg.Register{x}, func() {
			for j := range y {
				VSUBPD(b.lines.line(x, j), cs[j], y[j])
			}
			for a, row := range products {
				VMOVUPD(b.at(work, a), u)
				for j := range row {
					VFMADD231PD(u, y[j], row[j])
				}
			}
			advance(b.bytes(b.height), work)
		})
		release()
		b.addBlock(clone(out), products)
		b.lines.skip(columns, b.block)
		advance(8*b.block, center, out)
	})
}
