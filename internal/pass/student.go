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
	// For each component, -δ/2 and the score that follows from it, before anything is added.
	distances, ownScores kernel.Lines

	// holeWeights has, for each component and pattern of gaps, the weight of the conditional
	// covariance. That is Σ r, since the missing values vary by C/u.
	holeWeights []float64
	leastWeight []float64 // the lowest e^-ℓ in the tile, for each component

	distanceSpace, ownScoreSpace, holeWeightSpace, leastWeightSpace space
}

// keepTails turns the distances of the tile's rows into scores, and keeps a copy of both.
func (w *worker) keepTails(p *plan) {
	w.distances, w.ownScores = w.distanceSpace.lines(len(p.Components), w.scores), w.ownScoreSpace.lines(len(p.Components), w.scores)
	for k := 0; k < len(p.Components) && w.tile.anyComplete(); k++ {
		line := w.scores.Line(k)
		copy(w.distances.Line(k), line)
		p.studentScores(line, &p.Components[k])
		copy(w.ownScores.Line(k), line)
	}
}

// keepIncompleteTails does that for the incomplete rows as they are filled in, which have the
// distances of their marginals.
func (w *worker) keepIncompleteTails(p *plan, k int, filled []float64) {
	keep := func(line []float64) {
		for i, place := range w.tile.gaps.rows {
			line[place] = filled[i]
		}
	}
	keep(w.distances.Line(k))
	p.studentScores(filled, &p.Components[k])
	keep(w.ownScores.Line(k))
}

// studentScores replaces each -δ/2 by Offset - (ν+d)/2 ℓ.
func (p *plan) studentScores(line []float64, c *Component) {
	p.set.Log1p(line, -2/c.rate(), -(c.Dof+float64(p.d))/2, c.Offset)
}

// weighTails multiplies each responsibility by e^-ℓ, and sums what the degrees of freedom need.
// What is the same for all of a component's rows is left to finishTails.
func (w *worker) weighTails(s *summation, sums, counts []float64) {
	if g := w.tile.gaps; g != nil {
		w.holeWeights = w.holeWeightSpace.take(len(s.Components) * len(g.patterns))
	}
	w.leastWeight = w.leastWeightSpace.take(len(s.Components))
	for k := range s.Components {
		if counts[k] == 0 || s.center(k) == nil {
			continue
		}
		c, r, further := &s.Components[k], w.scores.Line(k), s.further(sums, k)
		var scored float64 // Σ r (score - Offset), with what Discount will not see of it
		if further[RowsAt] += counts[k]; w.tile.gaps != nil {
			scored = w.weighIncomplete(s, k, further)
		}
		dot, weight, farthest := s.set.Discount(r, w.distances.Line(k), w.ownScores.Line(k), -2/c.rate())
		scored += dot - counts[k]*c.Offset
		further[LogUAt] += scored * 2 / (c.Dof + float64(s.d))
		counts[k], w.leastWeight[k] = weight, 1/(1+farthest)
	}
}

// weighIncomplete corrects the rows with gaps for their fewer columns. It returns what that takes
// from Σ r score.
func (w *worker) weighIncomplete(s *summation, k int, further []float64) (taken float64) {
	g, c, r, scores := w.tile.gaps, &s.Components[k], w.scores.Line(k), w.ownScores.Line(k)
	whole := c.Dof + float64(s.d)
	digamma := special.Digamma(whole / 2)
	for index, pat := range g.patterns {
		lacking, count := float64(len(pat.columns)), 0.0
		for _, i := range g.rows[pat.first:][:pat.rows] {
			if r[i] > 0 {
				count, taken = count+r[i], taken+r[i]*lacking/whole*scores[i]
				r[i] *= 1 - lacking/whole
			}
		}
		w.holeWeights[k*len(g.patterns)+index] = count * c.rate() / whole
		if count > 0 {
			further[LogUAt] += count * (special.Digamma((whole-lacking)/2) - digamma)
		}
	}
	return taken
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
