package pass

import (
	"errors"
	"math"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/lists"
)

// ErrNaNScore reports that a family has given some row a score that is no number.
var ErrNaNScore = errors.New("the family gave a row a score of NaN or +Inf; check that its parameters are valid and that it skips missing values")

// scoreOutlines gives every row each component's Offset, and nothing for its distance.
func (w *worker) scoreOutlines(p *plan) {
	for k := range p.Components {
		lists.Fill(w.scores.Line(k), p.Components[k].Offset)
	}
	if w.tile.gaps != nil && p.rowWise == nil { // for the moments
		p.marginalOnce.Do(p.prepareMarginals)
		w.copyIncomplete()
	}
}

// scoreFamily lets the scorer's family add to the scores.
func (w *worker) scoreFamily(p *plan) error {
	w.showTile(p)
	p.Family.Score(&w.shown)
	for k := range p.Components {
		if _, _, sum := p.set.Extent(w.scores.Line(k)); !(sum <= math.MaxFloat64) {
			return ErrNaNScore
		}
	}
	return nil
}

// showTile puts the worker's tile in the form that a family sees: with its side columns, and
// with NaN for what is missing.
func (w *worker) showTile(p *plan) {
	if p.rowWise != nil {
		w.showRows(p)
		return
	}
	all := w.tile.x
	all.Count = p.data.width()
	complete := w.tile.gaps == nil
	if g := w.tile.gaps; g != nil {
		values := all.Data
		all = w.shownSpace.lines(all.Count, all)
		copy(all.Data, values[:(all.Count-1)*all.Stride+all.Len])
		for _, pat := range g.patterns {
			for _, j := range pat.columns {
				for _, i := range g.rows[pat.first:][:pat.rows] {
					all.Line(int(j))[i] = math.NaN()
				}
			}
		}
	}
	for j := p.d; j < all.Count && complete; j++ {
		_, _, sum := p.set.Extent(all.Line(j))
		complete = !math.IsNaN(sum)
	}
	w.shown = family.Tile{
		Len: all.Len, Columns: all.Count, Components: len(p.Components), Complete: complete,
		X: all.Data, Lines: w.scores.Data, Stride: all.Stride,
	}
}

// sumFamily adds the tile, whose scores have become weights, to the family's statistics.
func (w *worker) sumFamily(s *summation, sums, counts []float64) {
	if s.Family == nil {
		w.showTile(s.plan)
	}
	for k := range s.Components {
		if counts[k] > 0 && s.center(k) != nil {
			s.statistics.Add(s.further(sums, k)[s.tailSums:], k, &w.shown)
		}
	}
}

// AddScores adds the scores of a tile's rows to its lines. It is how a family that is built on
// Gaussians uses their kernels.
func (s *Scorer) AddScores(t *family.Tile) {
	w, p := borrowLoose(s, t.Len, t.Columns)
	defer w.release()
	defer p.release()
	w.tile.x = w.lineSpace.lines(t.Columns, kernel.Lines{Stride: t.Stride, Len: t.Len})
	copy(w.tile.x.Data, t.X[:(t.Columns-1)*t.Stride+t.Len])
	if !t.Complete {
		w.tile.gaps = takeGaps(p.set, w.tile.x)
	}
	w.score(p)
	for k := range s.Components {
		line := t.Line(k)
		for i, score := range w.scores.Line(k) {
			line[i] += score
		}
	}
}
