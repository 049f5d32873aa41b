package pass

import (
	"math"
	"sync"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
)

// A worker is the scratch memory of one thread, and the tile that it is working on.
type worker struct {
	reader
	imputer
	thinner
	sifter
	tailWeigher

	tile    tile
	ahead   lookAhead          // of rows that are not held as tiles
	scores  kernel.Lines       // for each component and noise; they become responsibilities
	top     []float64          // each row's best score
	best    [MaxTileRows]int32 // which score that is, if assignment is hard
	rest    []float64          // if it is soft, each row's Σ exp(score - top) - 1
	dense   []int              // components whose scatter takes every row of the tile
	columns []Column
	visited Tile
	shown   family.Tile

	scoreSpace, rowSpace, whitenedSpace, termSpace, sumSpace, oneRowSpace, tallySpace, likeliestSpace, shownSpace space
}

var workers = sync.Pool{New: func() any { return new(worker) }}

func borrowWorker() *worker { return workers.Get().(*worker) }

func (w *worker) release() {
	w.chunk, w.tile, w.ahead, w.visited, w.shown = chunk{}, tile{}, nil, Tile{}, family.Tile{}
	w.conditionals.forget()
	workers.Put(w)
}

// A crew is a worker for each thread of a pass.
type crew []*worker

func borrowCrew(threads, blocks int) crew {
	c := make(crew, parallel.Workers(threads, blocks))
	for i := range c {
		c[i] = borrowWorker()
	}
	return c
}

func (c crew) release() {
	for _, w := range c {
		w.release()
	}
}

// scoreTile fetches tile i, of a block that ends before tile limit, and scores it.
func (w *worker) scoreTile(p *plan, i, limit int) error {
	if err := w.fetchTile(p, i, limit); err != nil {
		return err
	}
	return w.scoreFetched(p)
}

func (w *worker) fetchTile(p *plan, i, limit int) (err error) {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	if p.rowWise != nil {
		return w.fetchRows(p, i, limit)
	}
	if t := p.data; t.InMemory() {
		w.tile = t.held(i)
	} else {
		if w.tile, err = w.fetchChecked(p.set, t, i, limit, nil); err != nil {
			return err
		}
		w.ahead = t.lookAhead(i+1, limit)
	}
	return nil
}

func (w *worker) scoreFetched(p *plan) error {
	if w.score(p); p.Family != nil {
		if err := w.scoreFamily(p); err != nil {
			return err
		}
	}
	if p.data.topLabel >= 0 {
		w.confine(p)
	}
	return p.ctx.Err()
}

// score fills in the scores of the worker's tile.
func (w *worker) score(p *plan) {
	x := &w.tile.x
	lines := p.scores()
	if p.rowWise != nil {
		lines += p.rowWise.Notes()
	}
	w.scores = w.scoreSpace.lines(lines, *x)
	w.scores.Count = p.scores()
	if p.HasNoise {
		lists.Fill(w.scores.Line(len(p.Components)), p.Noise)
	}
	if p.Outlines {
		w.scoreOutlines(p)
		return
	}
	if w.tile.anyComplete() {
		w.scoreComplete(p, x)
	}
	if p.keepsTails {
		w.keepTails(p)
	}
	if w.tile.gaps != nil {
		w.scoreIncomplete(p)
	}
}

func (w *worker) scoreComplete(p *plan, x *kernel.Lines) {
	if !p.batched {
		for k := 0; k < len(p.Components) && !p.interrupted(); k++ {
			c := &p.Components[k]
			w.ahead.prefetch(p.set, k, len(p.Components))
			w.scoreComponent(p, w.scores.Line(k), x, c, c.Mean)
		}
		return
	}
	if p.whitening.Data != nil {
		z := w.whiten(p, *x)
		x = &z
	}
	count := len(p.Components)
	group := count
	if w.ahead != nil {
		group = 4
	}
	for k := 0; k < count; k += group {
		w.ahead.prefetch(p.set, k/group, ceilDiv(count, group))
		p.set.Sums(p.form, w.scores.Slice(k, min(k+group, count)), *x, p.terms.From(k))
	}
	if p.Tails != Gaussian {
		for k := range p.Components {
			c := &p.Components[k]
			w.applyTails(p, w.scores.Line(k), x, c, c.Mean)
		}
	}
}

// whiten applies the shared Whiten in bands of rows, which leave out most of its zeros.
func (w *worker) whiten(p *plan, x kernel.Lines) kernel.Lines {
	const band = 4
	z := w.whitenedSpace.lines(p.d, x)
	for from := 0; from < p.d; from += band {
		to := min(from+band, p.d)
		p.set.Sums(kernel.Linear, z.Slice(from, to), x.Slice(0, to), p.whitening.From(from))
	}
	return z
}

// scoreComponent sets line to the scores of c, with center for its mean.
func (w *worker) scoreComponent(p *plan, line []float64, x *kernel.Lines, c *Component, center []float64) {
	if c.diagonal() {
		size := kernel.TermsSize(p.d)
		terms := kernel.Terms{Data: w.termSpace.take(size), Stride: size}
		dst := kernel.Lines{Data: line, Stride: x.Stride, Count: 1, Len: x.Len}
		p.set.Sums(p.putDiagonal(terms, c, center), dst, *x, terms)
	} else {
		p.set.Triangular(line, x, center, c.Whiten, p.distanceOffset(c))
	}
	if p.Tails != Gaussian {
		w.applyTails(p, line, x, c, center)
	}
}

// applyTails turns what the distance kernels left in line into Student scores.
func (w *worker) applyTails(p *plan, line []float64, x *kernel.Lines, c *Component, center []float64) {
	if p.Tails == Student {
		if !p.keepsTails { // or else keepTails does it
			p.studentScores(line, c)
		}
		return
	}
	p.set.Log1p(line, 1, -(c.Dof+1)/2, c.Offset)
	if low, _, _ := p.set.Extent(line); !math.IsInf(low, -1) || math.IsInf(c.Offset, -1) {
		return
	}
	row := w.oneRowSpace.take(p.d)
	for i, score := range line {
		if math.IsInf(score, -1) { // the product over the columns overflowed
			for j := range row {
				row[j] = x.Data[j*x.Stride+i]
			}
			line[i] = c.independentScore(row, center)
		}
	}
}

func (w *worker) labels(p *plan) []int {
	return p.data.labels[p.data.first+w.tile.first:][:w.tile.rows]
}

// confine leaves each labelled row with the score of its own component only.
func (w *worker) confine(p *plan) {
	for i, label := range w.labels(p) {
		if label >= 0 {
			w.keepOnly(label, i, w.scores.Line(label)[i], math.Inf(-1))
		}
	}
}

// keepOnly sets row i to kept in line k of the scores, and to others in the rest.
func (w *worker) keepOnly(k, i int, kept, others float64) {
	for line := range w.scores.Count {
		w.scores.Data[line*w.scores.Stride+i] = others
	}
	w.scores.Line(k)[i] = kept
}
