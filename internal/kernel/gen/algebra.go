package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A partial is the last vector of a row, of which only the first lanes may be touched.
type partial struct {
	*machine
	mask  vector
	whole bool // all its lanes may be, so the mask is not needed
}

// laneMasks holds eight true lanes and then eight false ones.
var laneMasks *Mem

func (m *machine) newPartial() partial {
	if laneMasks == nil {
		table := GLOBL("laneMasks", RODATA|NOPTR)
		for i := range 16 {
			DATA(8*i, U64(-uint64(1-i/8)))
		}
		laneMasks = &table
	}
	return partial{machine: m, mask: m.vector()}
}

// cover makes the vector the one that holds the last of count values.
func (p partial) cover(count Op) {
	unused, table := clone(count), GP64()
	NEGQ(unused)
	ANDQ(U8(p.lanes-1), unused)
	LEAQ(*laneMasks, table)
	VMOVUPD(Mem{Base: table, Index: unused, Scale: 8, Disp: 8 * (8 - p.lanes)}, p.mask)
	if p.wide() {
		VPMOVQ2M(p.mask, reg.K1)
	}
}

// load fills vs, which end in the partial vector, from a row.
func (p partial) load(row reg.Register, vs []vector) {
	for i, v := range vs {
		switch {
		case i < len(vs)-1 || p.whole:
			VMOVUPD(p.at(row, i), v)
		case p.wide():
			VMOVUPD_Z(p.at(row, i), reg.K1, v)
		default:
			VMASKMOVPD(p.at(row, i), p.mask, v)
		}
	}
}

// store is the reverse of load.
func (p partial) store(vs []vector, row reg.Register) {
	for i, v := range vs {
		switch {
		case i < len(vs)-1 || p.whole:
			VMOVUPD(v, p.at(row, i))
		case p.wide():
			VMOVUPD(v, reg.K1, p.at(row, i))
		default:
			VMASKMOVPD(v, p.mask, p.at(row, i))
		}
	}
}

// local returns a place on the stack that holds a value.
func local(value reg.Register) Mem {
	place := AllocLocal(8)
	MOVQ(value, place)
	return place
}

// multiply holds a block of dst in registers: a band of lines of a strip. It takes all lines
// of a strip before the next, so that the strip of b stays in cache.
func (m *machine) multiply() {
	height := m.band
	m.routine("multiply", func() {
		dstStrip, bStrip, columns := pointer("dst"), pointer("b"), integer("n")
		down := newPitch(inBytes(integer("down")))
		across, dstStride, bStride := local(inBytes(integer("across"))), local(inBytes(integer("dstStride"))), local(inBytes(integer("bStride")))
		last, alpha := m.newPartial(), m.broadcast("alpha")

		block := func(last partial, out, firstFactor reg.Register, lines, width int) {
			defer m.scope()()
			sums, values, factor := m.grid(lines, width), m.vectors(width), m.vector()
			for _, sum := range sums {
				zero(sum...)
			}
			a, b := clone(firstFactor), clone(bStrip)
			m.repeat("term", integer("depth"), 1, func() {
				last.load(b, values)
				for i, sum := range sums {
					VBROADCASTSD(down.line(a, i), factor)
					for v := range sum {
						VFMADD231PD(factor, values[v], sum[v])
					}
				}
				ADDQ(across, a)
				ADDQ(bStride, b)
			})
			// All is loaded first: a load would wait for a masked store to the same vector.
			MOVQ(out, b)
			for _, sum := range sums {
				last.load(b, values)
				for v := range sum {
					VFMADD213PD(values[v], alpha, sum[v])
				}
				ADDQ(dstStride, b)
			}
			for _, sum := range sums {
				last.store(sum, out)
				ADDQ(dstStride, out)
			}
		}

		strip := func(last partial, width int) {
			out, a, left := clone(dstStrip), pointer("a"), integer("count")
			m.repeat("band", left, height, func() {
				m.byWidth(left, height, func(lines int) { block(last, out, a, lines, width) })
				down.skip(a, height)
			})
		}
		if !m.wide() { // where a masked store can take as long as twenty multiplications
			m.while("whole", columns, m.strip*m.lanes, func() {
				strip(partial{machine: m, whole: true}, m.strip)
				advance(m.bytes(m.strip), dstStrip, bStrip)
			})
		}
		m.ifZero(columns, func() {}, func() {
			m.eachStrip(columns, []reg.Register{dstStrip, bStrip}, func() {
				vectors := clone(U32(m.strip * m.lanes))
				CMPQ(columns, vectors)
				CMOVQLT(columns, vectors)
				last.cover(vectors)
				ADDQ(U8(m.lanes-1), vectors)
				SHRQ(U8(m.lanes/4+1), vectors)
				m.byWidth(vectors, m.strip, func(width int) { strip(last, width) })
			})
		})
	})
}

// rotate takes whole vectors, and then the last, which may be partial.
func (m *machine) rotate() {
	m.routine("rotate", func() {
		x, y, left := pointer("x"), pointer("y"), length("x")
		c, s, last := m.broadcast("c"), m.broadcast("s"), m.newPartial()
		a, b, turned := m.vectors(1), m.vectors(1), m.vectors(1)
		turn := func() {
			VMULPD(c, a[0], turned[0])
			VFMADD231PD(s, b[0], turned[0])
			VMULPD(c, b[0], b[0])
			VFNMADD231PD(s, a[0], b[0])
		}
		last.cover(left)
		DECQ(left)
		m.while("whole", left, m.lanes, func() {
			VMOVUPD(m.at(x, 0), a[0])
			VMOVUPD(m.at(y, 0), b[0])
			turn()
			VMOVUPD(turned[0], m.at(x, 0))
			VMOVUPD(b[0], m.at(y, 0))
			advance(m.bytes(1), x, y)
		})
		last.load(x, a)
		last.load(y, b)
		turn()
		last.store(turned, x)
		last.store(b, y)
	})
}

// addProducts goes as rotate does.
func (m *machine) addProducts() {
	m.routine("addProducts", func() {
		dst, x, y, left := pointer("dst"), pointer("x"), pointer("y"), length("dst")
		alpha, last := m.broadcast("alpha"), m.newPartial()
		sum, a, b := m.vectors(1), m.vectors(1), m.vectors(1)
		last.cover(left)
		DECQ(left)
		m.while("whole", left, m.lanes, func() {
			VMULPD(m.at(x, 0), alpha, a[0])
			VMOVUPD(m.at(dst, 0), sum[0])
			VFMADD231PD(m.at(y, 0), a[0], sum[0])
			VMOVUPD(sum[0], m.at(dst, 0))
			advance(m.bytes(1), dst, x, y)
		})
		last.load(dst, sum)
		last.load(x, a)
		last.load(y, b)
		VMULPD(alpha, a[0], a[0])
		VFMADD231PD(b[0], a[0], sum[0])
		last.store(sum, dst)
	})
}
