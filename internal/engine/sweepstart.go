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
}

// An opening holds the groupings of the rows that all families start from, for one number
// of components.
type opening struct {
	groupings [][]rows.Moments
	err       error
}

// openings returns the opening for each number of components that needs one.
func (w *Sweep) openings(ctx context.Context, cells []*cell) (map[int]*opening, error) {
	// Full scatters serve every family.
	s := *cells[max(0, slices.IndexFunc(cells, func(c *cell) bool { return !c.Diagonal }))].stage
	problem := *s.Problem
	problem.Start, problem.CommonScale = fit.Start{}, false
	s.Problem = &problem
	st, err := s.newStarter(s.Components)
	if err != nil {
		return nil, err
	}
	st.plantTrees(w.TreeRows, w.TreeRows, s.Seed)
	openings, counts := map[int]*opening{}, []int{}
	for _, c := range cells {
		if openings[c.Components] == nil && c.Start.Model == nil {
			openings[c.Components], counts = &opening{}, append(counts, c.Components)
		}
	}
	return openings, parallel.For(ctx, w.Threads, len(counts), func(_, i int) error {
		o := openings[counts[i]]
		if o.groupings, o.err = w.groupings(&s, st, counts[i]); errors.Is(o.err, ErrTooFewRows) {
			o.err = updateError{o.err}
			return nil
		}
		return o.err
	})
}

// groupings returns the different ways in which k-means and the trees make k groups.
func (w *Sweep) groupings(s *stage, st *starter, k int) (groupings [][]rows.Moments, _ error) {
	if k == 1 {
		return [][]rows.Moments{rescale([]rows.Moments{s.Profile.Total}, s.data.Weight())}, nil
	}
	for _, kind := range []startKind{byKMeans, byWard, byGaussianTree} {
		if kind != byKMeans && !st.hasTree(kind, k) {
			continue
		}
		summary, err := st.ofKind(kind, s, k, rand.New(rand.NewPCG(s.Seed, uint64(k))))
		if err != nil {
			return nil, err
		}
		same := func(other []rows.Moments) bool {
			return floats.Equal(sortedCounts(summary.Moments), sortedCounts(other))
		}
		if !slices.ContainsFunc(groupings, same) {
			groupings = append(groupings, summary.Moments)
		}
	}
	return groupings, nil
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
		return w.race(c, 1, []start{{summary, c.blank}})
	}
	if o.err != nil {
		return o.err
	}
	for _, groups := range o.groupings {
		summary := &pass.Summary{Moments: groups}
		if c.blank.Scorer.HasNoise {
			summary.Noise = FirstNoise * c.stage.data.Weight()
		}
		c.opening = append(c.opening, start{c.inForm(summary), c.blank})
	}
	if w.Polish && c.Components <= fewComponents {
		return w.race(c, len(c.opening), c.opening)
	}
	return w.race(c, 1, c.opening)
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

// An offer holds the moves of a neighbour's run that a cell has yet to try, the most promising first.
type offer struct {
	counts []float64 // of that run, sorted
	turn   int       // how often more have been proposed
	starts []start
}

// sweepCuts are some of those of a single fit, the likeliest to gain first.
var sweepCuts = []cut{acrossLongestAxis, acrossBestColumn, acrossFlattestAxis, betweenCoreAndHalo}

// take returns the next n starts, of proposals that come in so many turns. It begins again if the
// neighbour has since found something else.
func (o *offer) take(n int, neighbour *cell, turns int, propose func(h *neighbourhood, turn int) ([]proposal, error)) ([]start, error) {
	if neighbour == nil || neighbour.best == nil {
		return nil, nil
	}
	r := neighbour.best
	if counts := sortedCounts(r.Summary.Moments); o.counts == nil || !sameCounts(counts, o.counts) {
		*o = offer{counts: counts}
	}
	for ; len(o.starts) < n && o.turn < turns; o.turn++ {
		h, err := r.neighbourhood()
		if err != nil {
			return nil, err
		}
		proposals, err := propose(h, o.turn)
		if err != nil {
			return nil, err
		}
		for _, p := range proposals {
			o.starts = append(o.starts, start{p.apply(r.Summary), r.Model})
		}
	}
	taken := o.starts[:min(n, len(o.starts))]
	o.starts = o.starts[len(taken):]
	return taken, nil
}

func (w *Sweep) learnFromFewer(c *cell) error {
	return w.learn(c, func() ([]start, error) {
		return c.splits.take(w.Splits, c.fewer, len(sweepCuts), func(h *neighbourhood, turn int) ([]proposal, error) {
			return h.splits(splittingPlainly, fit.Split, h.singles(), sweepCuts[turn])
		})
	})
}

func (w *Sweep) learnFromMore(c *cell) error {
	return w.learn(c, func() ([]start, error) {
		return c.merges.take(w.Merges, c.more, 1, func(h *neighbourhood, _ int) ([]proposal, error) { return h.merges() })
	})
}

// learn runs a cell from what other families have found, and from moves in its own.
func (w *Sweep) learn(c *cell, moves func() ([]start, error)) error {
	if c.Components == 1 {
		return nil
	}
	hopeful := c.contends(hopefulLag)
	if w.Polish && hopeful {
		if err := w.reopen(c); err != nil {
			return err
		}
	}
	borrowed, err := w.borrow(c)
	if err != nil {
		return err
	}
	moved, err := moves()
	if err != nil {
		return err
	}
	if c.Components > fewComponents && !hopeful {
		return w.race(c, 1, append(borrowed, moved...))
	}
	return w.race(c, w.Finalists, append(borrowed, moved...))
}

// sameCounts reports whether two runs have met, by the sorted counts of their components.
func sameCounts(a, b []float64) bool { return floats.Distance(a, b, 1) < sameSizes*floats.Sum(a) }

// isNew reports whether the sizes of r's components set it apart from all that the cell has seen.
func (c *cell) isNew(r *run) bool {
	counts := sortedCounts(r.Summary.Moments)
	return !slices.ContainsFunc(c.seen, func(other []float64) bool { return sameCounts(counts, other) })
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
		if r := other.posted; len(lenders) < w.Borrowings && r != nil && r != c.simpler && len(r.Model.Collapsed) == 0 && c.isNew(r) {
			lenders, c.seen = append(lenders, other), append(c.seen, sortedCounts(r.Summary.Moments))
		}
	}
	starts := make([]start, len(lenders))
	for i, other := range lenders {
		r := other.posted
		if starts[i] = (start{c.inForm(r.Summary), r.Model}); other.Diagonal && !c.Diagonal {
			summary, err := c.stage.summarize(&r.Model.Scorer)
			if err != nil {
				return nil, err
			}
			starts[i] = start{summary, c.blank}
		}
	}
	return starts, nil
}
