package main

import (
	"math"

	"github.com/gmm/gmm/internal/kernel/gen/spec"
)

// eachLine runs body with the values of a strip in each line of x, and a pointer to them.
func eachLine(rows, stride register, body func(values []vector, x register)) {
	scoped(func() {
		x, values := clone(rows), newVectors(strip)
		repeat("line", integer("count"), 1, func() {
			load(values, x)
			body(values, x)
			skip(x, stride, 1)
		})
	})
}

func pickBest() {
	routine("pickBest", func() {
		rows, stride, topOut, bestOut := pointer("x"), inBytes(integer("stride")), pointer("top"), pointer("best")
		top, best, higher, k, one := newVectors(strip), newVectors(strip), newVector(), newVector(), newVector()
		constant(one, math.Float64frombits(1)) // as an integer
		eachStrip(length("top"), []register{rows, topOut}, func() {
			zero(k)
			zero(best...)
			load(top, rows)
			eachLine(rows, stride, func(values []vector, _ register) {
				for v, value := range values {
					isAbove(higher, value, top[v])
					copyWhere(best[v], k, higher)
					fmax(top[v], top[v], value)
				}
				addBits(k, k, one)
			})
			store(topOut, top)
			for v := range strip / 2 {
				lowHalves(best[v], best[2*v], best[2*v+1])
			}
			store(bestOut, best[:strip/2])
			advance(4*strip*lanes, bestOut)
		})
	})
}

func exponentiate() {
	routine("exponentiate", func() {
		rows, stride := pointer("x"), inBytes(integer("stride"))
		weights, topOut, rest, factor := pointer("weights"), pointer("top"), pointer("rest"), pointer("factor")
		top, sum := newVectors(strip), newVectors(strip)
		eachStrip(length("top"), []register{rows, weights, topOut, rest, factor}, func() {
			load(top, rows)
			eachLine(rows, stride, func(values []vector, _ register) {
				for v, value := range values {
					fmax(top[v], top[v], value)
				}
			})
			store(topOut, top)
			zero(sum...)
			eachLine(rows, stride, func(t []vector, x register) {
				for v := range t {
					fsub(t[v], t[v], top[v])
				}
				e := exp(t)
				store(x, e)
				for v := range e {
					fadd(sum[v], sum[v], e[v])
				}
			})
			shares, one := newVectors(strip), constant(newVector(), 1)
			load(shares, weights)
			for v := range sum {
				fdiv(shares[v], shares[v], sum[v])
				fsub(sum[v], sum[v], one)
			}
			store(factor, shares)
			store(rest, sum)
		})
	})
}

// exp returns 2ⁿ exp(r) for each t ≤ 0, where t = n ln2 + r, and overwrites t. What it finds
// for NaN, or at and below the cutoff, is masked to zero.
func exp(t []vector) []vector {
	keep, power, n := newVectors(len(t)), newVectors(len(t)), newVector()
	cutoff, c := constant(newVector(), spec.Cutoff), constant(newVector(), 1/math.Ln2)
	// Adding 1.5·2⁵² rounds to an integer, and leaves it in the low bits.
	const rounding = 0x1.8p52
	for v := range t {
		isAbove(keep[v], t[v], cutoff)
		fmla(constant(power[v], rounding), t[v], c)
	}
	constant(c, -math.Ln2)
	for v := range t {
		fsub(n, power[v], constant(n, rounding))
		fmla(t[v], n, c)
		shiftLeft(power[v], power[v], 52)
	}
	e := horner(t, spec.ExpSeries(12))
	for v := range e {
		addBits(e[v], e[v], power[v])
		and(e[v], e[v], keep[v])
	}
	return e
}

// horner returns Σ series[i] xⁱ. Each coefficient is loaded straight into the register that
// the multiply-add overwrites, so two sets of registers take turns.
func horner(x []vector, series []float64) []vector {
	sum, previous := newVectors(len(x)), newVectors(len(x))
	for _, v := range sum {
		constant(v, series[len(series)-1])
	}
	for i := len(series) - 2; i >= 0; i-- {
		sum, previous = previous, sum
		for v := range x {
			fmla(constant(sum[v], series[i]), previous[v], x[v])
		}
	}
	return sum
}

// log1p follows spec.LogSeries.
func log1p() {
	routine("log1p", func() {
		x, gain, scale, offset := pointer("x"), number("gain"), number("scale"), number("offset")
		one, c := constant(newVector(), 1), newVector()
		u, e, p, inRange := newVectors(strip), newVectors(strip), newVectors(strip), newVectors(strip)
		eachStrip(length("x"), []register{x}, func() {
			load(u, x)
			for v := range u {
				fmul(u[v], u[v], gain)
				isAtLeast(inRange[v], constant(c, 1e300), u[v])

				fadd(e[v], u[v], one)
				subtractBits(e[v], e[v], constant(c, math.Sqrt2/2))
				shiftRight(e[v], e[v], 52)
				shiftLeft(p[v], e[v], 52)
				subtractBits(p[v], one, p[v]) // 2⁻ᵉ
				toFloat(e[v])

				fsub(c, p[v], one)
				fmla(c, u[v], p[v]) // f
				fadd(p[v], c, constant(p[v], 2))
				fdiv(u[v], c, p[v]) // s
				fmul(p[v], u[v], u[v])
			}
			for v, logarithm := range horner(p, spec.LogSeries()) {
				fmul(logarithm, logarithm, u[v])
				fmla(logarithm, e[v], constant(c, math.Ln2))
				copyUnless(logarithm, constant(c, math.Inf(1)), inRange[v])
				move(u[v], offset)
				fmla(u[v], logarithm, scale)
			}
			store(x, u)
		})
	})
}
