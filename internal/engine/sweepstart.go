package engine

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// A start is a summary to iterate from, with a model that warms its first M-step.
type start struct {
	summary  *pass.Summary
	previous *Model
	patient  bool // it is followed to its end before it is judged
}

// An opening holds the k-means and hierarchical starts of a single fit, made once for all the cells
// with as many components.
type opening struct {
	summaries []*pass.Summary
	err       error
}

// openings returns the opening for each number of components that needs one.
func (w *Sweep) openings(ctx context.Context, cells []*cell) (map[int]*opening, error) {
	// Full scatters serve every family.
	lead := cells[max(0, slices.IndexFunc(cells, func(c *cell) bool { return !c.Diagonal }))]
	s, p := *lead.stage, lead.Problem
	s.Problem, p.Start, p.CommonScale = &p, fit.Start{}, false
	st, err := s.newStarter(p.Components)
	if err != nil {
		return nil, err
	}
	st.plantTrees(&p, w.TreeRows, w.TreeRows)
	openings, counts := map[int]*opening{}, []int{}
	for _, c := range cells {
		if openings[c.Components] == nil && c.Start.Model == nil {
			openings[c.Components], counts = &opening{}, append(counts, c.Components)
		}
	}
	return openings, parallel.For(ctx, w.Threads, len(counts), func(_, i int) error {
		k, o := counts[i], openings[counts[i]]
		for _, kind := range exactTurns.first {
			if kind != byKMeans && (k == 1 || !st.hasTree(kind, k)) {
				continue
			}
			summary, err := st.ofKind(kind, &s, k, rand.New(rand.NewPCG(p.Seed, uint64(k))))
			if errors.Is(err, ErrTooFewRows) {
				o.err = updateError{err}
				break
			}
			if err != nil {
				return err
			}
			o.summaries = append(o.summaries, summary)
		}
		return nil
	})
}

// open runs a cell from its own model if it has one, and otherwise from the opening.
func (w *Sweep) open(c *cell, o *opening) (err error) {
	if c.blank, err = update(c.Rule, &pass.Summary{Moments: []rows.Moments{c.Profile.Total}}, nil); err != nil {
		return updateError{err}
	}
	if c.Start.Model != nil {
		summary, err := c.stage.underStartModel()
		if err != nil {
			return err
		}
		return w.challenge(c, start{summary: summary, previous: c.blank})
	}
	if o.err != nil {
		return o.err
	}
	var starts []start
	for _, shared := range o.summaries {
		summary := &pass.Summary{Moments: shared.Moments}
		if c.blank.Scorer.HasNoise {
			summary.Noise = FirstNoise * c.stage.data.Weight()
		}
		starts = append(starts, start{summary: c.inForm(summary), previous: c.blank})
	}
	if len(starts) > 1 {
		c.hierarchical = &starts[len(starts)-1]
	}
	return w.challenge(c, starts...)
}

// inForm returns the summary with only diagonal scatters, if the cell needs no more.
func (c *cell) inForm(summary *pass.Summary) *pass.Summary {
	d := len(c.Profile.Columns)
	if !c.Diagonal || len(summary.Moments[0].Scatter) == d {
		return summary
	}
	diagonal := &pass.Summary{Moments: slices.Clone(summary.Moments), Noise: summary.Noise}
	for k, m := range summary.Moments {
		diagonal.Moments[k].Scatter = linalg.Diagonal(m.Scatter, d)
	}
	return diagonal
}

// A proposerAt returns ranked proposals in a neighbourhood.
type proposerAt func(*neighbourhood) ([]proposal, error)

// learnFromFewer cuts each component in as many ways as it takes to have enough splits.
func (w *Sweep) learnFromFewer(c *cell) error {
	return w.learn(c, c.fewer, w.Splits, func(h *neighbourhood) ([]proposal, error) {
		cuts := []cut{acrossLongestAxis, acrossBestColumn, acrossFlattestAxis, betweenCoreAndHalo}
		ways := min(len(cuts), (w.Splits-1)/h.components()+1)
		return h.splits(splittingPlainly, fit.Split, h.singles(), cuts[:ways]...)
	})
}

func (w *Sweep) learnFromMore(c *cell) error {
	return w.learn(c, c.more, w.Merges, (*neighbourhood).merges)
}

// moves returns up to n starts from a neighbour's best run, unless the cell has already had those of one
// like it.
func (c *cell) moves(neighbour *cell, n int, propose proposerAt) (starts []start, _ error) {
	if neighbour == nil || neighbour.best == nil || !c.meets(neighbour.best) {
		return nil, nil
	}
	r := neighbour.best
	h, err := r.neighbourhood()
	if err != nil {
		return nil, err
	}
	proposals, err := propose(h)
	for _, p := range proposals[:min(len(proposals), n)] {
		starts = append(starts, start{summary: p.apply(r.Summary), previous: r.Model})
	}
	return starts, err
}

// learn runs a cell from what other families have found, and from n moves of a neighbour in its own.
func (w *Sweep) learn(c, neighbour *cell, n int, propose proposerAt) error {
	if c.Components == 1 {
		return nil
	}
	if s := c.hierarchical; s != nil && c.contends(hopefulLag) { // such a start often lingers on a plateau, where a race gives it up
		c.hierarchical, s.patient = nil, true
		if err := w.challenge(c, *s); err != nil {
			return err
		}
	}
	borrowed, err := w.borrow(c)
	if err != nil {
		return err
	}
	moved, err := c.moves(neighbour, n, propose)
	if err != nil {
		return err
	}
	return w.challenge(c, append(borrowed, moved...)...)
}

// meets reports whether the sizes of r's components set it apart from all that the cell has seen,
// and if so counts it as seen.
func (c *cell) meets(r *run) bool {
	counts := sortedCounts(r.Summary.Moments)
	near := sameSizes * floats.Sum(counts)
	if slices.ContainsFunc(c.seen, func(other []float64) bool {
		return len(other) == len(counts) && floats.Distance(counts, other, 1) < near
	}) {
		return false
	}
	c.seen = append(c.seen, counts)
	return true
}

// borrow returns starts from other families: from the best of those that score higher with
// fewer parameters, and then from the most alike that have found something new.
func (w *Sweep) borrow(c *cell) ([]start, error) {
	var lenders []*cell
	bar := c.best.merit() + c.stage.margin()
	for _, other := range c.kin {
		if r := other.posted; r != nil && other.Price < c.Price && other.standing(r) > bar && r != c.simpler {
			lenders, bar = []*cell{other}, r.merit()
		}
	}
	if lenders != nil {
		c.simpler = lenders[0].posted
	}
	for _, other := range c.kin {
		if r := other.posted; len(lenders) < w.Borrowings && r != nil && r != c.simpler && len(r.Model.Collapsed) == 0 && c.meets(r) {
			lenders = append(lenders, other)
		}
	}
	starts := make([]start, len(lenders))
	for i, other := range lenders {
		r := other.posted
		if starts[i] = (start{summary: c.inForm(r.Summary), previous: r.Model}); other.Diagonal && !c.Diagonal {
			summary, err := c.stage.summarize(&r.Model.Scorer)
			if err != nil {
				return nil, err
			}
			starts[i] = start{summary: summary, previous: c.blank}
		}
	}
	return starts, nil
}
