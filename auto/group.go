package auto

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/grouping"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/sample"
)

// mostIndicators limits the columns in which categories are looked at.
const mostIndicators = 256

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
		points = lowrank.Coordinates(c.fit.Common().LowRank.Density, encoded, places)
	default:
		points = v.coordinates(c.space, some.Subset(places))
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
// pieces. The cut that would have been the default becomes the alternative.
func keepApart(tree *grouping.Tree) {
	if tree.Clusters == tree.Components() {
		return
	}
	tree.Clusters, tree.Alternatives = tree.Components(), []int{tree.Clusters}
	for i := range tree.Joins {
		tree.Joins[i].Separation++
	}
}

// coordinates returns the points in which to look for valleys between components: the numeric
// columns, spread over their cells so that a grid has none, and an indicator for each level of the
// categorical ones. A pile at a limit is spread beyond it, and any other is missing.
func (v *survey) coordinates(space Space, some *sample.Rows) mat.Matrix {
	type indicator struct {
		column int
		code   float64
	}
	var indicators []indicator
	e := space.Encoding
	columns, sources := e.Columns(), e.Sources()
	for t, codes := range e.Codes() {
		if column := e.Numeric() + t; columns[sources[column]].IsCategorical() && len(indicators)+codes <= mostIndicators {
			for code := range codes - lists.OneIf(codes == 2) {
				indicators = append(indicators, indicator{column, float64(code)})
			}
		}
	}
	if e.Numeric()+len(indicators) == 0 {
		return nil
	}
	cells := make([]float64, some.D)
	for _, j := range sources[:e.Numeric()] {
		cells[j] = max(space.Cells[j], v.steps[j])
	}
	points := mat.NewDense(some.Len(), e.Numeric()+len(indicators), nil)
	row, encoded := make([]float64, some.D), make([]float64, space.width())
	random := rand.New(rand.NewPCG(0, 0))
	for i := range some.Len() {
		copy(row, some.Row(i))
		spreadOverCells(row, cells, columns, random.Uint64())
		for j, reach := range v.overhangs {
			if columns[j].Piles != nil && row[j] == v.ranges[j].Min {
				row[j] -= reach[0] * math.Abs(random.NormFloat64())
			} else if columns[j].Piles != nil && row[j] == v.ranges[j].Max {
				row[j] += reach[1] * math.Abs(random.NormFloat64())
			}
		}
		e.Encode(encoded, row)
		point := points.RawRowView(i)
		copy(point, encoded[:e.Numeric()])
		for t, at := range indicators {
			if point[e.Numeric()+t] = float64(lists.OneIf(encoded[at.column] == at.code)); math.IsNaN(encoded[at.column]) {
				point[e.Numeric()+t] = math.NaN()
			}
		}
	}
	return points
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
