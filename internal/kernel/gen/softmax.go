package main

import (
	"math"
	"math/big"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gmm/gmm/internal/kernel/gen/spec"
)

// eachLine runs body with a pointer to the strip in each line of x.
func (m *machine) eachLine(strip, stride reg.Register, body func(x reg.Register)) {
	x := clone(strip)
	m.repeat("line", integer("count"), 1, func() {
		body(x)
		ADDQ(stride, x)
	})
}

// maxima finds the greatest value of each row of a strip, and also stores it at out.
func (m *machine) maxima(top []vector, strip, stride, out reg.Register) {
	for v := range top {
		constant(math.Inf(-1), top[v])
	}
	m.eachLine(strip, stride, func(x reg.Register) {
		for v := range top {
			VMAXPD(m.at(x, v), top[v], top[v])
		}
	})
	for v := range top {
		VMOVUPD(top[v], m.at(out, v))
	}
}

// pickBest counts lines in floating point, so that the last one to beat the top is a maximum.
func (m *machine) pickBest() {
	m.routine("pickBest", func() {
		strip, stride, topOut, bestOut := pointer("x"), inBytes(integer("stride")), pointer("top"), pointer("best")
		top, best, value, higher := m.vectors(m.strip), m.vectors(m.strip), m.vector(), m.vector()
		k, one := m.vector(), constant(1, m.vector())
		m.eachStrip(length("top"), []reg.Register{strip, topOut}, func() {
			zero(k)
			zero(best...)
			for v := range top {
				constant(math.Inf(-1), top[v])
			}
			m.eachLine(strip, stride, func(x reg.Register) {
				for v := range top {
					VMOVUPD(m.at(x, v), value)
					if m.wide() {
						VCMPPD(U8(notAtMost), top[v], value, reg.K1)
						VMOVAPD(k, reg.K1, best[v])
						VMAXPD(value, top[v], top[v])
						continue
					}
					VMAXPD(value, top[v], higher)
					m.keepIfAbove(value, top[v], k, value)
					VMAXPD(value, best[v], best[v])
					VMOVAPD(higher, top[v])
				}
				VADDPD(one, k, k)
			})
			for v := range top {
				VMOVUPD(top[v], m.at(topOut, v))
				if m.wide() {
					VCVTTPD2DQ(best[v], value.AsY())
					VMOVDQU32(value.AsY(), Mem{Base: bestOut})
				} else {
					VCVTTPD2DQY(best[v], value.AsX())
					VMOVDQU(value.AsX(), Mem{Base: bestOut})
				}
				advance(4*m.lanes, bestOut)
			}
		})
	})
}

func (m *machine) exponentiate() {
	var table Mem
	if m.wide() {
		table = powersOfTwo()
	}
	m.routine("exponentiate", func() {
		strip, stride := pointer("x"), inBytes(integer("stride"))
		weights, topOut, rest, factor := pointer("weights"), pointer("top"), pointer("rest"), pointer("factor")
		top, sum, t := m.vectors(m.strip), m.vectors(m.strip), m.vectors(m.strip)
		var powers []vector
		if m.wide() {
			powers = m.vectors(2)
			VMOVUPD(table, powers[0])
			VMOVUPD(table.Offset(64), powers[1])
		}
		m.eachStrip(length("top"), []reg.Register{strip, weights, topOut, rest, factor}, func() {
			m.maxima(top, strip, stride, topOut)
			zero(sum...)
			m.eachLine(strip, stride, func(x reg.Register) {
				for v := range t {
					VMOVUPD(m.at(x, v), t[v])
					VSUBPD(top[v], t[v], t[v])
				}
				m.exp(t, powers)
				for v := range t {
					VMOVUPD(t[v], m.at(x, v))
					VADDPD(t[v], sum[v], sum[v])
				}
			})
			for v := range t {
				VMOVUPD(m.at(weights, v), t[v])
				VDIVPD(sum[v], t[v], t[v])
				VMOVUPD(t[v], m.at(factor, v))
				VSUBPD(constant(1, top[v]), sum[v], sum[v])
				VMOVUPD(sum[v], m.at(rest, v))
			}
		})
	})
}

// powersOfTwo writes the table of the bits of 2^(j/16), less the j<<48 that exp adds to them.
// It uses exact square roots, so that the table is the same wherever it is generated.
func powersOfTwo() Mem {
	root := big.NewFloat(2).SetPrec(200)
	for range 4 {
		root.Sqrt(root)
	}
	table := GLOBL("powersOfTwo", RODATA|NOPTR)
	power := big.NewFloat(1).SetPrec(200)
	for j := range 16 {
		value, _ := power.Float64()
		DATA(8*j, U64(math.Float64bits(value)-uint64(j)<<48))
		power.Mul(power, root)
	}
	return table
}

// exp replaces each t ≤ 0 by 2^(n/s) exp(r), where t = n ln2/s + r and exp(r) is a Taylor
// series. With the table of powers in registers s is 16, and without it s is 1.
func (m *machine) exp(t, powers []vector) {
	defer m.scope()()
	fractionBits, degree := 0, 12
	if powers != nil {
		fractionBits, degree = 4, 6
	}
	steps := float64(int(1) << fractionBits)
	power, r, c, c2 := m.vectors(len(t)), m.vectors(len(t)), m.vector(), m.vector()

	constant(spec.Cutoff, c)
	for v := range t {
		VMAXPD(c, t[v], t[v]) // NaN too becomes the cutoff
	}
	// Adding 1.5·2⁵² rounds to an integer, and leaves it in the low bits.
	constant(steps/math.Ln2, c)
	constant(0x1.8p52, c2)
	for v := range t {
		VMOVAPD(t[v], power[v])
		VFMADD213PD(c2, c, power[v])
		VSUBPD(c2, power[v], r[v])
	}
	constant(-math.Ln2/steps, c)
	for v := range t {
		VFMADD213PD(t[v], c, r[v])
	}
	constant(spec.Cutoff, c)
	for v := range t {
		if powers != nil {
			VPSLLQ(U8(52-fractionBits), power[v], c2)
			VPERMI2PD(powers[1], powers[0], power[v])
		} else {
			VPSLLQ(U8(52), power[v], power[v])
			constant(1, c2)
		}
		VPADDQ(c2, power[v], power[v])
		m.keepIfAbove(t[v], c, power[v], power[v])
	}
	horner(t, r, spec.ExpSeries(degree), c)
	for v := range t {
		VMULPD(power[v], t[v], t[v])
	}
}

// horner sets dst = Σ series[i] xⁱ.
func horner(dst, x []vector, series []float64, spare vector) {
	last := len(series) - 1
	constant(series[last], spare)
	for v := range dst {
		VMOVAPD(spare, dst[v])
	}
	for i := last - 1; i >= 0; i-- {
		constant(series[i], spare)
		for v := range dst {
			VFMADD213PD(spare, x[v], dst[v])
		}
	}
}

// log1p follows spec.LogSeries.
func (m *machine) log1p() {
	m.routine("log1p", func() {
		x := pointer("x")
		gain, scale, offset := m.broadcast("gain"), m.broadcast("scale"), m.broadcast("offset")
		one, c := constant(1, m.vector()), m.vector()
		u, e, p, overflow, sum := m.vectors(m.strip), m.vectors(m.strip), m.vectors(m.strip), m.vectors(m.strip), m.vectors(m.strip)
		m.eachStrip(length("x"), []reg.Register{x}, func() {
			for v := range u {
				VMULPD(m.at(x, v), gain, overflow[v])
				VMINPD(constant(1e300, c), overflow[v], u[v])
				m.keepIfAbove(overflow[v], c, constant(math.Inf(1), p[v]), overflow[v])

				VADDPD(one, u[v], e[v])
				VPSUBQ(constant(math.Sqrt2/2, c), e[v], e[v])
				VPSRLQ(U8(52), e[v], e[v])
				VPSLLQ(U8(52), e[v], p[v])
				VPSUBQ(p[v], one, p[v]) // 2⁻ᵉ
				VPADDQ(constant(0x1p52, c), e[v], e[v])
				VSUBPD(c, e[v], e[v]) // e as a float

				VSUBPD(one, p[v], c)
				VFMADD213PD(c, p[v], u[v]) // f
				VADDPD(constant(2, c), u[v], p[v])
				VDIVPD(p[v], u[v], u[v]) // s
				VMULPD(u[v], u[v], p[v])
			}
			horner(sum, p, spec.LogSeries(), c)
			constant(math.Ln2, c)
			for v := range u {
				VFMADD213PD(overflow[v], u[v], sum[v])
				VFMADD231PD(c, e[v], sum[v])
				VFMADD213PD(offset, scale, sum[v])
				VMOVUPD(sum[v], m.at(x, v))
			}
		})
	})
}
