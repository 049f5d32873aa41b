package auto

import (
	"context"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// This file says how hard a candidate is searched: by a sketch, which is a search under
// [fit.Control.Coarse], or in full.

const (
	// In up to shapeColumns a cluster may be a thin curve or a shell, which takes many components to
	// follow, and the full search is cheap. With more, a sketch finds the same clusters.
	shapeColumns = 3

	// A fit with tilingPieces more components than clusters is looked at again from closerPieces.
	tilingPieces, closerPieces = 3, 60

	// A sketch starts with 20 components. If it finds half as many clusters, with few joins, it may
	// have left several in one component.
	manyClusters = 10
	fewJoins     = 0.1 // of the components, not counting those of fewer than outlierRows
	outlierRows  = 10
)

// goesOn reports whether a search may begin where another has ended. Restarts, or a kind of start, ask for fresh ones,
// and under weights only a fresh search is made at their effective size.
func (c *chooser) goesOn() bool {
	return c.settings.Restarts == 0 && c.settings.Start.Method == "" && !c.dropped && !slices.ContainsFunc(c.rows.Weights, func(w float64) bool { return w != 1 })
}

// lookCloser searches again from many more components, if a few have been found to tile a shape.
// The turns of a spiral are then no longer taken for one broad band.
func (c *chooser) lookCloser(ctx context.Context) error {
	k, pieces := c.best.tree.Components(), min(closerPieces, c.rows.Len()/outlierRows)
	if c.sketches || c.wide || c.fitAll == nil || c.settings.Restarts > 0 || k-c.best.tree.Clusters < tilingPieces || 3*k > pieces {
		return nil
	}
	rival := &candidate{space: c.best.space, placed: c.best.placed, family: c.best.family, start: fit.Start{Components: pieces}}
	if c.search(ctx, rival) == nil && rival.evidence > c.best.evidence+c.clear() {
		c.best = rival
	}
	return ctx.Err()
}

// prepareLastFit says how the best candidate is to be fitted to all the rows, and reports whether
// that is still to be done.
func (c *chooser) prepareLastFit() (due bool) {
	best, whole := c.best, c.fitAll != nil
	sketched := best.coarse
	if best.coarse = sketched && c.sketches && !best.deservesSearch(); whole && best.coarse == sketched {
		return c.settings.Checkpoint != ""
	}
	best.start = fit.Start{}
	switch {
	case !sketched || !c.sketches || !c.goesOn() || best.fit.Common().LowRank != nil:
	case whole:
		best.start.Labels, best.structure = lists.Compact(best.components), mixture.Full
	case best.coarse && best.space.Encoding.Numeric() == best.space.width(): // a start has no categories
		best.start.Model = best.fit.Common().Mixture
	}
	return true
}

// deservesSearch reports whether the full search could improve on the candidate's sketch. Its
// components are then clusters: Gaussian, and so perhaps the truth, or many. Where they tile
// shapes, the search would only add pieces for the grouping to join.
func (c *candidate) deservesSearch() bool {
	k := c.tree.Components()
	switch whole := c.tree.Clusters == k; {
	case c.fit.Common().LowRank != nil:
		return false
	case whole && c.isPlain():
		return true
	case c.space.Encoding.Dim() > fewColumns: // there a sketch sees most gaps, and the full search is dear
		return whole && k > 2*manyClusters
	case whole:
		return k >= manyClusters
	}
	members := lists.Members(c.components, k)
	sizeable := lists.Where(k, func(component int) bool { return len(members[component]) >= outlierRows })
	clusters := len(lists.Distinct(lists.Pick(c.tree.Default(), sizeable)))
	return clusters >= manyClusters && float64(clusters) >= (1-fewJoins)*float64(len(sizeable))
}
