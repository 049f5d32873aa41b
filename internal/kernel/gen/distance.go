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

// A form adds the difference y of one column to a sum. It may overwrite y and spare.
type form struct {
	name      string
	hasFactor bool
	add       func(sum, y, factor, spare vector)
}

var forms = []form{
	{"squares", false, func(sum, y, _, _ vector) { VFMADD231PD(y, y, sum) }},
	{"scaledSquares", true, func(sum, y, factor, _ vector) {
		VMULPD(factor, y, y)
		VFMADD231PD(y, y, sum)
	}},
	{"products", true, func(sum, y, factor, spare vector) {
		VMULPD(factor, y, y)
		VMULPD(y, y, y)
		VADDPD(y, sum, spare)
		VFMADD213PD(spare, y, sum)
	}},
	{"linear", true, func(sum, y, factor, _ vector) { VFMADD231PD(factor, y, sum) }},
}

// sums works out all sums for one strip while that is in the first cache, four at a time.
func (m *machine) sums(f form) {
	m.routine(f.name, func() {
		dst, strip, stride := pointer("dst"), pointer("x"), inBytes(integer("stride"))
		records := newPitch(inBytes(integer("termStride")))
		values, center, factor, y, spare := m.vectors(m.strip), m.vector(), m.vector(), m.vector(), m.vector()
		all := m.grid(outputs, m.strip)
		prefetchLine := m.nextTilePrefetcher(strip, stride)
		m.eachStrip(integer("n"), []reg.Register{dst, strip}, func() {
			record, out, left := pointer("terms"), clone(dst), integer("count")
			group := func(sums [][]vector) {
				for _, sum := range sums {
					zero(sum...)
				}
				x, pair := clone(strip), clone(record)
				m.repeat("column", integer("d"), 1, func() {
					advance(16, pair)
					if len(sums) == outputs {
						prefetchLine()
					}
					for v := range values {
						VMOVUPD(m.at(x, v), values[v])
					}
					for k, sum := range sums {
						VBROADCASTSD(records.line(pair, k), center)
						if f.hasFactor {
							VBROADCASTSD(records.line(pair, k).Offset(8), factor)
						}
						for v := range values {
							VSUBPD(center, values[v], y)
							f.add(sum[v], y, factor, spare)
						}
					}
					ADDQ(stride, x)
				})
				offset, scale := center, factor
				for _, sum := range sums {
					VBROADCASTSD(Mem{Base: record}, offset)
					VBROADCASTSD(Mem{Base: record, Disp: 8}, scale)
					for v := range sum {
						VFMADD213PD(offset, scale, sum[v])
						VMOVUPD(sum[v], m.at(out, v))
					}
					ADDQ(stride, out)
					records.skip(record, 1)
				}
			}
			for _, size := range []int{outputs, 2, 1} {
				m.while("group", left, size, func() { group(all[:size]) })
			}
		})
	})
}

// nextTilePrefetcher returns a function that asks for one more cache line of the tile that
// follows x in memory. With few operations for each value, a pass would else wait for it.
func (m *machine) nextTilePrefetcher(x, stride reg.Register) func() {
	size, end := integer("d"), AllocLocal(8)
	IMULQ(stride, size)
	next := clone(x)
	ADDQ(size, next)
	ADDQ(next, size)
	MOVQ(size, end)
	return func() {
		done := m.label("fetched")
		CMPQ(next, end)
		JGE(LabelRef(done))
		PREFETCHT1(Mem{Base: next})
		advance(64, next)
		Label(done)
	}
}
