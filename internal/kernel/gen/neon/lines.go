package main

// transpose moves a strip of rows by two columns at a step. An odd last column is moved
// together with the one before it, so that nothing past the end of a row is read.
func transpose() {
	routine("transpose", func() {
		dst, dstStride, rows := pointer("dst"), inBytes(integer("dstStride")), pointer("rows")
		src, srcStride := pointer("src"), inBytes(integer("srcStride"))
		pairs, column := newVectors(strip*lanes), newVectors(strip)
		eachStrip(length("rows"), []register{dst}, func() {
			from := make([]register, len(pairs))
			for i := range from {
				from[i] = newRegister()
				emit("MOVW.P 4(%v), %v", rows, from[i])
				emit("MADD %v, %v, %v, %[3]v", srcStride, src, from[i])
			}
			to, left := clone(dst), integer("columns")
			movePair := func() {
				for i, pair := range pairs {
					next(pair, from[i])
				}
				for _, pick := range []operation{firstLanes, secondLanes} {
					for v := range column {
						pick(column[v], pairs[2*v], pairs[2*v+1])
					}
					store(to, column)
					skip(to, dstStride, 1)
				}
			}
			while("pair", left, 2, movePair)
			while("last", left, 1, func() {
				advance(-8, from...)
				emit("SUB %v, %v", dstStride, to)
				movePair()
			})
		})
	})
}

func prefetch() {
	routine("prefetch", func() {
		x := pointer("x")
		eachStrip(length("x"), []register{x}, func() { emit("PRFM (%v), PLDL2KEEP", x) })
	})
}

func extent() {
	routine("extent", func() {
		x := pointer("x")
		low, high, sum, values := newVectors(strip), newVectors(strip), newVectors(strip), newVectors(strip)
		load(low, x)
		load(high, x)
		zero(sum...)
		eachStrip(length("x"), []register{x}, func() {
			load(values, x)
			for v, value := range values {
				fmin(low[v], low[v], value)
				fmax(high[v], high[v], value)
				fadd(sum[v], sum[v], value)
			}
		})
		result(0, fold(fmin, fminPairs, low))
		result(1, fold(fmax, fmaxPairs, high))
		result(2, fold(fadd, faddPairs, sum))
	})
}

// above collects the rows that are not above, last first: the even ones in one lane and the
// odd ones in the other. A mask is -1, so subtracting it sets the lowest bit.
func above() {
	routine("above", func() {
		bits, x, threshold := pointer("bits"), pointer("x"), number("threshold")
		values, word, even, odd := newVectors(32/lanes), newVector(), newRegister(), newRegister()
		repeat("word", length("bits"), 1, func() {
			load(values, x)
			zero(word)
			for v := len(values) - 1; v >= 0; v-- {
				isAtLeast(values[v], threshold, values[v])
				shiftLeft(word, word, lanes)
				subtractBits(word, word, values[v])
			}
			emit("VMOV V%d.D[0], %v", word, even)
			emit("VMOV V%d.D[1], %v", word, odd)
			emit("EON %v<<1, %v, %[2]v", odd, even)
			emit("MOVW.P %v, 4(%v)", even, bits)
			advance(8*32, x)
		})
	})
}

func subtract() {
	routine("subtract", func() {
		dstLine, line, stride, center := pointer("dst"), pointer("x"), inBytes(integer("stride")), pointer("center")
		c, values := newVector(), newVectors(strip)
		repeat("line", length("center"), 1, func() {
			dst, x := clone(dstLine), clone(line)
			nextBroadcast(c, center)
			eachStrip(integer("n"), []register{dst, x}, func() {
				load(values, x)
				for _, value := range values {
					fsub(value, value, c)
				}
				store(dst, values)
			})
			skip(line, stride, 1)
			skip(dstLine, stride, 1)
		})
	})
}

func scale() {
	routine("scale", func() {
		sums, line, stride := pointer("sums"), pointer("x"), inBytes(integer("stride"))
		sum, values, factors := newVectors(strip), newVectors(strip), newVectors(strip)
		repeat("line", length("sums"), 1, func() {
			x, factor := clone(line), pointer("factor")
			zero(sum...)
			eachStrip(length("factor"), []register{x, factor}, func() {
				load(values, x)
				load(factors, factor)
				for v, value := range values {
					fmul(value, value, factors[v])
					fadd(sum[v], sum[v], value)
				}
				store(x, values)
			})
			putLane(sums, fold(fadd, faddPairs, sum))
			skip(line, stride, 1)
		})
	})
}

// spin takes two steps at once, since twelve chains cannot fill four pipes of four stages.
func spin() {
	routine("spin", func() {
		chains, one := newVectors(2*12), constant(newVector(), 1)
		zero(chains...)
		repeat("step", integer("steps"), 2, func() {
			for _, chain := range chains {
				fmla(chain, one, one)
			}
		})
		for _, chain := range chains[1:] {
			fadd(chains[0], chains[0], chain)
		}
		result(0, chains[0])
	})
}
