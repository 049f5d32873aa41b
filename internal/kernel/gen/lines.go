package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transpose moves four rows by two columns at a step. An odd last column is moved together
// with the one before it, so that nothing past the end of a row is read.
func (m *machine) transpose() {
	m.routine("transpose", func() {
		dst, dstStride, rows := pointer("dst"), inBytes(integer("dstStride")), pointer("rows")
		even, odd, column := m.vector(), m.vector(), m.vector()
		m.repeat("rows", length("rows"), 4, func() {
			var starts [4]reg.Register
			for i := range starts {
				starts[i] = GP64()
				MOVLQSX(Mem{Base: rows, Disp: 4 * i}, starts[i])
				IMULQ(address(Param("srcStride")), starts[i])
			}
			from, to, left := pointer("src"), clone(dst), integer("columns")
			movePair := func() {
				for i, v := range []vector{even, odd} {
					VMOVUPD(Mem{Base: from, Index: starts[i], Scale: 8}, v.AsX())
					VINSERTF128(U8(1), Mem{Base: from, Index: starts[i+2], Scale: 8}, v, v)
				}
				VUNPCKLPD(odd, even, column)
				VMOVUPD(column, Mem{Base: to})
				VUNPCKHPD(odd, even, column)
				VMOVUPD(column, Mem{Base: to, Index: dstStride, Scale: 1})
			}
			m.while("pair", left, 2, func() {
				movePair()
				advance(16, from)
				LEAQ(Mem{Base: to, Index: dstStride, Scale: 2}, to)
			})
			m.while("last", left, 1, func() {
				SUBQ(U8(8), from)
				SUBQ(dstStride, to)
				movePair()
			})
			advance(16, rows)
			advance(32, dst)
		})
	})
}

func (m *machine) prefetch() {
	m.routine("prefetch", func() {
		x := pointer("x")
		m.repeat("line", length("x"), 8, func() {
			PREFETCHT1(Mem{Base: x})
			advance(64, x)
		})
	})
}

func (m *machine) extent() {
	m.routine("extent", func() {
		x := pointer("x")
		low, high, sum, value := m.vectors(m.strip), m.vectors(m.strip), m.vectors(m.strip), m.vector()
		zero(sum...)
		for v := range m.strip {
			VMOVUPD(m.at(x, v), low[v])
			VMOVAPD(low[v], high[v])
		}
		m.eachStrip(length("x"), []reg.Register{x}, func() {
			for v := range m.strip {
				VMOVUPD(m.at(x, v), value)
				VMINPD(value, low[v], low[v])
				VMAXPD(value, high[v], high[v])
				VADDPD(value, sum[v], sum[v])
			}
		})
		VMOVSD(m.fold(VMINPD, low), address(Return("low")))
		VMOVSD(m.fold(VMAXPD, high), address(Return("high")))
		VMOVSD(m.fold(VADDPD, sum), address(Return("sum")))
	})
}

// above writes a byte for every eight rows.
func (m *machine) above() {
	m.routine("above", func() {
		bits, x, threshold, value := pointer("bits"), pointer("x"), m.broadcast("threshold"), m.vector()
		const below = 0x19 // threshold is not at least the value
		m.repeat("word", length("bits"), 1, func() {
			for b := range 4 {
				if m.wide() {
					VCMPPD(U8(below), m.at(x, b), threshold, reg.K1)
					KMOVB(reg.K1, Mem{Base: bits, Disp: b})
					continue
				}
				halves := []reg.GPVirtual{GP32(), GP32()}
				for h, half := range halves {
					VCMPPD(U8(below), m.at(x, 2*b+h), threshold, value)
					VMOVMSKPD(value, half)
				}
				SHLL(U8(4), halves[1])
				ORL(halves[1], halves[0])
				MOVB(halves[0].As8(), Mem{Base: bits, Disp: b})
			}
			advance(4, bits)
			advance(8*32, x)
		})
	})
}

func (m *machine) subtract() {
	m.routine("subtract", func() {
		dstLine, line, stride, center := pointer("dst"), pointer("x"), inBytes(integer("stride")), pointer("center")
		c, value := m.vector(), m.vector()
		m.repeat("line", length("center"), 1, func() {
			dst, x := clone(dstLine), clone(line)
			VBROADCASTSD(Mem{Base: center}, c)
			m.eachStrip(integer("n"), []reg.Register{dst, x}, func() {
				for v := range m.strip {
					VMOVUPD(m.at(x, v), value)
					VSUBPD(c, value, value)
					VMOVUPD(value, m.at(dst, v))
				}
			})
			advance(8, center)
			ADDQ(stride, line)
			ADDQ(stride, dstLine)
		})
	})
}

func (m *machine) scale() {
	m.routine("scale", func() {
		sums, line, stride := pointer("sums"), pointer("x"), inBytes(integer("stride"))
		sum, value := m.vectors(m.strip), m.vector()
		m.repeat("line", length("sums"), 1, func() {
			x, factor := clone(line), pointer("factor")
			zero(sum...)
			m.eachStrip(length("factor"), []reg.Register{x, factor}, func() {
				for v := range m.strip {
					VMOVUPD(m.at(x, v), value)
					VMULPD(m.at(factor, v), value, value)
					VMOVUPD(value, m.at(x, v))
					VADDPD(value, sum[v], sum[v])
				}
			})
			VMOVSD(m.fold(VADDPD, sum), Mem{Base: sums})
			advance(8, sums)
			ADDQ(stride, line)
		})
	})
}

func (m *machine) spin() {
	m.routine("spin", func() {
		chains, one := m.vectors(12), constant(1, m.vector())
		zero(chains...)
		m.repeat("step", integer("steps"), 1, func() {
			for _, chain := range chains {
				VFMADD231PD(one, one, chain)
			}
		})
		for _, chain := range chains[1:] {
			VADDPD(chain, chains[0], chains[0])
		}
		VMOVSD(chains[0].AsX(), address(ReturnIndex(0)))
	})
}

func (m *machine) discount() {
	m.routine("discount", func() {
		weights, x, values := pointer("weights"), pointer("x"), pointer("values")
		gain, one, top, bottom := m.broadcast("gain"), constant(1, m.vector()), constant(1e300, m.vector()), constant(-1e300, m.vector())
		dot, sum, most, weight, value := m.vectors(m.strip), m.vectors(m.strip), m.vectors(m.strip), m.vector(), m.vector()
		zero(dot...)
		zero(sum...)
		zero(most...)
		m.eachStrip(length("weights"), []reg.Register{weights, x, values}, func() {
			for v := range m.strip {
				VMOVUPD(m.at(weights, v), weight)
				VMOVUPD(m.at(values, v), value)
				VMAXPD(bottom, value, value)
				VFMADD231PD(weight, value, dot[v])
				VMULPD(m.at(x, v), gain, value)
				VMINPD(top, value, value) // NaN too
				VMAXPD(value, most[v], most[v])
				VADDPD(one, value, value)
				VDIVPD(value, weight, weight)
				VMOVUPD(weight, m.at(weights, v))
				VADDPD(weight, sum[v], sum[v])
			}
		})
		VMOVSD(m.fold(VADDPD, dot), address(Return("dot")))
		VMOVSD(m.fold(VADDPD, sum), address(Return("sum")))
		VMOVSD(m.fold(VMAXPD, most), address(Return("most")))
	})
}
