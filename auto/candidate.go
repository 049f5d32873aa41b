package auto

import (
	"cmp"
	"context"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/grouping"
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

	coarse bool      // its search is a quick one
	start  fit.Start // of its search, if that goes on from another fit

	placed *placement // some rows in the space, kept since several steps read the same ones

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

// A placement is some rows in a space.
type placement struct {
	of, rows    *sample.Rows // in the data's units, and in the space
	logJacobian float64      // of them all
	source      func() (rows.Source, error)
}

// place returns some rows in the candidate's space.
func (c *candidate) place(some *sample.Rows) *placement {
	if space := c.space; c.placed == nil || c.placed.of != some {
		encoded, logJacobians := space.of(some, 1)
		c.placed = &placement{some, encoded, floats.Dot(logJacobians, some.Weights), sync.OnceValues(func() (rows.Source, error) {
			return space.load(matrixOf(encoded), encoded.Weights)
		})}
	}
	return c.placed
}

// runOn is run for some rows in the data's units.
func (c *candidate) runOn(ctx context.Context, some *sample.Rows, s *Settings, components int, control fit.Control) error {
	placed := c.place(some)
	source, err := placed.source()
	if err == nil {
		err = c.run(ctx, source, s, components, control)
	}
	c.evidence += placed.logJacobian
	return err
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
