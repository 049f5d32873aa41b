package auto

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/grouping"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/sample"
)

// group makes the tree of a candidate's components, as some rows in the data's units show it.
func (v *survey) group(ctx context.Context, c *candidate, some *sample.Rows, threads int) (err error) {
	encoded := c.place(some).rows
	var shares mat.Dense
	if err := c.fit.Density().WithThreads(threads).Responsibilities(ctx, &shares, matrixOf(encoded)); err != nil {
		return err
	}
	_, k := shares.Dims()
	before, moved := c.components, 0
	c.components = make([]int, some.Len())
	for i := range c.components {
		c.components[i] = floats.MaxIdx(shares.RawRowView(i))
		moved += lists.OneIf(len(before) != some.Len() || before[i] != c.components[i])
	}
	if c.tree != nil && c.tree.Components() == k && float64(moved) <= (1-sameRows)*float64(some.Len()) {
		c.clusters = lists.Pick(c.tree.Default(), c.components) // a further search has changed nothing
		return nil
	}

	places, weights := v.weighing.witnesses(some)
	var points mat.Matrix
	wholes := lists.UpTo(k)
	switch {
	case k == 1:
	case c.fit.Common().LowRank != nil:
		points = lowrank.Coordinates(c.fit.Common().LowRank.Density, encoded, places, threads)
	default:
		points = v.coordinates(c.space, some.Subset(places), lists.Pick(c.components, places))
		wholes, err = v.unstick(ctx, c, some, encoded)
	}
	if err != nil {
		return err
	}
	tree, err := grouping.FromResponsibilities(ctx, linalg.PickRows(pooled(&shares, wholes), places), points, weights, threads)
	if err != nil {
		return err
	}
	if c.tree = expand(tree, wholes); c.fit.Common().LowRank != nil {
		keepApart(c.tree)
	}
	c.clusters = lists.Pick(c.tree.Default(), c.components)
	return nil
}

// keepApart makes the default cut join nothing, since a low-rank fit seeks clusters and not their
// pieces. The cut that would have been the default becomes the alternative, unless it finds no boundary at all.
func keepApart(tree *grouping.Tree) {
	if tree.Clusters == tree.Components() || tree.Clusters == 1 {
		return
	}
	tree.Clusters, tree.Alternatives = tree.Components(), []int{tree.Clusters}
	for i := range tree.Joins {
		tree.Joins[i].Separation++
	}
}

// pooled returns the responsibilities of the wholes that the components belong to.
func pooled(shares *mat.Dense, wholes []int) *mat.Dense {
	n, k := shares.Dims()
	count := slices.Max(wholes) + 1
	if count == k {
		return shares
	}
	sums := mat.NewDense(n, count, nil)
	for i := range n {
		for component, share := range shares.RawRowView(i) {
			sums.RawRowView(i)[wholes[component]] += share
		}
	}
	return sums
}

// expand turns a tree of wholes into one of their components, which are joined before all else.
func expand(tree *grouping.Tree, wholes []int) *grouping.Tree {
	expanded := &grouping.Tree{Clusters: tree.Clusters, Alternatives: tree.Alternatives, Joins: []grouping.Join{}}
	join := func(a, b int, separation float64) (node int) {
		expanded.Joins = append(expanded.Joins, grouping.Join{Left: min(a, b), Right: max(a, b), Separation: separation})
		return len(wholes) + len(expanded.Joins) - 1
	}
	nodes := slices.Repeat([]int{-1}, tree.Components())
	for component, whole := range wholes {
		if nodes[whole] < 0 {
			nodes[whole] = component
		} else {
			nodes[whole] = join(nodes[whole], component, 0)
		}
	}
	for _, j := range tree.Joins {
		nodes = append(nodes, join(nodes[j.Left], nodes[j.Right], j.Separation))
	}
	return expanded
}
