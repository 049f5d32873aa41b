package pass

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

// A Student-t is a Gaussian whose precision is multiplied, row by row, by u ~ Gamma(ν/2, ν/2).
// A row at the squared distance δ in its o observed columns has
//
//	u ~ Gamma((ν+o)/2, (ν+δ)/2),  E[u] = (ν+o)/ν · e^-ℓ,  E[log u] = ψ((ν+o)/2) - log(ν/2) - ℓ
//
// where ℓ = log(1 + δ/ν). Its moments are the Gaussian's with the weight r E[u] in place of r
// (McLachlan and Peel 2000, section 7.5), so their Count is Σ r E[u].

// The first Sums of a Student component.
const (
	RowsAt   = iota // Σ r
	LogUAt          // Σ r E[log u]
	TailSums        // how many there are
)

// A tailWeigher is the scratch memory for summing Student components.
type tailWeigher struct {
	falls kernel.Lines // -ℓ for each component, and then a line of zeros

	// holeWeights has, for each component and pattern of gaps, the weight of the conditional
	// covariance. That is Σ r, since the missing values vary by C/u.
	holeWeights []float64
	leastWeight []float64 // the lowest e^-ℓ in the tile, for each component

	fallSpace, holeWeightSpace, leastWeightSpace, tailWorkSpace space
}

// keepFalls recovers -ℓ from the scores, before anything else is added to them.
func (w *worker) keepFalls(p *plan) {
	w.falls = w.fallSpace.lines(len(p.Components)+1, w.scores)
	clear(w.falls.Line(len(p.Components)))
	terms := kernel.Terms{Data: w.tailWorkSpace.take(kernel.TermsSize(1)), Stride: kernel.TermsSize(1)}
	for k := range p.Components {
		c := &p.Components[k]
		if math.IsInf(c.Offset, -1) {
			clear(w.falls.Line(k))
			continue
		}
		terms.Put(0, 0, 2/(c.Dof+float64(p.d)), []float64{c.Offset}, []float64{1}, 1)
		p.set.Sums(kernel.Linear, w.falls.Slice(k, k+1), w.scores.Slice(k, k+1), terms)
	}
}

// keepIncompleteFalls takes the scores of the incomplete rows as they are filled in, which have
// the distances of their marginals.
func (w *worker) keepIncompleteFalls(p *plan, k int, filled []float64) {
	c, line := &p.Components[k], w.falls.Line(k)
	if math.IsInf(c.Offset, -1) {
		return
	}
	for i, place := range w.tile.gaps.rows {
		line[place] = (filled[i] - c.Offset) * 2 / (c.Dof + float64(p.d))
	}
}

// weighTails multiplies each responsibility by e^-ℓ, and sums what the degrees of freedom need.
// What is the same for all of a component's rows is left to finishTails.
func (w *worker) weighTails(s *summation, sums, counts []float64) {
	for k := range s.Components {
		if s.center(k) == nil {
			continue
		}
		r, falls := w.scores.Line(k), w.falls.Line(k)
		total := floats.Dot(r, falls)
		if math.IsNaN(total) { // some distance overflowed, and that row has no weight here
			for i, fall := range falls {
				falls[i] = max(fall, kernel.Cutoff)
			}
			total = floats.Dot(r, falls)
		}
		further := s.further(sums, k)
		further[RowsAt] += counts[k]
		further[LogUAt] += total
	}
	if w.tile.gaps != nil {
		w.weighIncomplete(s, sums)
	}
	work := w.tailWorkSpace.lines(3, w.scores)
	s.set.Exponentiate(w.falls, w.tile.weights, work.Line(0), work.Line(1), work.Line(2))
	w.leastWeight = w.leastWeightSpace.take(len(s.Components))
	for k := range s.Components {
		w.leastWeight[k], _, _ = s.set.Extent(w.falls.Line(k))
		s.set.Scale(counts[k:k+1], w.scores.Slice(k, k+1), w.falls.Line(k))
	}
}

// weighIncomplete corrects the rows with gaps for their fewer columns.
func (w *worker) weighIncomplete(s *summation, sums []float64) {
	g := w.tile.gaps
	w.holeWeights = w.holeWeightSpace.take(len(s.Components) * len(g.patterns))
	for k := range s.Components {
		c, r := &s.Components[k], w.scores.Line(k)
		whole := c.Dof + float64(s.d)
		digamma := special.Digamma(whole / 2)
		for index, pat := range g.patterns {
			observed, count := whole-float64(len(pat.columns)), 0.0
			for _, i := range g.rows[pat.first:][:pat.rows] {
				count += r[i]
				r[i] *= observed / whole
			}
			w.holeWeights[k*len(g.patterns)+index] = count * c.rate() / whole
			if count > 0 && s.center(k) != nil {
				s.further(sums, k)[LogUAt] += count * (special.Digamma(observed/2) - digamma)
			}
		}
	}
}

// finishTails gives the moments of component k the factors that weighTails left out.
func (s *summation) finishTails(m *rows.Moments, k int) {
	if s.Tails != Student { // a start, where every u is 1
		m.Sums[RowsAt], m.Sums[LogUAt] = m.Count, m.Count*(special.Digamma(StartDof/2)-math.Log(StartDof/2))
		return
	}
	c := &s.Components[k]
	whole := c.Dof + float64(s.d)
	m.Sums[LogUAt] += m.Sums[RowsAt] * (special.Digamma(whole/2) - math.Log(c.rate()/2))
	m.Count *= whole / c.rate()
	floats.Scale(whole/c.rate(), m.Scatter)
}

// StartDof is the degrees of freedom that the sums of a start imply: tails heavy enough to
// discount outliers from the first iteration, and not so heavy as to swallow a second cluster.
const StartDof = 12.0
