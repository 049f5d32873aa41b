package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gmm/gmm/internal/kernel/gen/spec"
)

// tally takes a square of as many rows and columns as there are lanes, turns it in registers,
// and adds each row to its record.
func (m *machine) tally() {
	m.routine("tally", func() {
		records, band, left, counted := pointer("records"), pointer("x"), integer("d"), integer("counted")
		lines := newPitch(inBytes(integer("stride")))
		rows := func(count bool) {
			defer m.scope()()
			square, turned := m.vectors(m.lanes), m.vectors(m.lanes)
			x, owners, weights := clone(band), pointer("owners"), pointer("weights")
			m.eachVector([]reg.Register{x, weights}, func() {
				m.byWidth(left, m.lanes, func(width int) {
					from := clone(x)
					for j, v := range square[:width] {
						if j == 4 {
							lines.skip(from, 4)
						}
						VMOVUPD(lines.line(from, j%4), v)
					}
					zero(square[width:]...)
				})
				for i, y := range m.turn(square, turned) {
					record := GP64()
					MOVLQSX(Mem{Base: owners, Disp: 4 * i}, record)
					SHLQ(U8(spec.TallyShift), record)
					ADDQ(records, record)
					m.addRow(record, y, Mem{Base: weights, Disp: 8 * i}, count)
				}
				advance(4*m.lanes, owners)
			})
		}
		m.repeat("band", left, m.lanes, func() {
			m.ifZero(counted, func() { rows(false) }, func() { rows(true) })
			XORQ(counted, counted)
			lines.skip(band, m.lanes)
			advance(m.bytes(1), records)
		})
	})
}

func (m *machine) addRow(record reg.Register, y vector, weightAt Mem, count bool) {
	defer m.scope()()
	center, first, second := Mem{Base: record, Disp: spec.TallyPart}, Mem{Base: record, Disp: 2 * spec.TallyPart}, Mem{Base: record, Disp: 3 * spec.TallyPart}
	weight, u, sum := m.vector(), m.vector(), m.vector()
	VBROADCASTSD(weightAt, weight)
	if count {
		VADDSD(Mem{Base: record}, weight.AsX(), sum.AsX())
		VMOVSD(sum.AsX(), Mem{Base: record})
	}
	VSUBPD(center, y, y)
	VMULPD(weight, y, u)
	VADDPD(first, u, sum)
	VMOVUPD(sum, first)
	VFMADD213PD(second, u, y)
	VMOVUPD(y, second)
}

// turn returns the transpose of a square of vectors, in its registers or in the spare ones.
// Each round pairs the vectors that lie twice as far apart as in the last.
func (m *machine) turn(square, spare []vector) []vector {
	for apart := 1; apart < m.lanes; apart *= 2 {
		for i, a := range square {
			if i&apart != 0 {
				continue
			}
			b, low, high := square[i+apart], spare[i], spare[i+apart]
			switch {
			case apart == 1:
				VUNPCKLPD(b, a, low)
				VUNPCKHPD(b, a, high)
			case m.wide():
				VSHUFF64X2(U8(0x88), b, a, low)
				VSHUFF64X2(U8(0xdd), b, a, high)
			default:
				VPERM2F128(U8(0x20), b, a, low)
				VPERM2F128(U8(0x31), b, a, high)
			}
		}
		square, spare = spare, square
	}
	return square
}
