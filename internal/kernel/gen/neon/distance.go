package main

// outputs is how many sums share each load of the tile. With a strip of four vectors, they
// take half of the registers.
const outputs = 4

// triangular takes the rows of W in bands of four, after a first band of the one to four
// that are left over. A band is a rectangle of full columns and then a triangle.
func triangular() {
	routine("triangular", func() {
		dst, rows, stride := pointer("dst"), pointer("x"), inBytes(integer("stride"))
		rowOfW := inBytes(length("center"))
		z, squares, y := newGrid(outputs, strip), newVectors(strip), newVectors(strip)
		factors, c := newVectors(outputs), newVector()
		offset, minusHalf := number("offset"), constant(newVector(), -0.5)

		// band adds the squares of the height outputs at first. After their first column,
		// rectangle does the others that are full.
		band := func(first register, height int, rectangle func(fullColumn func())) {
			x, center, w := clone(rows), pointer("center"), linePointers(first, rowOfW, height)
			column := func(top int, accumulate operation) {
				load(y, x)
				nextBroadcast(c, center)
				for v := range y {
					fsub(y[v], y[v], c)
				}
				for a := top; a < height; a++ {
					nextLane(factors[a], w[a])
					for v := range y {
						accumulate(z[a][v], y[v], factors[a])
					}
				}
				skip(x, stride, 1)
			}
			column(0, fmulByLane)
			rectangle(func() { column(0, fmlaByLane) })
			for a := 1; a < height; a++ {
				column(a, fmlaByLane)
			}
			for _, row := range z[:height] {
				for v := range row {
					fmla(squares[v], row[v], row[v])
				}
			}
			skip(first, rowOfW, height)
		}

		eachStrip(length("dst"), []register{dst, rows}, func() {
			zero(squares...)
			w, done, left := pointer("w"), length("center"), length("center")
			advance(-1, done)
			emit("AND $%d, %v", outputs-1, done)
			advance(1, done)
			emit("SUB %v, %v", done, left)
			byWidth(done, outputs, func(height int) { band(w, height, func(func()) {}) })
			while("band", left, outputs, func() {
				band(w, outputs, func(fullColumn func()) { repeat("column", clone(done), 1, fullColumn) })
				advance(outputs, done)
			})
			for v := range y {
				move(y[v], offset)
				fmla(y[v], squares[v], minusHalf)
			}
			store(dst, y)
		})
	})
}

// A form adds the difference y of one column to a sum. It may overwrite y and spare.
type form struct {
	name string
	add  func(sum, y, factor, spare vector)
}

var forms = []form{
	{"squares", func(sum, y, _, _ vector) { fmla(sum, y, y) }},
	{"scaledSquares", func(sum, y, factor, _ vector) {
		fmul(y, y, factor)
		fmla(sum, y, y)
	}},
	{"products", func(sum, y, factor, spare vector) {
		fmul(y, y, factor)
		fmul(y, y, y)
		move(spare, y)
		fmla(spare, sum, y)
		fadd(sum, sum, spare)
	}},
	{"linear", func(sum, y, factor, _ vector) { fmla(sum, y, factor) }},
}

// sums works out all sums for one strip while that is in the first cache, four at a time.
func sums(f form) {
	routine(f.name, func() {
		dst, rows, stride, termStride := pointer("dst"), pointer("x"), inBytes(integer("stride")), inBytes(integer("termStride"))
		all, values, y, pair, spare := newGrid(outputs, strip), newVectors(strip), newVectors(strip), newVectors(2), newVector()
		eachStrip(integer("n"), []register{dst, rows}, func() {
			record, out, left := pointer("terms"), clone(dst), integer("count")
			group := func(sums [][]vector) {
				for _, sum := range sums {
					zero(sum...)
				}
				x, pairs := clone(rows), linePointers(record, termStride, len(sums))
				advance(16, pairs...)
				repeat("column", integer("d"), 1, func() {
					load(values, x)
					for k, sum := range sums {
						nextTwo(pair, pairs[k]) // centre and factor
						for v := range values {
							fsub(y[v], values[v], pair[0])
							f.add(sum[v], y[v], pair[1], spare)
						}
					}
					skip(x, stride, 1)
				})
				for _, sum := range sums {
					scoped(func() { nextTwo(pair, clone(record)) }) // offset and scale
					for v := range sum {
						move(y[v], pair[0])
						fmla(y[v], sum[v], pair[1])
					}
					store(out, y)
					skip(out, stride, 1)
					skip(record, termStride, 1)
				}
			}
			for _, size := range []int{outputs, 2, 1} {
				while("group", left, size, func() { group(all[:size]) })
			}
		})
	})
}
