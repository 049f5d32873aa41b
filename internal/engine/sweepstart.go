package engine

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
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
		return w.race(c, []start{{summary, c.blank}})
	}
	if o.err != nil {
		return o.err
	}
	var heats [][]start
	for _, groups := range o.groupings {
		summary := &pass.Summary{Moments: groups}
		if c.blank.Scorer.HasNoise {
			summary.Noise = FirstNoise * c.stage.data.Weight()
		}
		heats = append(heats, []start{{c.inForm(summary), c.blank}})
	}
	for ; w.EveryStart && c.Components <= fewComponents && len(heats) > 1; heats = heats[:len(heats)-1] {
		if err := w.race(c, heats[len(heats)-1]); err != nil && !isUpdateError(err) {
			return err
		}
	}
	return w.race(c, heats...)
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

// learn runs a cell from what its neighbours have found.
func (w *Sweep) learn(c *cell) error {
	if c.Components == 1 {
		return nil
	}
	borrowed, err := w.borrow(c)
	if err != nil {
		return err
	}
	heats := [][]start{borrowed, w.merges(c)}
	if c.fewer != nil && c.fewer.best != nil {
		r := c.fewer.best
		count := w.Splits
		if w.SplitAll {
			count *= r.components()
		}
		splits := make([][]start, r.components())
		for ; count > 0 && c.splits < splitsPerComponent*r.components(); count, c.splits = count-1, c.splits+1 {
			heat := 0
			if w.SplitAll {
				heat = c.splits % len(splits)
			}
			splits[heat] = append(splits[heat], start{c.split(r.Summary, splitReach).apply(r.Summary), r.Model})
		}
		heats = append(heats, splits...)
	}
	return w.race(c, heats...)
}

// merges returns the next few merges in the solution with one component more.
func (w *Sweep) merges(c *cell) (starts []start) {
	if c.more == nil || c.more.best == nil || w.Merges == 0 {
		return nil
	}
	r := c.more.best
	for pairs := closestPairs(r.State); len(starts) < w.Merges && c.merges < len(pairs); c.merges++ {
		i, j := int(pairs[c.merges].i), int(pairs[c.merges].j)
		p := proposal{remove: []int{i, j}, add: []rows.Moments{r.Summary.Moments[i].Merge(r.Summary.Moments[j])}}
		starts = append(starts, start{p.apply(r.Summary), r.Model})
	}
	return starts
}

// isNew reports whether the sizes of r's components set it apart from all that the cell has seen.
func (c *cell) isNew(r *run) bool {
	counts := sortedCounts(r.Summary.Moments)
	near := sameSizes * floats.Sum(counts)
	return !slices.ContainsFunc(c.seen, func(other []float64) bool { return floats.Distance(counts, other, 1) < near })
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

// split proposes to halve a component, along a direction that is random but leans to its
// longest axis. The components take turns, and families begin at different ones.
// Each half's mean moves by reach standard deviations, which must be less than 1.
func (c *cell) split(summary *pass.Summary, reach float64) proposal {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(c.Family)) // it cannot fail
	family, components := int(hash.Sum32()>>1), len(summary.Moments)
	random := rand.New(rand.NewPCG(c.Seed+uint64(family), uint64(components)<<32|uint64(c.splits)))
	k := lists.Descending(Counts(summary.Moments))[(c.splits+family%((components+1)/2))%components]
	whole, units := summary.Moments[k], c.Profile.Spreads(c.CommonScale)
	d := len(units)

	// The rows on either side of gᵀ(x - x̄) = 0 have their means along Sg/√(N gᵀSg).
	g, shift := make([]float64, d), make([]float64, d)
	for j, unit := range units {
		shift[j] = random.NormFloat64() * unit
	}
	for range 1 + random.IntN(2) {
		for j, unit := range units {
			g[j] = shift[j] / unit / unit
		}
		shift = linalg.Times(whole.Scatter, g)
		if length := math.Sqrt(whole.Count * linalg.Dot(g, shift)); length > 0 {
			floats.Scale(reach/length, shift)
		}
	}

	// Merging two point masses at x̄ ± shift gives the scatter that the halves' means take over.
	halves := []rows.Moments{whole.Scale(0.5), whole.Scale(0.5)}
	floats.Add(halves[0].Mean, shift)
	floats.Sub(halves[1].Mean, shift)
	between := rows.MomentsOf(shift, whole.Count/2, len(whole.Scatter) == d)
	between.Add(rows.Moments{Count: whole.Count / 2, Mean: floats.ScaleTo(g, -1, shift)}, 1)
	for _, half := range halves {
		floats.AddScaled(half.Scatter, -0.5, between.Scatter)
	}
	return proposal{remove: []int{k}, add: halves}
}

// A pair is two components, and Ward's criterion for merging them in the metric of the heavier.
type pair struct {
	i, j int32
	cost float64
}

// closestPairs returns all pairs of components, the cheapest first.
func closestPairs(s State) []pair {
	moments := s.Summary.Moments
	pairs := make([]pair, 0, len(moments)*len(moments)/2)
	for i, a := range moments {
		for j, b := range moments[:i] {
			heavier := s.Model.Scorer.Components[i]
			if b.Count > a.Count {
				heavier = s.Model.Scorer.Components[j]
			}
			weight := 1 / (1/a.Count + 1/b.Count)
			pairs = append(pairs, pair{int32(j), int32(i), weight * linalg.Distance(heavier.Whiten, a.Mean, b.Mean)})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.cost, b.cost) })
	return pairs
}
