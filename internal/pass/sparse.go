package pass

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
)

// With hundreds of components that lie apart, a sparse pass scores each row only under those that
// can matter. It begins from a hint, the row's best component in the last such pass. A hint only
// saves time: whatever it is, the same scores are kept, and are added in the same order.

const (
	// A hint is poor for a row whose squared distance is strayDeviations above the mean. A tile
	// with more than mostStrays of them is scored under all the components, for better ones.
	strayDeviations, mostStrays = 8, 8

	sparseBlockRows = 8 // for each component, so that adding up the blocks costs little beside them
)

// hints are a component for each row of a table in memory.
type hints struct {
	once   sync.Once
	owners []atomic.Int32
}

// A term is a score that matters to a row.
type term struct {
	k     int
	score float64
}

// A sifter is the scratch memory of a sparse pass.
type sifter struct {
	terms  []term // of all the tile's rows in turn
	ends   [MaxTileRows]int
	owners [MaxTileRows]int32
	radii  [MaxTileRows]float64 // the squared distance from the owner

	siftSpace, shiftSpace space
}

// sumSparsely adds the worker's tile to sums. It declines one with gaps, or with a row of no finite score.
func (w *worker) sumSparsely(s *summation, sums []float64) bool {
	f, d := &w.tile, s.d
	if f.gaps != nil {
		return false
	}
	x := w.rowsOf(s.set, f.x, &w.siftSpace)
	var remembered []atomic.Int32
	if h := s.data.hints; h != nil {
		h.once.Do(func() { h.owners = make([]atomic.Int32, s.data.n) })
		remembered = h.owners[f.first:][:f.rows]
	}
	place := func(owner func(i int) int32) (strays int) {
		far := math.Pow(radiusAt(d, strayDeviations), 2)
		for i := range f.rows {
			w.owners[i] = owner(i)
			c := &s.Components[w.owners[i]]
			if w.radii[i] = linalg.Distance(c.Whiten, x.Line(i)[:d], c.Mean); !(w.radii[i] < far) {
				strays++
			}
		}
		return strays
	}
	if remembered == nil || place(func(i int) int32 { return min(remembered[i].Load(), int32(len(s.Components)-1)) }) > mostStrays {
		w.score(s.plan)
		w.pickBest(s.plan, f.weights)
		place(func(i int) int32 { return w.best[i] })
	}

	w.terms = w.terms[:0]
	for i := range f.rows {
		if !w.sift(s, i, x.Line(i)[:d]) {
			return false
		}
	}
	first := 0
	for i := range f.rows {
		best := w.addRow(s, sums, x.Line(i)[:d], f.weights[i], w.terms[first:w.ends[i]])
		if first = w.ends[i]; remembered != nil {
			remembered[i].Store(int32(best))
		}
	}
	return true
}

// sift appends the terms of row i in order of component, and reports whether the best is finite.
func (w *worker) sift(s *summation, i int, x []float64) bool {
	o, first := int(w.owners[i]), len(w.terms)
	best := s.Components[o].Offset - w.radii[i]/2
	w.terms = append(w.terms, term{o, best})
	try := func(k int) {
		if score := s.Components[k].score(Gaussian, x); !(score < best-negligibleScore) {
			w.terms, best = append(w.terms, term{k, score}), max(best, score)
		}
	}
	radius, shift := float32(math.Sqrt(w.radii[i])), floats.SubTo(w.shiftSpace.take(len(x)), x, s.Components[o].Mean)
	for _, n := range s.vicinity.near[o] {
		if n.radius > radius {
			break
		}
		least := max(0, n.distance+floats.Dot(n.gradient, shift))
		if !(s.Components[n.k].Offset-least*least/2 < best-boundedScore) {
			try(n.k)
		}
	}
	if !(radius <= s.vicinity.usual) {
		for k, reached := range s.vicinity.around(o) {
			if reached > s.vicinity.usual && !(reached > radius) {
				try(k)
			}
		}
	}
	if own := w.terms[first:]; len(own) > 1 {
		own = slices.DeleteFunc(own, func(t term) bool { return t.score < best-negligibleScore })
		slices.SortFunc(own, func(a, b term) int { return a.k - b.k })
		w.terms = w.terms[:first+len(own)]
	}
	w.ends[i] = len(w.terms)
	return math.Abs(best) <= math.MaxFloat64
}

// addRow normalises a row's terms, adds it to the sums, and returns its best component.
func (w *worker) addRow(s *summation, sums, x []float64, weight float64, terms []term) int {
	best, rest := terms[0], 0.0
	for _, t := range terms {
		if t.score > best.score {
			best = t
		}
	}
	for i, t := range terms {
		if terms[i].score = 1; t.k != best.k {
			terms[i].score = math.Exp(t.score - best.score)
			rest += terms[i].score
		}
	}
	logSum := math.Log1p(rest)
	sums[logNormalizerAt] += weight * (best.score + logSum)
	sums[logMaxAt] -= weight * logSum
	for _, t := range terms {
		share, center := weight*t.score/(1+rest), s.center(t.k)
		if sums[countsAt+t.k] += share; center == nil {
			continue
		}
		first, second := s.moments(sums, t.k)
		shift := floats.SubTo(w.shiftSpace.take(len(x)), x, center)
		for a, y := range shift {
			first[a] += share * y
			floats.AddScaled(second[a*len(x):][:a+1], share*y, shift[:a+1])
		}
	}
	return best.k
}
