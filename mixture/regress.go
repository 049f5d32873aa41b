package mixture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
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
		c, err := m.conditioner(lists.Pick(predictors, groups[g].observed), targets)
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

// newDense is mat.NewDense, but allows no rows.
func newDense(rows, columns int) *mat.Dense {
	if rows == 0 {
		return &mat.Dense{}
	}
	return mat.NewDense(rows, columns, nil)
}
