package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

// A peer's fit counts as collapsed with less than this headroom.
const soundHeadroom = 1.05

const collapseRule = "A peer's fit is set aside as collapsed if some component's variance, in some direction, is below 1.05 " +
	"times the floor that `mle` keeps for those data. A collapsed or failed fit of ours is a miss."

// A cell is one model of one data set. The scores of a peer without a sound fit are NaN.
type cell struct {
	structure mixture.Structure
	k         int

	ours *mle.Result
	err  error

	mclustLikelihood, mclustBIC float64
}

// cells fits every structure with each K up to most, here and in mclust. The data are saved.
func (b *bench) cells(x *mat.Dense, structures []mixture.Structure, most int) []cell {
	if !b.ok(b.saveFloor(x)) {
		return nil
	}
	words := []any{"cells", dataFile, floorFile, most}
	for _, s := range structures {
		words = append(words, s.Code())
	}
	theirs := b.ask(mclust, words...)
	cells := make([]cell, len(structures)*most)
	if !b.ok(parallel.For(b.ctx, 0, len(cells), func(_, i int) error {
		c := cell{structure: structures[i/most], k: 1 + i%most, mclustLikelihood: theirs.value(3 * i), mclustBIC: theirs.value(3*i + 1)}
		if theirs.value(3*i+2) < soundHeadroom {
			c.mclustLikelihood, c.mclustBIC = math.NaN(), math.NaN()
		}
		c.ours, c.err = mle.Fit(b.ctx, x, nil, &mle.Settings{Components: c.k, Covariance: c.structure, Control: fit.Control{Threads: 1}})
		cells[i] = c
		return nil
	})) {
		return nil
	}
	return cells
}

func (b *bench) saveFloor(x *mat.Dense) error {
	data, err := pass.Load(x, nil)
	if err != nil {
		return err
	}
	p, err := profile.New(b.ctx, data, false, 0)
	if err != nil {
		return err
	}
	return b.saveRows(floorFile, p.Floor())
}

// A scorecard counts the cells in which we match a peer.
type scorecard struct {
	compared, ahead, aside int
	misses                 []string
}

// add scores a cell by our lead over theirs, which is NaN if no peer has a sound fit.
func (s *scorecard) add(c cell, theirs, slack float64, lead func(*mle.Result) float64) {
	if math.IsNaN(theirs) {
		s.aside++
		return
	}
	s.compared++
	miss := func(fault any) { s.misses = append(s.misses, fmt.Sprintf("%s %d: %v", c.structure, c.k, fault)) }
	switch {
	case c.err != nil:
		miss(c.err)
	case len(c.ours.Collapsed) > 0:
		miss("collapsed")
	case lead(c.ours) < -slack:
		miss(number("%.2f behind", -lead(c.ours)))
	case lead(c.ours) > slack:
		s.ahead++
	}
}

// A scoreboard is a table of scorecards with their total.
type scoreboard struct {
	*table
	compared, matched, ahead, aside int
}

func newScoreboard(matched string) *scoreboard {
	return &scoreboard{table: newTable("Data", matched, "Of those, better", "No sound fit from a peer", "Misses")}
}

func (t *scoreboard) enter(name string, s scorecard) {
	matched := s.compared - len(s.misses)
	t.add(name, outOf(matched, s.compared), fmt.Sprint(s.ahead), fmt.Sprint(s.aside), list(s.misses))
	t.compared, t.matched, t.ahead, t.aside = t.compared+s.compared, t.matched+matched, t.ahead+s.ahead, t.aside+s.aside
}

func (t *scoreboard) totalled() *table {
	t.add("**All**", "**"+outOf(t.matched, t.compared)+"**", fmt.Sprint(t.ahead), fmt.Sprint(t.aside), "")
	return t.table
}

func (b *bench) optima() {
	most := b.size(5, 2)
	b.say("Full, tied, diagonal and spherical covariances with K from 2 to %d. One default `mle` fit stands beside the better of "+
		"mclust and the best of ten scikit-learn starts, each run to 1e-8 nats a row with no ridge. %s", most, collapseRule)
	t := newScoreboard("Within 0.5 nats, or above")
	score := func(name string, x *mat.Dense) {
		structures := []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical}
		if x.RawMatrix().Cols == 1 {
			structures = structures[:2] // the others are the first again
		}
		var card scorecard
		for _, c := range b.cells(x, structures, most) {
			if c.k == 1 {
				continue
			}
			theirs := b.ask(python, "ten_starts", dataFile, floorFile, soundHeadroom, c.structure, c.k).value(0)
			if math.IsNaN(theirs) || c.mclustLikelihood > theirs {
				theirs = c.mclustLikelihood
			}
			card.add(c, theirs, 0.5, func(r *mle.Result) float64 { return r.LogLikelihood - theirs })
		}
		t.enter(name, card)
	}
	for name, set := range b.publicSets("faithful", "iris", "wine", "banknote", "diabetes", "acidity", "galaxies") {
		score(name, set.X)
	}
	shapes := []shape{{400, 2, 5, mixture.Full, touching}, {500, 5, 4, mixture.Full, touching}, {600, 9, 5, mixture.Full, distinct}}
	for p := range b.problemsOf(shapes[:b.size(len(shapes), 1)]...) {
		score(p.String(), p.x)
	}
	b.print(t.totalled())
}

func (b *bench) structures() {
	most := b.size(5, 2)
	b.say("The BIC of a default `mle` fit beside mclust's, for K from 1 to %d. One column has only two structures. %s", most, collapseRule)
	t := newScoreboard("BIC no worse, to 0.01")
	for name, set := range b.publicSets("faithful", "iris", "wine", "banknote", "diabetes", "acidity", "galaxies", "gvhd_control") {
		structures := mixture.Structures()
		if len(set.Columns) == 1 {
			structures = []mixture.Structure{mixture.EII, mixture.VII}
		}
		var card scorecard
		for _, c := range b.cells(set.X, structures, most) {
			card.add(c, c.mclustBIC, 0.01, func(r *mle.Result) float64 { return c.mclustBIC - r.BIC })
		}
		t.enter(name, card)
	}
	b.print(t.totalled())
}
