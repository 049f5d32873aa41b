package engine

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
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

func (c *cell) luck(r *run) float64 {
	return Luck(&r.Model.Scorer, Counts(r.Summary.Moments), c.Profile.RowWeight)
}

// Luck returns what a model gains from components of a handful of rows being thinner than the
// typical one. Some such rows always lie near a point or a line by chance, and a long search
// would find them, and so choose a component too many. A group that stands apart is no chance.
func Luck(scorer *pass.Scorer, counts []float64, rowWeight float64) (nats float64) {
	d := len(scorer.Components[0].Mean)
	handful := profile.Handful(d) * rowWeight
	if slices.Min(counts) >= handful {
		return 0
	}
	heights := make([]float64, len(counts)) // -log |Σ|/2
	for k, component := range scorer.Components {
		for _, w := range linalg.Diagonal(component.Whiten, d) {
			heights[k] += math.Log(w)
		}
	}
	typical := stat.Mean(heights, counts)
	for k, count := range counts {
		if count < handful && !StandsApart(scorer.Components, k) {
			nats += count * max(0, heights[k]-typical)
		}
	}
	return nats
}

// StandsApart reports whether the mean of component k lies far outside all the others,
// whose own rows are at a squared distance of about d.
func StandsApart(components []pass.Component, k int) bool {
	mean := components[k].Mean
	far := float64(4*len(mean) + 50)
	for j, other := range components {
		if j != k && linalg.Distance(other.Whiten, mean, other.Mean) < far {
			return false
		}
	}
	return true
}

// race ranks the starts after a heat, and iterates the finalists for as long as they can hope to
// beat the cell's best run. It fails only if the cell is left with no run at all.
func (w *Sweep) race(c *cell, finalists int, starts []start) error {
	var failure error
	var entrants []*run
	margin := c.stage.margin()
	for _, s := range starts {
		if r, err := c.stage.trial(s.summary, s.previous, goal{tolerance: margin, steps: w.Heat}); err == nil {
			entrants = append(entrants, r)
		} else if failure = cmp.Or(failure, err); !isUpdateError(err) {
			return err
		}
	}
	slices.SortStableFunc(entrants, func(a, b *run) int { return cmp.Compare(c.standing(b), c.standing(a)) })
	for place, r := range entrants {
		g := goal{tolerance: max(raceMargins, w.Tolerance) * margin, steps: w.Steps}
		if c.best != nil {
			g.hasRival, g.rival = true, c.standing(c.best)+margin
		}
		if place >= finalists {
			r.discard()
		} else if err := r.climb(g); err == nil {
			c.consider(r)
		} else if failure = cmp.Or(failure, err); !isUpdateError(err) {
			return err
		}
	}
	if c.best != nil {
		return nil
	}
	return failure
}

// reopen follows the cell's hierarchical start to its end, once. Such a start often lingers on a
// plateau, and a race then gives it up.
func (w *Sweep) reopen(c *cell) error {
	s := c.hierarchical
	if c.hierarchical = nil; s == nil {
		return nil
	}
	r, err := c.stage.trial(s.summary, s.previous, goal{tolerance: raceMargins * c.stage.margin(), steps: w.FinalSteps})
	if err == nil {
		c.consider(r)
	} else if isUpdateError(err) {
		return nil
	}
	return err
}

// consider makes r the cell's best run if it is clearly better, and otherwise discards it.
func (c *cell) consider(r *run) {
	if c.best != nil && c.standing(r) <= c.standing(c.best)+c.stage.margin() {
		r.discard()
		return
	}
	c.best, c.seen = r, append(c.seen, sortedCounts(r.share().Summary.Moments))
}
