package engine

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/rows"
)

// An Entry is one of the problems of a sweep, with an exact number of components.
type Entry struct {
	Problem

	// Family is a word that names the model but for its number of components. Families whose
	// words differ in fewer letters are more alike.
	Family string

	Price float64 // of its parameters, in nats: the entry with the most merit less price wins

	// The sweep sets one of these. An entry that comes with Err set is passed over.
	Solution *Solution
	Err      error
}

// A Sweep solves many problems on the same data, for a few runs' worth of iterations each. It is a
// schedule for the starts and moves of a single fit. Starts are made once for each number of
// components. After that the entries start from each other: by a split of the solution with one
// component fewer, by a merge in that with one more, or from another family.
type Sweep struct {
	TreeRows int // rows for the hierarchical starts; with none, k-means is the only start

	// In a race each start gets Heat iterations beyond its first, and the best Finalists of them get
	// Steps more. The winner of all an entry's races has FinalSteps to converge.
	Heat, Finalists, Steps, FinalSteps int

	// Rounds is how often the entries learn from their neighbours: by turns from Splits of the one
	// below and from Merges in the one above, and always from Borrowings of other families.
	Rounds, Splits, Merges, Borrowings int

	// Tolerance is the gain, in margins, that an entry may leave. With Polish, one that might win meets
	// the tolerance of its problem, and none ends below the one with a component fewer.
	Tolerance float64
	Polish    bool

	Threads int
	Tick    func() // if not nil, called as each entry is solved
}

// A cell is an entry and the search for its solution.
type cell struct {
	*Entry
	stage *stage
	blank *Model // of one component: it warms the first M-step from a start

	kin         []*cell // the others with as many components, the most alike first
	fewer, more *cell   // in the same family

	// Other families see only the run that was posted after the last round, so that no
	// result depends on the order in which they take their turns.
	best, posted *run

	hierarchical *start      // the last of the shared starts, until it has been followed to its end
	seen         [][]float64 // the sorted counts of the runs that it has had, or has started from
	bar          float64     // the merit less price that would make it a contender
	simpler      *run        // the last that it borrowed for scoring higher with fewer parameters
}

// Solve fills in the entries. Their data must be in this process's memory.
func (w *Sweep) Solve(ctx context.Context, entries []Entry) error {
	cells := newCells(entries)
	if cells == nil {
		return nil
	}
	err := cells[0].climbStages(ctx, func(shared *stage, first bool) error {
		for _, c := range cells {
			c.stage = &stage{Problem: &c.Problem, ctx: ctx, data: shared.data, rows: shared.rows, rule: c.Rule, threads: 1}
		}
		if first {
			return w.explore(ctx, cells)
		}
		return w.each(ctx, cells, w.carry)
	})
	if err != nil {
		return err
	}
	setBar(cells)
	if err := w.each(ctx, cells, w.conclude); err != nil || !w.Polish {
		return err
	}
	return w.inChains(ctx, upwards(families(cells)), w.mend)
}

// newCells returns the cells, the dearest first, each linked to its neighbours.
func newCells(entries []Entry) (cells []*cell) {
	for i := range entries {
		if e := &entries[i]; e.Err == nil {
			e.Problem = e.withDefaults()
			e.Frugal = true // a race will judge the proposals, so a rough ranking is enough
			cells = append(cells, &cell{Entry: e, bar: math.Inf(1)})
		}
	}
	slices.SortStableFunc(cells, func(a, b *cell) int { return cmp.Compare(b.Price, a.Price) })
	for _, level := range groupBy(cells, func(c *cell) int { return c.Components }) {
		for _, c := range level {
			c.kin = slices.DeleteFunc(slices.Clone(level), func(other *cell) bool { return other == c })
			slices.SortStableFunc(c.kin, func(a, b *cell) int { return unlikeness(c.Family, a.Family) - unlikeness(c.Family, b.Family) })
		}
	}
	for _, family := range families(cells) {
		for i, c := range family[1:] {
			if above := family[i]; above.Components == c.Components+1 {
				c.more, above.fewer = above, c
			}
		}
	}
	return cells
}

// groupBy returns the cells that share each key, in order of first appearance.
func groupBy[K comparable](cells []*cell, key func(*cell) K) (groups [][]*cell) {
	places := map[K]int{}
	for _, c := range cells {
		place, known := places[key(c)]
		if !known {
			place, places[key(c)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], c)
	}
	return groups
}

// families returns the cells of each, from the most components to the fewest.
func families(cells []*cell) [][]*cell {
	return groupBy(cells, func(c *cell) string { return c.Family })
}

func upwards(families [][]*cell) [][]*cell {
	for _, family := range families {
		slices.Reverse(family)
	}
	return families
}

func unlikeness(a, b string) (letters int) {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			letters++
		}
	}
	return letters
}

// inChains works along each chain of cells in order, and on the chains side by side. A cell
// whose rule fails is dropped.
func (w *Sweep) inChains(ctx context.Context, chains [][]*cell, work func(*cell) error) error {
	threads := max(1, parallel.Workers(w.Threads, math.MaxInt)/max(1, len(chains)))
	err := parallel.For(ctx, w.Threads, len(chains), func(_, i int) error {
		for _, c := range chains[i] {
			if c.Err != nil {
				continue
			}
			c.stage.threads = threads
			if err := work(c); isUpdateError(err) {
				c.Err, c.best = err, nil
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	for _, c := range slices.Concat(chains...) {
		c.posted = c.best
	}
	return err
}

// each works on all the cells side by side.
func (w *Sweep) each(ctx context.Context, cells []*cell, work func(*cell) error) error {
	return w.inChains(ctx, slices.Collect(slices.Chunk(cells, 1)), work)
}

// explore runs every cell from the shared starts, and then from its neighbours, going up and
// down each family by turns.
func (w *Sweep) explore(ctx context.Context, cells []*cell) error {
	openings, err := w.openings(ctx, cells)
	if err != nil {
		return err
	}
	if err := w.each(ctx, cells, func(c *cell) error { return w.open(c, openings[c.Components]) }); err != nil {
		return err
	}
	for round := range w.Rounds {
		setBar(cells)
		learners := families(slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool {
			return round >= commonRounds && !c.contends(hopefulLag)
		}))
		if round%2 == 0 {
			err = w.inChains(ctx, upwards(learners), w.learnFromFewer)
		} else {
			err = w.inChains(ctx, learners, w.learnFromMore)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// carry takes a cell's solution on to a larger stage.
func (w *Sweep) carry(c *cell) (err error) {
	if c.best, err = c.stage.carry(c.best); err != nil {
		return err
	}
	return c.best.climb(goal{tolerance: max(localMargins, w.Tolerance) * c.stage.margin(), steps: w.Steps / carriedShare})
}

// setBar tells the cells what it takes to contend with the best sound one.
func setBar(cells []*cell) {
	top := math.Inf(-1)
	for _, c := range cells {
		if c.best != nil && len(c.best.Model.Collapsed) == 0 {
			top = max(top, c.best.merit()-c.luck(c.best)-c.Price)
		}
	}
	for _, c := range cells {
		c.bar = top - contention
	}
}

// contends reports whether the cell would be a contender with so many nats more.
func (c *cell) contends(with float64) bool {
	return c.best != nil && c.best.merit()-c.Price+with > c.bar
}

// mend refits a cell that scores less than the one with a component fewer, which it contains.
// The last resort is that solution itself, with one component in two equal halves.
func (w *Sweep) mend(c *cell) error {
	if c.fewer == nil || c.fewer.best == nil || c.best.merit() >= c.fewer.best.merit() {
		return nil
	}
	c.seen = nil
	if err := w.learnFromFewer(c); err != nil {
		return err
	}
	from := c.fewer.best
	half := from.Summary.Moments[0].Scale(0.5)
	r, err := c.stage.trial(proposal{remove: []int{0}, add: []rows.Moments{half, half}}.apply(from.Summary), from.Model, goal{})
	if err != nil && !isUpdateError(err) {
		return err
	}
	if err == nil && c.standing(r) > c.standing(c.best) {
		c.best = r
	}
	return w.converge(c)
}

func (w *Sweep) conclude(c *cell) error {
	if w.Tick != nil {
		defer w.Tick()
	}
	return w.converge(c)
}

// converge makes the cell's best run the solution. One that might win ends as a single fit does.
func (w *Sweep) converge(c *cell) (err error) {
	r := c.best
	if w.Polish && len(r.Model.Collapsed) == 0 && c.contends(0) {
		c.Solution, err = r.conclude()
	} else {
		c.Solution, err = r.concludeAt(goal{tolerance: w.Tolerance * r.margin(), steps: w.FinalSteps})
	}
	return err
}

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

// challenge races the starts, each for as long as it can hope to beat the cell's best run, and keeps
// the winner if it clearly does. It fails only if the cell is left with no run at all.
func (w *Sweep) challenge(c *cell, starts ...start) error {
	margin, finalists := c.stage.margin(), 1
	switch few := c.Components <= fewComponents; {
	case few && c.best == nil && w.Polish: // the shared starts differ too much to be judged early
		finalists = len(starts)
	case few || c.contends(hopefulLag):
		finalists = w.Finalists
	}
	g := goal{tolerance: max(raceMargins, w.Tolerance) * margin, steps: w.Steps, rival: math.Inf(-1)}
	if c.best != nil {
		g.hasRival, g.rival = true, c.standing(c.best)+margin
	}
	r, err := c.stage.winner(race{
		entrants: len(starts), finalists: finalists, standing: c.standing,
		begin: func(s *stage, i int) (*run, error) {
			if starts[i].patient {
				return s.trial(starts[i].summary, starts[i].previous, goal{tolerance: g.tolerance, steps: w.FinalSteps})
			}
			return s.trial(starts[i].summary, starts[i].previous, goal{tolerance: margin, steps: w.Heat})
		},
		follow: func(r *run) error { return r.climb(g) },
	})
	switch {
	case c.best != nil && isUpdateError(err):
		return nil
	case r != nil && c.standing(r) > g.rival:
		c.best, c.seen = r, append(c.seen, sortedCounts(r.share().Summary.Moments))
	default:
		r.discard()
	}
	return err
}
