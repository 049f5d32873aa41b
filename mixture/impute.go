package mixture

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/special"
)

// Impute returns a copy of x with each missing value replaced by its mean, given the rest of
// its row. That has the least squared error, but understates the spread: to analyse the
// completed table, use several from ImputeRandom.
func (m *Mixture) Impute(ctx context.Context, x mat.Matrix) (*mat.Dense, error) {
	return m.impute(ctx, x, func(dst []float64, c *conditioner, _ int) {
		for i := range dst {
			dst[i] = c.mean(i)
		}
	})
}

// ImputeRandom returns a copy of x with the missing values of each row drawn jointly from their
// distribution given the rest of it. Each call takes one number from src. A nil src means the
// source that Rand uses.
func (m *Mixture) ImputeRandom(ctx context.Context, x mat.Matrix, src rand.Source) (*mat.Dense, error) {
	var seed uint64
	m.using(src, func(rng *rand.Rand) { seed = rng.Uint64() })
	return m.impute(ctx, x, func(dst []float64, c *conditioner, row int) {
		rng := rand.New(rand.NewPCG(seed, special.Mix(uint64(row))))
		k := choose(floats.CumSum(make([]float64, len(c.weights)), c.weights), rng)
		if k == m.Len() {
			c.noise.draw(dst, rng)
			return
		}
		drawNormal(dst, c.factors[k], rng)
		floats.Add(dst, c.means[k])
	})
}

// impute calls fill for the missing values of each incomplete row.
func (m *Mixture) impute(ctx context.Context, x mat.Matrix, fill func(dst []float64, c *conditioner, row int)) (*mat.Dense, error) {
	groups, n, err := groupByPattern(x, m.dim)
	if err != nil {
		return nil, err
	}
	if n == 0 {
		return &mat.Dense{}, nil
	}
	filled := mat.DenseCopyOf(x)
	err = parallel.For(ctx, m.threads, len(groups), func(_, index int) error {
		g := groups[index]
		if len(g.missing) == 0 {
			return nil
		}
		c, err := m.conditioner(g.observed, g.missing)
		if err != nil {
			return err
		}
		values := make([]float64, len(g.missing))
		g.condition(c, x, func(i int) {
			fill(values, c, i)
			for position, j := range g.missing {
				filled.Set(i, j, values[position])
			}
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return filled, nil
}
