package engine

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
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

// A Sweep solves many problems on the same data, for a few runs' worth of iterations each.
// Starts are made once for each number of components. After that the entries start from each
// other: by a split of the solution with one component fewer, by a merge in that with one
// more, or from another family. Only those that might win search for themselves.
type Sweep struct {
	TreeRows   int  // rows for the hierarchical starts; with none, k-means is the only start
	EveryStart bool // an entry with few components follows up each shared start, and not just the best

	// The most iterations for a start that leads its heat, for one that leads them all, and
	// for an entry's best run to converge.
	Heat, Steps, FinalSteps int

	// Rounds is how often the entries learn from their neighbours. Those with many components,
	// and at least two more than the leader, take part only in the first.
	Rounds int

	Splits, Merges, Borrowings int  // starts of each kind in a round, which make one heat
	SplitAll                   bool // every component is split in a round, each in a heat of its own
	Contenders                 int  // the most entries near the top that get the moves of a single fit

	// Tolerance is the gain, in margins, that the other entries may leave. A contender meets
	// the tolerance of its problem.
	Tolerance float64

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
	best, posted, searched *run

	splits, merges int         // starts made so far from the best runs of fewer and more
	seen           [][]float64 // the sorted counts of the runs that it has had or borrowed
	bar            float64     // the merit less price that would make it a contender
	simpler        *run        // the last that it borrowed for scoring higher with fewer parameters
}

// Solve fills in the entries. Their data must be in this process's memory.
func (w *Sweep) Solve(ctx context.Context, entries []Entry) error {
	cells := newCells(entries)
	if cells == nil {
		return nil
	}
	for i, size := range cells[0].stageSizes() {
		shared, err := cells[0].newStage(ctx, size)
		if err != nil {
			return err
		}
		for _, c := range cells {
			c.stage = &stage{Problem: &c.Problem, ctx: ctx, data: shared.data, rows: shared.rows, rule: c.Rule, threads: 1}
		}
		if i == 0 {
			err = w.explore(ctx, cells)
		} else {
			err = w.each(ctx, cells, w.carry)
		}
		if err != nil {
			return err
		}
	}
	if err := w.contend(ctx, cells); err != nil {
		return err
	}
	if err := w.each(ctx, cells, w.conclude); err != nil || w.Contenders == 0 {
		return err
	}
	chains := families(cells)
	for _, chain := range chains {
		slices.Reverse(chain)
	}
	return w.inChains(ctx, chains, w.mend)
}

// newCells returns the cells, the dearest first, each linked to its neighbours.
func newCells(entries []Entry) (cells []*cell) {
	for i := range entries {
		if e := &entries[i]; e.Err == nil {
			e.Problem = e.withDefaults()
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

func families(cells []*cell) [][]*cell {
	return groupBy(cells, func(c *cell) string { return c.Family })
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
		most := math.MaxInt
		if ranking := rank(cells); round > 0 && len(ranking) > 0 {
			most = max(fewComponents, ranking[0].Components+1)
		}
		chains := families(slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool { return c.Components > most }))
		if round%2 == 0 {
			for _, chain := range chains {
				slices.Reverse(chain)
			}
		}
		if err := w.inChains(ctx, chains, w.learn); err != nil {
			return err
		}
	}
	return nil
}

// carry takes a cell's solution on to a larger stage.
func (w *Sweep) carry(c *cell) error {
	summary, err := c.stage.summarize(&c.best.Model.Scorer)
	if err != nil {
		return err
	}
	c.best, err = c.stage.trial(summary, c.best.Model, goal{tolerance: max(localMargins, w.Tolerance) * c.stage.margin(), steps: w.Steps / carriedShare})
	return err
}

// rank returns the cells that may win, the leader first, and sets the bar for all.
func rank(cells []*cell) []*cell {
	sound := slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool { return c.best == nil || len(c.best.Model.Collapsed) > 0 })
	if len(sound) == 0 {
		return nil
	}
	worths := make([]float64, len(sound))
	for i, c := range sound {
		worths[i] = c.best.merit() - c.luck(c.best) - c.Price
	}
	bar := slices.Max(worths) - contention
	for _, c := range cells {
		c.bar = bar
	}
	return lists.Pick(sound, lists.Descending(worths))
}

// contenders returns the cells at or near the top that have anything to search for.
func (w *Sweep) contenders(cells []*cell) (near []*cell) {
	for _, c := range rank(cells) {
		if len(near) < w.Contenders && c.Components > 1 && c.best.merit()-c.Price > c.bar {
			near = append(near, c)
		}
	}
	return near
}

// contend has the contenders search by moves, and their neighbours learn from what they find,
// until all who are then contenders have searched.
func (w *Sweep) contend(ctx context.Context, cells []*cell) error {
	for range 2 * len(cells) {
		pending := slices.DeleteFunc(w.contenders(cells), func(c *cell) bool { return c.searched == c.best })
		if len(pending) == 0 {
			break
		}
		before := map[*cell]float64{}
		for _, c := range pending {
			before[c] = c.best.merit()
		}
		if err := w.each(ctx, pending, (*cell).search); err != nil {
			return err
		}
		gainers := slices.DeleteFunc(pending, func(c *cell) bool { return c.best == nil || c.best.merit() < before[c]+newsworthy })
		learners := slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool {
			return !slices.ContainsFunc(gainers, func(g *cell) bool { return c == g.fewer || c == g.more || slices.Contains(g.kin, c) })
		})
		if err := w.inChains(ctx, families(learners), w.learn); err != nil {
			return err
		}
	}
	return nil
}

// search gives the cell's best run the moves of a single fit, on a copy in case they lead to
// a collapse.
func (c *cell) search() error {
	r := &run{stage: c.stage, State: c.best.share(), trace: slices.Clone(c.best.trace), refining: !c.stage.private()}
	err := r.search()
	if err == nil && c.standing(r) > c.standing(c.best) {
		c.adopt(r)
	}
	if c.searched = c.best; isUpdateError(err) {
		return nil
	}
	return err
}

// mend refits a cell that scores less than the one with a component fewer, which it contains.
// The last resort is that solution itself, with one component in two equal halves.
func (w *Sweep) mend(c *cell) error {
	for _, reach := range []float64{mendingReach, 0} {
		if c.fewer == nil || c.fewer.best == nil || c.best.merit() >= c.fewer.best.merit() {
			break
		}
		from := c.fewer.best
		r, err := c.stage.trial(c.split(from.Summary, reach).apply(from.Summary), from.Model, goal{tolerance: w.Tolerance * from.margin(), steps: w.FinalSteps})
		if err != nil && !isUpdateError(err) {
			return err
		}
		if err == nil && c.standing(r) > c.standing(c.best) {
			c.best = r
			if err := w.converge(c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Sweep) conclude(c *cell) error {
	if w.Tick != nil {
		defer w.Tick()
	}
	return w.converge(c)
}

// converge finishes the cell's best run and makes it the solution.
func (w *Sweep) converge(c *cell) error {
	r := c.best
	g := goal{tolerance: w.Tolerance * r.margin(), steps: w.FinalSteps}
	if c.searched != nil {
		g = r.finalGoal()
	}
	if err := r.climb(g); err != nil {
		return err
	}
	c.Solution = r.solution()
	return nil
}
