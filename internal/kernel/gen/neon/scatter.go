package main

import "github.com/gmm/gmm/internal/kernel/gen/spec"

// block is the side of a block of the scatter matrix. Its 16 sums, with the centres and the
// two factors of each product, take 28 registers.
const block = 4

// columns are a few consecutive lines of the tile, and their centres.
type columns struct {
	lines      []register
	centers, y []vector
}

// openColumns starts on the width lines at x, and moves center past theirs.
func openColumns(x, stride, center register, width int) columns {
	c := columns{linePointers(x, stride, width), newVectors(width), newVectors(width)}
	for _, v := range c.centers {
		nextBroadcast(v, center)
	}
	return c
}

// eachVector runs body with y = x - center for each vector of rows.
func (c columns) eachVector(body func(y []vector)) {
	repeat("rows", length("weights"), lanes, func() {
		for j, y := range c.y {
			next(y, c.lines[j])
			fsub(y, y, c.centers[j])
		}
		body(c.y)
	})
}

func scatterDiagonal() {
	routine("scatterDiagonal", func() {
		first, second, x, center := pointer("first"), pointer("second"), pointer("x"), pointer("center")
		stride, left := inBytes(integer("stride")), length("center")
		repeat("band", left, block, func() {
			byWidth(left, block, func(width int) {
				sums, squares, u, weight, weights := newVectors(width), newVectors(width), newVectors(width), newVector(), pointer("weights")
				zero(sums...)
				zero(squares...)
				openColumns(x, stride, center, width).eachVector(func(y []vector) {
					next(weight, weights)
					for j := range y {
						fmul(u[j], y[j], weight)
						fadd(sums[j], sums[j], u[j])
						fmla(squares[j], u[j], y[j])
					}
				})
				addTotals(first, sums)
				addTotals(second, squares)
			})
			skip(x, stride, block)
			advance(8*block, first, second)
		})
	})
}

// tally takes two rows of two columns, or of an odd last one, and adds each row to its record.
func tally() {
	routine("tally", func() {
		records, band, stride, left, counted := pointer("records"), pointer("x"), inBytes(integer("stride")), integer("d"), integer("counted")
		columns, y, parts := newVectors(lanes), newVectors(lanes), newVectors(3)
		weight, u := newVector(), newVector()
		repeat("band", left, lanes, func() {
			byWidth(left, lanes, func(width int) {
				x, owners, weights := linePointers(band, stride, width), pointer("owners"), pointer("weights")
				zero(columns...)
				repeat("rows", length("weights"), lanes, func() {
					for j, line := range x {
						next(columns[j], line)
					}
					firstLanes(y[0], columns[0], columns[1])
					secondLanes(y[1], columns[0], columns[1])
					record := newRegister()
					for _, row := range y {
						emit("MOVW.P 4(%v), %v", owners, record)
						emit("ADD %v<<%d, %v, %[1]v", record, spec.TallyShift, records)
						nextBroadcast(weight, weights)
						uncounted := newLabel("uncounted")
						emit("CBZ %v, %s", counted, uncounted)
						emit("FMOVD (%v), F%d", record, u)
						emit("FADDD F%d, F%d", weight, u)
						emit("FMOVD F%d, (%v)", u, record)
						place(uncounted)
						for i, part := range parts {
							emit("FMOVQ %d(%v), F%d", (i+1)*spec.TallyPart, record, part)
						}
						center, first, second := parts[0], parts[1], parts[2]
						fsub(row, row, center)
						fmul(u, row, weight)
						fadd(first, first, u)
						fmla(second, u, row)
						emit("FMOVQ F%d, %d(%v)", first, 2*spec.TallyPart, record)
						emit("FMOVQ F%d, %d(%v)", second, 3*spec.TallyPart, record)
					}
				})
			})
			emit("MOVD ZR, %v", counted)
			skip(band, stride, lanes)
			advance(8*lanes, records)
		})
	})
}

// A scatterBand is a few consecutive rows of the scatter matrix.
type scatterBand struct {
	stride, rowOfSecond register // in bytes
	index               register // of the first row
	x, center, first    register // at that index
	out                 register // that row of second
}

// scatter takes the matrix in bands. The triangle on the diagonal leaves the band's weighted
// differences in work, and the blocks to its left multiply them by the earlier columns.
func scatter() {
	routine("scatter", func() {
		b := scatterBand{
			stride: inBytes(integer("stride")), rowOfSecond: inBytes(length("center")), index: newRegister(),
			x: pointer("x"), center: pointer("center"), first: pointer("first"), out: pointer("second"),
		}
		emit("MOVD ZR, %v", b.index)
		left := length("center")
		repeat("band", left, block, func() {
			byWidth(left, block, func(height int) {
				scoped(func() { b.triangle(height) })
				b.rectangles(height)
			})
			skip(b.x, b.stride, block)
			skip(b.out, b.rowOfSecond, block)
			advance(block, b.index)
			advance(8*block, b.first)
		})
	})
}

// addBlock adds the totals of a block of sums to the matrix at out, which it overwrites.
func (b scatterBand) addBlock(out register, products [][]vector) {
	for _, row := range products {
		addTotals(out, row)
		skip(out, b.rowOfSecond, 1)
	}
}

func (b scatterBand) triangle(height int) {
	sums, products := newVectors(height), make([][]vector, height)
	zero(sums...)
	for a := range products {
		products[a] = newVectors(a + 1)
		zero(products[a]...)
	}
	u, weight, weights, work := newVectors(height), newVector(), pointer("weights"), pointer("work")
	openColumns(b.x, b.stride, b.center, height).eachVector(func(y []vector) {
		next(weight, weights)
		for a, row := range products {
			fmul(u[a], y[a], weight)
			fadd(sums[a], sums[a], u[a])
			for j := range row {
				fmla(row[j], u[a], y[j])
			}
		}
		store(work, u)
		advance(8*lanes*height, work)
	})
	addTotals(b.first, sums)
	diagonal := clone(b.out)
	skip(diagonal, b.index, 8)
	b.addBlock(diagonal, products)
}

func (b scatterBand) rectangles(height int) {
	x, center, out := pointer("x"), pointer("center"), clone(b.out)
	while("block", clone(b.index), block, func() {
		products, u, work := newGrid(height, block), newVectors(height), pointer("work")
		for _, row := range products {
			zero(row...)
		}
		openColumns(x, b.stride, center, block).eachVector(func(y []vector) {
			load(u, work)
			for a, row := range products {
				for j := range row {
					fmla(row[j], u[a], y[j])
				}
			}
			advance(8*lanes*height, work)
		})
		b.addBlock(clone(out), products)
		skip(x, b.stride, block)
		advance(8*block, out)
	})
}
