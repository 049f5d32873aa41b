package mixture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Regression describes the conditional distribution of each target, one to a column, given
// each row of predictors.
type Regression struct {
	Mean, StdDev *mat.Dense

	// Lower and Upper are the ends of the prediction interval, which leaves equal probability
	// in each tail. They are quantiles of the conditional mixture, not of a normal
	// approximation to it. They treat the model's parameters as known.
	Lower, Upper *mat.Dense

	// Levels has an entry for each target: nil for a number, and for a category the probability
	// of each level in each row. A category's Mean is its likeliest level, and the rest is NaN.
	Levels []*mat.Dense
}

// Regress predicts the target columns of the model from its predictor columns, with intervals
// that hold the given probability, such as 0.95. x has one column for each predictor, in
// that order. Missing predictors, and columns in neither list, are integrated out.
func (m *Mixture) Regress(ctx context.Context, x mat.Matrix, predictors, targets []int, level float64) (*Regression, error) {
	return m.composite().Regress(ctx, x, predictors, targets, level)
}

// Regress is as [Mixture.Regress], in the data's own units. An interval that ends on a pile holds
// more than the level. The predictors must hold none of the shares, or all but one, or all. A share can
// be a target only if the others determine it. Unlisted components take no part.
func (c *Composite) Regress(ctx context.Context, x mat.Matrix, predictors, targets []int, level float64) (*Regression, error) {
	if err := c.checkRegression(predictors, targets, level); err != nil {
		return nil, err
	}
	n, err := countRows(x, len(predictors))
	if err != nil {
		return nil, err
	}
	t := len(targets)
	r := &Regression{Mean: newDense(n, t), StdDev: newDense(n, t), Lower: newDense(n, t), Upper: newDense(n, t), Levels: make([]*mat.Dense, t)}
	for i, j := range targets {
		if column := c.encoding.columns[j]; column.named() {
			r.Levels[i] = newDense(n, len(column.Levels))
		}
	}
	rows := table{Matrix: x, columns: predictors, model: c}
	err = rows.eachGroup(ctx, n, func(g group) error {
		d, err := c.conditioner(g.given, slices.DeleteFunc(slices.Clone(targets), c.encoding.isShare))
		if err != nil {
			return err
		}
		d.confine()
		return rows.visit(g.rows, func(i int, row, z []float64) error {
			d.condition(z)
			return inRow(i, r.fill(i, row, targets, d, (1-level)/2))
		})
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (c *Composite) checkRegression(predictors, targets []int, level float64) error {
	if len(predictors) == 0 || len(targets) == 0 {
		return errors.New("a regression needs at least one predictor and one target")
	}
	if err := c.checkColumns(slices.Concat(predictors, targets)); err != nil {
		return err
	}
	if !(level > 0 && level < 1) {
		return fmt.Errorf("the level of the intervals is %g: want a probability between 0 and 1", level)
	}
	known := slices.DeleteFunc(slices.Clone(predictors), func(j int) bool { return !c.encoding.isShare(j) })
	if (len(known) > 0 || slices.ContainsFunc(targets, c.encoding.isShare)) && len(known) < len(c.encoding.shares.Columns)-1 {
		return fmt.Errorf("%w, so a regression that uses any needs all but one of them as predictors", ErrShares)
	}
	return nil
}

// fill sets row i, which is given with the share that it implies.
func (r *Regression) fill(i int, row []float64, targets []int, d *conditioner, tail float64) error {
	next := 0
	for j, target := range targets {
		var u *univariate
		switch {
		case !d.model.encoding.isShare(target):
			u, next = d.univariate(next), next+1
		case math.IsNaN(row[target]):
			return fmt.Errorf("it lacks a share that its target needs, since %w", ErrShares)
		default:
			u = &univariate{column: &Column{Values: row[target : target+1]}, codes: []float64{1}}
		}
		var mean float64
		deviation, lower, upper := math.NaN(), math.NaN(), math.NaN()
		switch {
		case u.column.named():
			mean = u.expected()
			r.Levels[j].SetRow(i, u.codes)
		case slices.ContainsFunc(u.terms, func(t term) bool { return math.IsInf(t.deviation(), 1) }):
			return errors.New("its target has no deviation: the tails of the model are too heavy unless a numeric predictor is given")
		default:
			if mean, deviation = u.moments(); allFinite(mean, deviation) {
				lower, upper = u.quantile(tail, lowerTail), u.quantile(tail, upperTail)
			}
			if !allFinite(lower, upper) {
				return errTooFar
			}
		}
		r.Mean.Set(i, j, mean)
		r.StdDev.Set(i, j, deviation)
		r.Lower.Set(i, j, lower)
		r.Upper.Set(i, j, upper)
	}
	return nil
}

// newDense is mat.NewDense, but allows no rows.
func newDense(rows, columns int) *mat.Dense {
	if rows == 0 {
		return &mat.Dense{}
	}
	return mat.NewDense(rows, columns, nil)
}
