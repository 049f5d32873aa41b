package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/rows"
)

// standing ranks a cell's runs. Since a collapsed one cannot be chosen, it has to lead a sound
// one by the price of a component. One that could be chosen gets no credit for luck.
func (c *cell) standing(r *run) float64 {
	switch {
	case len(r.Model.Collapsed) > 0:
		return r.merit() - c.Price/float64(c.Components)
	case r.merit()-c.Price > c.bar:
		return r.merit() - c.luck(r)
	}
	return r.merit()
}

// luck returns what a run gains from components of a handful of rows being thinner than the
// typical one. Some such rows always lie near a point or a line by chance, and a long search
// would find them, and so choose a component too many.
func (c *cell) luck(r *run) (nats float64) {
	d, moments := len(c.Profile.Columns), r.Summary.Moments
	small := func(m rows.Moments) bool { return m.Count < profile.Handful(d)*c.Profile.RowWeight }
	if !slices.ContainsFunc(moments, small) {
		return 0
	}
	heights := make([]float64, len(moments)) // -log |Σ|/2
	for k, component := range r.Model.Scorer.Components {
		for _, w := range linalg.Diagonal(component.Whiten, d) {
			heights[k] += math.Log(w)
		}
	}
	counts := Counts(moments)
	typical := floats.Dot(heights, counts) / floats.Sum(counts)
	for k, m := range moments {
		if small(m) {
			nats += m.Count * max(0, heights[k]-typical)
		}
	}
	return nats
}

// race gives each start one iteration, the best of each heat a few more, and the best of those
// as many as it can hope to beat the cell's best run with. It fails only if the cell is left
// with no run at all.
func (w *Sweep) race(c *cell, heats ...[]start) error {
	judge, margin := judge{}, c.stage.margin()
	var finalist *run
	for _, heat := range heats {
		var leader *run
		for _, s := range heat {
			leader = c.better(leader, judge.admit(c.stage.trial(s.summary, s.previous, goal{})))
		}
		finalist = c.better(finalist, judge.climb(leader, goal{tolerance: margin, steps: w.Heat}))
	}
	g := goal{tolerance: max(raceMargins, w.Tolerance) * margin, steps: w.Steps}
	if c.best != nil {
		g.hasRival, g.rival = true, c.standing(c.best)+margin
	}
	if finalist = judge.climb(finalist, g); finalist != nil && (c.best == nil || c.standing(finalist) > g.rival) {
		c.adopt(finalist)
	} else {
		finalist.discard()
	}
	if c.best != nil && isUpdateError(judge.failure) {
		return nil
	}
	return judge.failure
}

// A judge takes the runs that fail out of a race, and keeps the error to report.
type judge struct{ failure error }

// admit returns r or, if it has failed, discards it and returns nil.
func (j *judge) admit(r *run, err error) *run {
	if err == nil {
		return r
	}
	if j.failure == nil || !isUpdateError(err) {
		j.failure = err
	}
	r.discard()
	return nil
}

// climb takes r, if there is one, towards the goal, and admits it.
func (j *judge) climb(r *run, g goal) *run {
	if r == nil {
		return nil
	}
	return j.admit(r, r.climb(g))
}

// better returns the better of two runs, of which either may be nil. It discards the other.
func (c *cell) better(leader, r *run) *run {
	if leader == nil || r != nil && c.standing(r) > c.standing(leader) {
		leader, r = r, leader
	}
	r.discard()
	return leader
}

// adopt makes r the cell's best run.
func (c *cell) adopt(r *run) {
	if c.best == nil || c.isNew(r) {
		if c.more != nil {
			c.more.splits = 0
		}
		if c.fewer != nil {
			c.fewer.merges = 0
		}
	}
	c.best, c.seen = r, append(c.seen, sortedCounts(r.share().Summary.Moments))
}
