package sample

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
)

// Nearest follows each row's squared distance from the nearest of a growing set of centres.
type Nearest struct {
	rows *Columns

	// The kernels find maxima, so distances are held negated: those so far, those from each
	// candidate, and a line to spare.
	lines  kernel.Lines
	terms  kernel.Terms
	winner []int32
}

// NewNearest returns a Nearest with no centre yet, for up to that many candidates at a time.
func NewNearest(rows *Columns, candidates int) *Nearest {
	n := &Nearest{rows: rows, lines: rows.newLines(2 + candidates), terms: rows.newTerms(candidates), winner: make([]int32, rows.lines.Len)}
	floats.AddConst(math.Inf(-1), n.lines.Line(0))
	return n
}

// Distance returns the squared distance of row i from its nearest centre, or +Inf if there is none.
func (n *Nearest) Distance(i int) float64 { return -n.lines.Data[i] }

// AddBest adds, and returns, the first of the candidates that leaves the least weighted sum
// of squared distances.
func (n *Nearest) AddBest(candidates ...[]float64) []float64 {
	for c, candidate := range candidates {
		n.terms.Put(c, 0, -1, candidate, nil, 1)
	}
	n.rows.set.Sums(kernel.Squares, n.lines.Slice(1, 1+len(candidates)), n.rows.lines, n.terms)
	best, highest := 0, math.Inf(-1)
	for c := range candidates {
		if sum := floats.Dot(n.rows.Weights, n.with(c)[:len(n.rows.Weights)]); sum > highest {
			best, highest = c, sum
		}
	}
	copy(n.lines.Line(0), n.with(best))
	return candidates[best]
}

// with returns the negated distances if candidate c were added, until the next call.
func (n *Nearest) with(c int) []float64 {
	pair, top := n.lines, n.lines.Line(n.lines.Count-1)
	pair.Stride, pair.Count = (1+c)*pair.Stride, 2
	n.rows.set.PickBest(pair, top, n.winner)
	return top
}
