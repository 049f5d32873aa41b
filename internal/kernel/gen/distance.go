package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// triangular takes the rows of W in bands, after a first band of those that are left over.
// A band is a rectangle of full columns and then a triangle.
func (m *machine) triangular() {
	m.routine("triangular", func() {
		dst, strip, stride := pointer("dst"), pointer("x"), inBytes(integer("stride"))
		rowsOfW := newPitch(inBytes(length("center")))
		z, squares, y, factor := m.grid(m.band, m.strip), m.vectors(m.strip), m.vectors(m.strip), m.vector()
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
			m.while("remainder", done, m.band, func() {})
			INCQ(done)
			m.byWidth(done, m.band, func(height int) {
				begin(height)
				finish(1, height)
			})
			left := length("center")
			SUBQ(done, left)
			m.while("band", left, m.band, func() {
				begin(m.band)
				columns := clone(done)
				DECQ(columns)
				m.while("column", columns, 1, func() { column(0, m.band, VFMADD231PD) })
				finish(0, m.band)
				ADDQ(U8(m.band), done)
			})
			offset, minusHalf := factor, constant(-0.5, y[0])
			VBROADCASTSD(address(Param("offset")), offset)
			for v, q := range squares {
				VFMADD213PD(offset, minusHalf, q)
				VMOVUPD(q, m.at(dst, v))
			}
		})
	})
}
