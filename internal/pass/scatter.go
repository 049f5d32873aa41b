package pass

import (
	"math/bits"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/lists"
)

// A target is the sums of one component.
type target struct {
	first, second []float64
	negligible    float64 // rows of at most this weight may be left out
}

// A rowSet is a tile from which rows can be picked. That is faster from a row-major copy,
// which is made once enough rows have been picked to repay it.
type rowSet struct {
	x         kernel.Lines
	rowMajor  []float64
	rowStride int
	space     *space // for the copy
	picked    int    // rows so far
	limit     int    // the most rows that it pays to pick out; 0 if none
}

// newRowSet returns a rowSet for that many components to share. Its limit does not depend on
// whether a row-major copy is at hand, or streaming would give other bits.
func (s *summation) newRowSet(x kernel.Lines, copySpace *space, users int) rowSet {
	const overhead = 150 // cycles, as are the others
	n, d := float64(x.Len), float64(s.d)
	scatterRow := vectorCycles(s.d, s.diagonal) / float64(s.set.Lanes())
	moveRow := 2*d/3 + 1
	saved := n*scatterRow - overhead - n*moveRow/float64(users)
	limit := int(saved/(scatterRow+moveRow+3)) - kernel.Vector/2
	if limit < x.Len/16 { // too rare to be worth counting rows for
		limit = 0
	}
	return rowSet{x: x, space: copySpace, limit: limit}
}

// A thinner is the scratch memory for scattering only the rows that matter.
type thinner struct {
	marks                                               [MaxTileRows / kernel.Strip]uint32
	picked                                              [MaxTileRows]int32
	columnIndices                                       []int32
	tileRowSpace, thinSpace, thinWeightSpace, workSpace space
}

// scatter adds the moments about center of the rows of x, weighted by r.
func (t *thinner) scatter(s *summation, to *target, x *kernel.Lines, center, r []float64) {
	if s.diagonal {
		s.set.ScatterDiagonal(to.first, to.second, x, center, r)
	} else {
		s.set.Scatter(to.first, to.second, x, center, r, t.workSpace.take(kernel.ScatterWork*len(r)))
	}
}

// scatterFew is scatter for the rows that are not negligible, if they are few enough for that
// to pay. It reports whether they were.
func (t *thinner) scatterFew(s *summation, to *target, rows *rowSet, center, r []float64) bool {
	if rows.limit == 0 {
		return false
	}
	marks, count := t.marks[:len(r)/kernel.Strip], 0
	s.set.Above(marks, r, to.negligible)
	for _, word := range marks {
		count += bits.OnesCount32(word)
	}
	if count > 0 && count <= rows.limit {
		x, weights := t.thin(s.set, rows, marks, r)
		t.scatter(s, to, &x, center, weights)
	}
	return count <= rows.limit
}

// thin returns a tile of the marked rows, and their weights.
func (t *thinner) thin(set *kernel.Set, rows *rowSet, marks []uint32, r []float64) (kernel.Lines, []float64) {
	weights, count := t.thinWeightSpace.take(len(r)), 0
	for m := 0; m < len(marks); m += 2 {
		word := uint64(marks[m])
		if m+1 < len(marks) { // one loop for two words halves the mispredicted branches
			word |= uint64(marks[m+1]) << kernel.Strip
		}
		for ; word != 0; word &= word - 1 {
			i := m*kernel.Strip + bits.TrailingZeros64(word)
			t.picked[count], weights[count] = int32(i), r[i]
			count++
		}
	}
	picked := repeatLast(t.picked[:count], kernel.Vector)
	weights = weights[:len(picked)]
	clear(weights[count:])

	// An odd number of cache lines apart, the lines spread over all cache sets.
	x := t.thinSpace.lines(rows.x.Count, kernel.Lines{Stride: len(picked) | kernel.Vector, Len: len(picked)})
	rows.picked += len(picked)
	if rows.rowMajor == nil && rows.picked > rows.x.Len/4 {
		all := t.rowsOf(set, rows.x, rows.space)
		rows.rowMajor, rows.rowStride = all.Data, all.Stride
	}
	if rows.rowMajor != nil {
		set.Transpose(x, rows.rowMajor, rows.rowStride, picked)
		return x, weights
	}
	for j := range x.Count {
		from, to := rows.x.Line(j), x.Line(j)[:len(picked)]
		for i, row := range picked {
			to[i] = from[row]
		}
	}
	return x, weights
}

// rowsOf returns a line for each row of x, padded to whole vectors.
func (t *thinner) rowsOf(set *kernel.Set, x kernel.Lines, in *space) kernel.Lines {
	t.columnIndices = lists.Resize(t.columnIndices, x.Count+kernel.Vector)
	columns := padded(t.columnIndices[:0], x.Count, kernel.Vector)
	rows := in.lines(x.Len, kernel.Lines{Stride: len(columns) | kernel.Vector, Len: len(columns)})
	set.Transpose(rows, x.Data, x.Stride, columns)
	return rows
}
