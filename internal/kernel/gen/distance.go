package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// outputs is how many sums share each load of the tile.
const outputs = 4

// triangular takes the rows of W in bands of four, after a first band of the one to four
// that are left over. A band is a rectangle of full columns and then a triangle.
func (m *machine) triangular() {
	m.routine("triangular", func() {
		dst, strip, stride := pointer("dst"), pointer("x"), inBytes(integer("stride"))
		rowsOfW := newPitch(inBytes(length("center")))
		z, squares, y, factor := m.grid(outputs, m.strip), m.vectors(m.strip), m.vectors(m.strip), m.vector()
		offset, minusHalf := m.broadcast("offset"), constant(-0.5, m.vector())
		x, center, w, band := GP64(), GP64(), GP64(), GP64()

		// column adds the next column to the outputs in [from, to). It works with
		// center - x, which can take x from memory; the sign is lost in the square.
		column := func(from, to int, accumulate func(...Op)) {
			VBROADCASTSD(Mem{Base: center}, factor)
			for v := range y {
				VSUBPD(m.at(x, v), factor, y[v])
			}
			for a := from; a < to; a++ {
				VBROADCASTSD(rowsOfW.line(w, a), factor)
				for v := range y {
					accumulate(factor, y[v], z[a][v])
				}
			}
			ADDQ(stride, x)
			advance(8, center, w)
		}
		begin := func(height int) {
			MOVQ(strip, x)
			Load(Param("center").Base(), center)
			MOVQ(band, w)
			column(0, height, VMULPD)
		}
		finish := func(from, height int) {
			for a := from; a < height; a++ {
				column(a, height, VFMADD231PD)
			}
			for _, row := range z[:height] {
				for v := range row {
					VFMADD231PD(row[v], row[v], squares[v])
				}
			}
			rowsOfW.skip(band, height)
		}

		m.eachStrip(length("dst"), []reg.Register{dst, strip}, func() {
			zero(squares...)
			Load(Param("w").Base(), band)
			done := length("center")
			DECQ(done)
			ANDQ(U8(outputs-1), done)
			INCQ(done)
			m.byWidth(done, outputs, func(height int) {
				begin(height)
				finish(1, height)
			})
			left := length("center")
			SUBQ(done, left)
			m.while("band", left, outputs, func() {
				begin(outputs)
				columns := clone(done)
				DECQ(columns)
				m.while("column", columns, 1, func() { column(0, outputs, VFMADD231PD) })
				finish(0, outputs)
				ADDQ(U8(outputs), done)
			})
			for v, q := range squares {
				VFMADD213PD(offset, minusHalf, q)
				VMOVUPD(q, m.at(dst, v))
			}
		})
	})
}
