package auto

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/grouping"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/vb"
)

// A candidate is a way to model the rows, with its fit to some of them.
type candidate struct {
	space     Space
	family    fit.Family
	structure mixture.Structure // unless the settings have one; it may be left open

	fit      fit.Result // a *vb.Result or a *Classes, in the space
	evidence float64    // its objective, in the data's units

	// These follow from the rows on which the candidate was last grouped.
	tree                 *grouping.Tree
	components, clusters []int
}

func (c *candidate) isPlain() bool { return c.space.isPlain() && c.family != fit.StudentT }

// run fits the candidate's components to rows that are in its space.
func (c *candidate) run(ctx context.Context, encoded rows.Source, s *Settings, components int, control fit.Control) error {
	levels := c.space.Encoding.Codes()
	if c.space.Encoding.Numeric() == 0 {
		classes, err := fitClasses(ctx, encoded, levels, components, control)
		if err == nil {
			c.fit, c.evidence = classes, classes.ELBO
		}
		return err
	}
	settings := &vb.Settings{MaxComponents: components, Covariance: cmp.Or(s.Covariance, c.structure), Rank: s.Rank, Control: control}
	if c.family == fit.StudentT {
		settings.Family = c.family
	}
	if len(levels) > 0 {
		settings.Levels = levels
	}
	result, err := vb.FitSource(ctx, encoded, settings)
	if err == nil {
		c.fit, c.evidence = result, result.ELBO.Total+result.ELBO.LogHyperprior
	}
	return c.space.locate(err)
}

// runOn is run for some rows in the data's units.
func (c *candidate) runOn(ctx context.Context, some *sample.Rows, s *Settings, control fit.Control) error {
	encoded, logJacobians := c.space.of(some)
	source, err := c.space.load(matrixOf(encoded), encoded.Weights)
	if err == nil {
		err = c.run(ctx, source, s, 0, control)
	}
	c.evidence += floats.Dot(logJacobians, some.Weights)
	return err
}

// group makes the tree of the components, as some rows in the data's units show it.
func (c *candidate) group(ctx context.Context, some *sample.Rows, threads int) (err error) {
	encoded, _ := c.space.of(some)
	var shares mat.Dense
	if err := c.fit.Density().WithThreads(threads).Responsibilities(ctx, &shares, matrixOf(encoded)); err != nil {
		return err
	}
	var points mat.Matrix
	if _, k := shares.Dims(); c.fit.Common().LowRank == nil {
		points = c.coordinates(encoded)
	} else if k > 1 {
		if points, err = lowrank.Coordinates(ctx, matrixOf(encoded), some.Weights); err != nil {
			return err
		}
	}
	if c.tree, err = grouping.FromResponsibilities(ctx, &shares, points, some.Weights); err != nil {
		return err
	}
	c.components = make([]int, some.Len())
	for i := range c.components {
		c.components[i] = floats.MaxIdx(shares.RawRowView(i))
	}
	c.clusters = lists.Pick(c.tree.Default(), c.components)
	return nil
}

// mostIndicators limits the columns in which categories are looked at.
const mostIndicators = 256

// coordinates returns the points in which to look for valleys between components: the numeric
// columns, and an indicator for each level of the categorical ones. Piles have none, since they
// must not part a cluster.
func (c *candidate) coordinates(encoded *sample.Rows) mat.Matrix {
	e, z := c.space.Encoding, matrixOf(encoded)
	type indicator struct {
		column int
		code   float64
	}
	var indicators []indicator
	columns, sources := e.Columns(), e.Sources()
	for t, codes := range e.Codes() {
		if column := e.Numeric() + t; columns[sources[column]].Piles == nil && len(indicators)+codes <= mostIndicators {
			for code := range codes - oneIf(codes == 2) {
				indicators = append(indicators, indicator{column, float64(code)})
			}
		}
	}
	if e.Numeric()+len(indicators) == 0 {
		return nil
	}
	if indicators == nil {
		return z.Slice(0, encoded.Len(), 0, e.Numeric())
	}
	points := mat.NewDense(encoded.Len(), e.Numeric()+len(indicators), nil)
	for i := range encoded.Len() {
		row, point := encoded.Row(i), points.RawRowView(i)
		copy(point, row[:e.Numeric()])
		for t, at := range indicators {
			if point[e.Numeric()+t] = float64(oneIf(row[at.column] == at.code)); math.IsNaN(row[at.column]) {
				point[e.Numeric()+t] = math.NaN()
			}
		}
	}
	return points
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// densityOf returns the density, in the data's units, of a fit in a space, with the given cluster
// for each component.
func densityOf(components fit.Result, space Space, clusters []int) (*mixture.Composite, error) {
	composite, err := mixture.Compose(components.Density())
	if err != nil {
		return nil, err
	}
	parts := composite.Parts()
	parts.Encoding, parts.Clusters = space.Encoding, clusters
	return mixture.NewComposite(parts)
}
