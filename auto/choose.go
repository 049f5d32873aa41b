package auto

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/transform"
)

const (
	// A gain is clear when it is more than two searches of one model differ by, and more than the
	// least misfit would give with enough rows. A transform must win twice that, since it was
	// picked from several, and since it makes the model harder to read.
	clearNats       = 10
	clearNatsPerRow = 0.01

	// A glance refits the components that are already there, for so many iterations. It says
	// whether a search is worth making.
	glanceIterations = 5
	promising        = 0.2 // of a clear gain: more than chance gives a glance

	// With more than fewColumns, the rows of any real table differ measurably in their scale, and some
	// of its columns are skewed. Those gains add up whatever the clusters are, and each search is dear.
	// So such a table keeps Gaussians, and takes logarithms only if all its columns are amounts:
	// positive or, in a sparse table, zero.
	fewColumns = 20

	// A heavy tail takes a few Gaussians. With more than fewPieces to spare they are tiling shapes, which
	// Student-t components would tile no better, at twice the cost.
	fewPieces = 15

	// Beyond scaleColumns the length of a row shows its scale, and scaleRows show whether that has heavy tails.
	scaleColumns, scaleRows = 64, 300

	// sameRows is the share of the rows on which two fits must agree to have found the same.
	sameRows = 0.98
)

// A Choice is something that was weighed against the plainer model.
type Choice struct {
	Name  string  `json:"name"`  // Transforms or Tails
	Taken bool    `json:"taken"` // it is part of the model
	Gain  float64 `json:"gain"`  // in the bound, in nats, on the rows of the trial
	Rows  int     `json:"rows"`  // how many those were
}

// The names of the choices.
const (
	Transforms = "transforms"
	Tails      = "Student-t tails"
)

// A chooser tries candidates on the rows of a survey.
type chooser struct {
	*survey
	settings *Settings

	// fitAll fits a candidate to the whole table. It is nil unless the survey has all the rows.
	fitAll func(context.Context, *candidate) error

	sketches bool // every search is a coarse one, but perhaps the last
	dropped  bool // the survey has left out rows of no weight

	family  fit.Family // of the plainest candidate
	best    *candidate
	choices []Choice
}

// choose finds the best candidate: first the cells, then the transforms, then the tails.
func (c *chooser) choose(ctx context.Context) error {
	kinds, err := c.settings.kinds(c.rows.D)
	if err != nil {
		return err
	}
	c.family = c.settings.Family
	if c.family == "" && c.wide && c.rows.D > scaleColumns && lowrank.HeavyTailed(c.rows, sample.Stratified(c.rows.Len(), scaleRows, c.settings.Seed)) {
		c.family = fit.StudentT
	}
	if c.wide && c.fitAll == nil && kinds == nil { // a trial would cost about as much as the fit
		space, err := c.cellSpace()
		c.best = &candidate{space: space, family: c.family}
		return err
	}
	if err := c.begin(ctx, kinds); err != nil {
		return err
	}
	if err := c.lookCloser(ctx); err != nil {
		return err
	}
	first := c.best
	if err := c.improve(ctx, kinds); err != nil || c.best != first {
		return err
	}
	return c.simplify(ctx)
}

// improve tries the transforms, unless their kinds are given, and then the tails.
func (c *chooser) improve(ctx context.Context, kinds []string) error {
	// The bound of a low-rank fit is mostly that of its noise, which says nothing of the clusters.
	if c.best.space.Encoding.Numeric() == 0 || c.best.fit.Common().LowRank != nil {
		return nil
	}
	// Where most rows repeat, the cells are too few for any bound on their probability to be close.
	if kinds == nil && 2*c.distinct > c.rows.Len() {
		if err := c.tryTransforms(ctx); err != nil {
			return err
		}
	}
	if c.settings.Family == "" && c.best.space.Encoding.Numeric() <= fewColumns && c.best.tree.Components()-c.best.tree.Clusters <= fewPieces {
		return c.try(ctx, Tails, c.clear(), c.best.evidence, &candidate{space: c.best.space, placed: c.best.placed, family: fit.StudentT})
	}
	return nil
}

// begin fits the plainest model that the settings and the survey allow.
func (c *chooser) begin(ctx context.Context, kinds []string) error {
	space, err := c.cellSpace()
	if kinds != nil {
		space, err = c.asked(kinds, nil)
	}
	if err != nil {
		return err
	}
	c.best = &candidate{space: space, family: c.family}
	if err := c.search(ctx, c.best); err != nil {
		return err
	}
	if slices.ContainsFunc(kinds, hasShape) { // its parameter should suit each cluster, not their blend
		if space, err = c.asked(kinds, lists.Compact(c.best.clusters)); err != nil {
			return err
		}
		c.best = &candidate{space: space, family: c.family}
		return c.search(ctx, c.best)
	}
	return nil
}

// simplify goes back to the columns as they are, if their piles, heaps and codes do that no harm.
func (c *chooser) simplify(ctx context.Context) error {
	plain, err := c.plain()
	if err != nil || c.best.space.equals(plain) || c.best.space.transforms() || c.best.tree.Clusters < c.best.tree.Components() {
		return err
	}
	rival := &candidate{space: plain, family: c.family}
	if c.search(ctx, rival) == nil && agree(rival.components, c.best.components, c.rows.Weights) {
		c.best = rival
	}
	return ctx.Err()
}

// hasShape reports whether a kind of transform has a parameter that is fitted to the values.
func hasShape(kind string) bool {
	return slices.Contains([]transform.Kind{transform.BoxCox, transform.YeoJohnson, transform.Asinh}, transform.Kind(kind))
}

// agree reports whether two labellings are the same but for a few rows.
func agree(a, b []int, weights []float64) bool {
	shared := map[[2]int]float64{}
	for i, weight := range weights {
		shared[[2]int{a[i], b[i]}] += weight
	}
	bestOfA, bestOfB := make([]float64, slices.Max(a)+1), make([]float64, slices.Max(b)+1)
	for pair, weight := range shared {
		bestOfA[pair[0]], bestOfB[pair[1]] = max(bestOfA[pair[0]], weight), max(bestOfB[pair[1]], weight)
	}
	return min(floats.Sum(bestOfA), floats.Sum(bestOfB)) >= sameRows*floats.Sum(weights)
}

func (c *chooser) tryTransforms(ctx context.Context) error {
	bar := 2 * c.clear()
	if shares := c.shares(); shares != nil {
		return c.tryShares(ctx, shares, bar)
	}
	var rivals []*candidate
	for _, maps := range c.proposals(c.best.clusters, c.settings.Threads) {
		space, err := c.transformed(maps, nil)
		if err != nil {
			return err
		}
		rivals = append(rivals, &candidate{space: space, family: c.best.family})
	}
	return c.try(ctx, Transforms, bar, c.best.evidence, rivals...)
}

// tryShares weighs log-ratios against the shares as they are. Their density is one of all the shares
// but one, so that is what it is compared with.
func (c *chooser) tryShares(ctx context.Context, shares *transform.LogRatios, bar float64) error {
	space, err := c.transformed(nil, shares)
	if err != nil {
		return err
	}
	free := slices.DeleteFunc(lists.UpTo(c.rows.D), func(j int) bool { return j == shares.Columns[len(shares.Columns)-1] })
	fewer := *c.rows
	fewer.D, fewer.X = len(free), nil
	for i := range c.rows.Len() {
		fewer.X = append(fewer.X, lists.Pick(c.rows.Row(i), free)...)
	}
	plain := &candidate{family: c.best.family}
	columns := lists.Pick(c.best.space.Encoding.Columns(), free)
	if plain.space, err = newSpace(columns, nil, lists.Pick(c.best.space.Cells, free)); err != nil {
		return err
	}
	if plain.runOn(ctx, &fewer, c.settings, 0, c.trialControl(fit.Start{})) != nil {
		return ctx.Err()
	}
	return c.try(ctx, Transforms, bar, plain.evidence, &candidate{space: space, family: c.best.family})
}

// try glances at the rivals, searches the best of them if it promises a gain on the given
// evidence, and takes it if it then clears the bar. A rival that cannot be fitted is no rival.
func (c *chooser) try(ctx context.Context, name string, bar, evidence float64, rivals ...*candidate) error {
	starts := [][]int{lists.Compact(c.best.components)}
	if c.best.tree.Clusters < c.best.tree.Components() { // one better component may do for several
		starts = append(starts, c.best.clusters)
	}
	var glances []*candidate
	for _, rival := range rivals {
		rival.structure = mixture.Full
		rival.place(c.rows)
		for _, labels := range starts {
			rival.start.Labels = labels
			glances = append(glances, new(*rival))
		}
	}
	err := parallel.For(ctx, c.settings.Threads, len(glances), func(_, i int) error {
		control := c.trialControl(glances[i].start)
		control.Without, control.MaxIterations = fit.Moves|fit.Diagnostics, glanceIterations
		if glances[i].runOn(ctx, c.rows, c.settings, 0, control) != nil {
			glances[i] = nil
		}
		return nil
	})
	if glances = slices.DeleteFunc(glances, func(c *candidate) bool { return c == nil }); len(glances) == 0 || err != nil {
		return ctx.Err()
	}
	favourite := slices.MaxFunc(glances, func(a, b *candidate) int { return cmp.Compare(a.evidence, b.evidence) })
	favourite.start.Labels = starts[0] // a sketch can merge what overlaps, but not split it
	choice := Choice{Name: name, Gain: favourite.evidence - evidence, Rows: c.rows.Len()}
	if choice.Gain > promising*bar && c.search(ctx, favourite) == nil {
		choice.Gain = favourite.evidence - evidence
		if choice.Taken = choice.Gain > bar; choice.Taken {
			c.best = favourite
		}
	}
	c.choices = append(c.choices, choice)
	return ctx.Err()
}

// clear returns the least gain that is clear. With weights above 1 it is in their units.
func (c *chooser) clear() float64 {
	n := float64(c.rows.Len())
	return (clearNats + clearNatsPerRow*n) * max(1, floats.Sum(c.rows.Weights)/n)
}

// search fits a candidate with moves, and groups its components.
func (c *chooser) search(ctx context.Context, rival *candidate) (err error) {
	if rival.coarse = c.sketches || c.fitAll == nil; !rival.coarse || !c.goesOn() {
		rival.start.Labels = nil
	}
	if c.fitAll != nil {
		err = c.fitAll(ctx, rival)
	} else {
		err = rival.runOn(ctx, c.rows, c.settings, 0, c.trialControl(rival.start))
	}
	if err != nil {
		return err
	}
	return c.group(ctx, rival, c.rows, c.settings.Threads)
}

// trialControl is for a fit that only has to be compared with another.
func (c *chooser) trialControl(start fit.Start) fit.Control {
	s := c.settings
	return fit.Control{Coarse: true, Start: start, Seed: s.Seed, Threads: s.Threads, Weighting: s.Weighting, Without: fit.Diagnostics}
}
