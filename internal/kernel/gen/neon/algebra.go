package main

// multiply holds a block of dst in registers: up to four lines of a strip, or of one column
// where no whole strip is left.
func multiply() {
	routine("multiply", func() {
		dstStrip, bStrip, columns := pointer("dst"), pointer("b"), integer("n")
		down, across := inBytes(integer("down")), inBytes(integer("across"))
		dstStride, bStride := inBytes(integer("dstStride")), inBytes(integer("bStride"))
		alpha, factor := number("alpha"), newVector()

		// band adds to all lines of the next columns, which read and write move to and from width vectors.
		band := func(width int, read func([]vector, register), write func(register, []vector)) {
			out, first, left := clone(dstStrip), pointer("a"), integer("count")
			repeat("band", left, outputs, func() {
				byWidth(left, outputs, func(lines int) {
					sums, values := newGrid(lines, width), newVectors(width)
					for _, sum := range sums {
						zero(sum...)
					}
					a, b := linePointers(first, down, lines), clone(bStrip)
					repeat("term", integer("depth"), 1, func() {
						read(values, b)
						for i, sum := range sums {
							emit("FMOVD (%v), F%d", a[i], factor)
							for v := range sum {
								fmlaByLane(sum[v], values[v], factor)
							}
							skip(a[i], across, 1)
						}
						skip(b, bStride, 1)
					})
					for _, sum := range sums {
						read(values, out)
						for v := range sum {
							fmla(values[v], sum[v], alpha)
						}
						write(out, values)
						skip(out, dstStride, 1)
					}
				})
				skip(first, down, outputs)
			})
		}
		while("strip", columns, strip*lanes, func() {
			band(strip, load, store)
			advance(8*strip*lanes, dstStrip, bStrip)
		})
		while("column", columns, 1, func() {
			band(1,
				func(vs []vector, from register) { emit("FMOVD (%v), F%d", from, vs[0]) },
				func(to register, vs []vector) { emit("FMOVD F%d, (%v)", vs[0], to) })
			advance(8, dstStrip, bStrip)
		})
	})
}

// rotate takes whole vectors, and then an odd last value.
func rotate() {
	routine("rotate", func() {
		x, y, left := pointer("x"), pointer("y"), length("x")
		c, s, a, b, turned := number("c"), number("s"), newVector(), newVector(), newVector()
		step := func(transfer string, values int) {
			emit("%s (%v), F%d", transfer, x, a)
			emit("%s (%v), F%d", transfer, y, b)
			fmul(turned, a, c)
			fmla(turned, b, s)
			fmul(a, a, s)
			fmul(b, b, c)
			fsub(b, b, a)
			emit("%s F%d, (%v)", transfer, turned, x)
			emit("%s F%d, (%v)", transfer, b, y)
			advance(8*values, x, y)
		}
		while("whole", left, lanes, func() { step("FMOVQ", lanes) })
		while("odd", left, 1, func() { step("FMOVD", 1) })
	})
}
