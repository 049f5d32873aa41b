package mixture

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

// Impute returns a copy of x with each missing value replaced by its mean, given the rest of
// its row. That has the least squared error, but understates the spread: to analyse the
// completed table, use several from ImputeRandom.
func (m *Mixture) Impute(ctx context.Context, x mat.Matrix) (*mat.Dense, error) {
	return m.composite().Impute(ctx, x)
}

// ImputeRandom returns a copy of x with the missing values of each row drawn jointly from their
// distribution given the rest of it. Each call takes one number from src. A nil src means the
// source that Rand uses.
func (m *Mixture) ImputeRandom(ctx context.Context, x mat.Matrix, src rand.Source) (*mat.Dense, error) {
	return m.composite().ImputeRandom(ctx, x, src)
}

// Impute is as [Mixture.Impute], with means in the data's own units. A category gets its likeliest
// level. The means of a row that lacks several shares are simulated, from a fixed seed. Unlisted
// components take no part.
func (c *Composite) Impute(ctx context.Context, x mat.Matrix) (*mat.Dense, error) {
	x, err := c.withShares(ctx, x, 0, func(row []float64, _ *rand.Rand) error { return c.averageShares(ctx, row, rand.New(rand.NewPCG(0, 0))) })
	if err != nil {
		return nil, err
	}
	return c.impute(ctx, x, func(row []float64, d *conditioner, _ int) {
		for i, j := range d.targets {
			row[j] = d.univariate(i).expected()
		}
	})
}

// ImputeRandom is as [Mixture.ImputeRandom]. Unlisted components take no part.
func (c *Composite) ImputeRandom(ctx context.Context, x mat.Matrix, src rand.Source) (*mat.Dense, error) {
	var seed uint64
	c.terms.using(src, func(rng *rand.Rand) { seed = rng.Uint64() })
	x, err := c.withShares(ctx, x, seed, c.drawShares)
	if err != nil {
		return nil, err
	}
	return c.impute(ctx, x, func(row []float64, d *conditioner, i int) {
		d.draw(row, rand.New(rand.NewPCG(seed, special.Mix(uint64(i)))))
	})
}

var errTooFar = errors.New("it lies so far from the model that the answer overflows")

// impute calls fill for each incomplete row.
func (c *Composite) impute(ctx context.Context, x mat.Matrix, fill func(row []float64, d *conditioner, i int)) (*mat.Dense, error) {
	n, err := countRows(x, c.Dim())
	if err != nil {
		return nil, err
	}
	t, filled := table{Matrix: x, model: c}, newDense(n, c.Dim())
	err = t.eachGroup(ctx, n, func(g group) (err error) {
		var d *conditioner
		if len(g.missing) > 0 {
			if d, err = c.conditioner(g.given, g.missing); err != nil {
				return err
			}
			d.confine()
		}
		return t.visit(g.rows, func(i int, row, z []float64) error {
			if d != nil {
				d.condition(z)
				fill(row, d, i)
			}
			if filled.SetRow(i, row); !allFinite(row...) {
				return inRow(i, errTooFar)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return filled, nil
}

func allFinite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !finite(x) })
}

// inRow says which row an error is about, if there is one.
func inRow(i int, err error) error {
	if err == nil {
		return nil
	}
	return rows.Errorf("%v: %w", rows.Row(i), err)
}
