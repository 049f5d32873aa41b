package mixture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/special"
)

// A Regression describes the conditional distribution of each target, one to a column, given
// each row of predictors.
type Regression struct {
	Mean, StdDev *mat.Dense

	// Lower and Upper are the ends of the prediction interval, which leaves equal probability
	// in each tail. They are quantiles of the conditional mixture, not of a normal
	// approximation to it. They treat the model's parameters as known.
	Lower, Upper *mat.Dense
}

// Regress predicts the target columns of the model from its predictor columns, with intervals
// that hold the given probability, such as 0.95. x has one column for each predictor, in
// that order. Missing predictors, and columns in neither list, are integrated out.
func (m *Mixture) Regress(ctx context.Context, x mat.Matrix, predictors, targets []int, level float64) (*Regression, error) {
	if len(predictors) == 0 || len(targets) == 0 {
		return nil, errors.New("a regression needs at least one predictor and one target")
	}
	if err := m.checkColumns(slices.Concat(predictors, targets)); err != nil {
		return nil, err
	}
	if !(level > 0 && level < 1) {
		return nil, fmt.Errorf("the level of the intervals is %g: want a probability between 0 and 1", level)
	}
	groups, n, err := groupByPattern(x, len(predictors))
	if err != nil {
		return nil, err
	}
	t := len(targets)
	r := &Regression{Mean: newDense(n, t), StdDev: newDense(n, t), Lower: newDense(n, t), Upper: newDense(n, t)}
	err = parallel.For(ctx, m.threads, len(groups), func(_, g int) error {
		c, err := m.conditioner(pick(predictors, groups[g].observed), targets)
		if err == nil {
			r.fill(c, groups[g], x, (1-level)/2)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Regression) fill(c *conditioner, g group, x mat.Matrix, tail float64) {
	deviations := make([][]float64, len(c.means))
	for k := range deviations {
		deviations[k] = linalg.Diagonal(c.covariance(k), len(c.targets))
		for j, v := range deviations[k] {
			deviations[k][j] = math.Sqrt(v)
		}
	}
	var u univariate
	g.condition(c, x, func(i int) {
		for j := range c.targets {
			u.set(c.weights, c.noise, j, func(k int) (float64, float64) { return c.means[k][j], deviations[k][j] })
			mean := c.mean(j)
			r.Mean.Set(i, j, mean)
			r.StdDev.Set(i, j, u.deviationAbout(mean))
			r.Lower.Set(i, j, u.quantile(tail, lowerTail))
			r.Upper.Set(i, j, u.quantile(tail, upperTail))
		}
	})
}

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

// A group is a set of rows that lack the same columns.
type group struct{ rows, observed, missing []int }

// groupByPattern checks x and returns its rows in groups, and how many rows there are. Groups
// are small enough to share among threads, and large enough to repay a factorisation.
func groupByPattern(x mat.Matrix, columns int) (groups []group, n int, err error) {
	if n, err = countRows(x, columns); err != nil {
		return nil, 0, err
	}
	size := max(2048, 8*columns)
	open := map[string]int{}
	row, pattern := make([]float64, columns), make([]byte, columns)
	for i := range n {
		if err := checkValues(mat.Row(row, i, x)); err != nil {
			return nil, 0, fmt.Errorf("row %d, %w", i+1, err)
		}
		clear(pattern)
		for j, v := range row {
			if math.IsNaN(v) {
				pattern[j] = 1
			}
		}
		g, ok := open[string(pattern)]
		if !ok || len(groups[g].rows) == size {
			observed, missing := splitMissing(row)
			g, groups = len(groups), append(groups, group{observed: observed, missing: missing})
			open[string(pattern)] = g
		}
		groups[g].rows = append(groups[g].rows, i)
	}
	return groups, n, nil
}

// condition conditions c on each row of the group in turn, and visits it.
func (g group) condition(c *conditioner, x mat.Matrix, visit func(row int)) {
	values := make([]float64, len(g.observed))
	for _, i := range g.rows {
		for position, j := range g.observed {
			values[position] = x.At(i, j)
		}
		c.condition(values)
		visit(i)
	}
}

// newDense is mat.NewDense, but allows no rows.
func newDense(rows, columns int) *mat.Dense {
	if rows == 0 {
		return &mat.Dense{}
	}
	return mat.NewDense(rows, columns, nil)
}
