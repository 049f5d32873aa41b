package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

const (
	// maxContrasts limits the clusters times the levels of one variable, whose test costs their cube.
	maxContrasts = 1000

	// maxCondition is the condition number of the classification errors past which their inverse
	// would magnify noise a million times, and the clusters cannot be told apart.
	maxCondition = 1e6
)

// A Variable is a column that a model was not fitted to.
type Variable struct {
	Name   string
	Values []float64 // one for each row; NaN is missing
	Levels []string  // nil for a number; otherwise Values are indices into it
}

// RelateSettings control [Relate]. Nil and the zero value both mean the defaults.
type RelateSettings struct {
	Level     float64       // of the intervals; 0.95 by default
	Weighting fit.Weighting // as for a fit
}

// A Relation says how a variable differs between the clusters.
type Relation struct {
	Variable string
	Levels   []string
	Rows     int // that have the variable

	// Means[k] has the variable's mean in cluster k or, for categories, the share of each level.
	// Uncorrected has the same for the rows that are assigned to k.
	Means       [][]Interval
	Uncorrected [][]float64

	// The χ² test that all the clusters are alike in the variable: Wald's for a number, and the
	// score test for categories. P is NaN if nothing varies.
	Statistic float64
	Dof       int
	P         float64
}

// Relate compares the clusters in other variables, by the method of Bolck, Croon and Hagenaars
// with Vermunt's weights. Comparing the assigned rows would pull the means together, since some
// are assigned wrongly. If D[t,s] is the chance that a row of cluster t is assigned to s, a row
// that is assigned to s here counts towards t with the weight D⁻¹[s,t], which undoes that.
//
// It assumes that, within a cluster, the variable is independent of the model's columns. The
// standard errors are sandwich estimates, which take the model as known.
func Relate(ctx context.Context, density mixture.Density, x mat.Matrix, weights []float64, variables []Variable, settings *RelateSettings) ([]Relation, error) {
	settings = cmp.Or(settings, &RelateSettings{})
	b, err := (&BootstrapSettings{Level: settings.Level}).withDefaults(2)
	if err != nil {
		return nil, err
	}
	if density.Len() < 2 {
		return nil, errors.New("the model has one cluster, so there is nothing to compare")
	}
	data, err := newRowSet(x, weights)
	if err != nil {
		return nil, err
	}
	b.Weighting = settings.Weighting
	if _, data, err = b.asCounts(ctx, data); err != nil {
		return nil, err
	}
	c := corrector{rowSet: data, assigned: make([]int, data.len()), clusters: density.Len()}
	classes, err := data.classify(ctx, density, func(row, class int) { c.assigned[row] = class })
	if err != nil {
		return nil, err
	}
	if err := c.invert(classes); err != nil {
		return nil, err
	}
	relations := make([]Relation, len(variables))
	for i, v := range variables {
		if relations[i], err = c.relate(v, distuv.UnitNormal.Quantile((1+b.Level)/2)); cmp.Or(err, ctx.Err()) != nil {
			return nil, fmt.Errorf("%q: %w", v.Name, cmp.Or(err, ctx.Err()))
		}
	}
	return relations, nil
}

// A corrector holds what all variables share. Any noise is one more class, which is not reported.
type corrector struct {
	rowSet
	assigned []int // the class of each row
	clusters int
	inverse  mat.Dense // D⁻¹, by assigned class and true class
}

func (c *corrector) invert(classes *Classification) error {
	n := len(classes.Counts)
	if n > c.clusters && classes.Counts[c.clusters] == 0 {
		n-- // noise that has no row
	}
	if k := slices.Index(classes.Counts[:n], 0); k >= 0 {
		return fmt.Errorf("no row is most probably in cluster %d, so its errors cannot be corrected", k)
	}
	chances := mat.DenseCopyOf(classes.Joint.Slice(0, n, 0, n).T())
	for t := range n {
		floats.Scale(1/floats.Sum(chances.RawRowView(t)), chances.RawRowView(t))
	}
	if mat.Cond(chances, 1) > maxCondition {
		return errors.New("the clusters overlap too much for their errors to be corrected")
	}
	return c.inverse.Inverse(chances)
}

// relate works from the moments of the variable among the rows that are assigned to each class,
// since all those rows have the same weights.
func (c *corrector) relate(v Variable, z float64) (r Relation, err error) {
	r = Relation{Variable: v.Name, Levels: v.Levels}
	groups, err := c.moments(v, &r.Rows)
	if err != nil {
		return r, err
	}
	// μₜ = Σₛ u[s,t] Nₛ z̄ₛ, where u is D⁻¹ with its columns scaled so that Σₛ u[s,t] Nₛ = 1.
	u := mat.NewDense(len(groups), c.clusters, nil)
	for t := range c.clusters {
		var total float64
		for s, g := range groups {
			total += c.inverse.At(s, t) * g.Count
		}
		if groups[t].Count <= 1 || !(total > 0) {
			return r, fmt.Errorf("too few rows of cluster %d have a value", t)
		}
		for s := range groups {
			u.Set(s, t, c.inverse.At(s, t)/total)
		}
	}
	means, covariance := corrected(u, groups)
	centres, errs, least, most := means, covariance, math.Inf(-1), math.Inf(1)
	if v.Levels != nil { // a share near 0 or 1 says little of its own variance
		centres, errs = corrected(u, adjusted(groups, z))
		_, covariance = corrected(u, pooled(groups))
		least, most = 0, 1
	}
	for t := range c.clusters {
		q := len(groups[t].Mean)
		r.Means, r.Uncorrected = append(r.Means, make([]Interval, q)), append(r.Uncorrected, groups[t].Mean)
		for i, centre := range centres.RawRowView(t) {
			e := math.Sqrt(max(errs.At(t*q+i, t*q+i), 0))
			r.Means[t][i] = Interval{Estimate: means.At(t, i), StdErr: e, Low: min(max(centre-z*e, least), most), High: max(min(centre+z*e, most), least)}
		}
	}
	r.Statistic, r.Dof = chiSquare(means, covariance)
	if r.P = math.NaN(); r.Dof > 0 {
		r.P = distuv.ChiSquared{K: float64(r.Dof)}.Survival(r.Statistic)
	}
	return r, nil
}

// corrected returns the clusters' means μ, and the covariance of all their entries:
// Cov(μₜ, μₜ') = Σₛ u[s,t] u[s,t'] Σ (z - μₜ)(z - μₜ')ᵀ, over the rows assigned to s.
func corrected(u *mat.Dense, groups []rows.Moments) (means, covariance *mat.Dense) {
	k, q := u.RawMatrix().Cols, len(groups[0].Mean)
	means, covariance = mat.NewDense(k, q, nil), mat.NewDense(k*q, k*q, nil)
	for t := range k {
		for s, g := range groups {
			floats.AddScaled(means.RawRowView(t), u.At(s, t)*g.Count, g.Mean)
		}
	}
	covariance.Apply(func(a, b int, sum float64) float64 {
		t, i, other, j := a/q, a%q, b/q, b%q
		for s, g := range groups {
			sum += u.At(s, t) * u.At(s, other) * (g.Scatter[i*q+j] + g.Count*(g.Mean[i]-means.At(t, i))*(g.Mean[j]-means.At(other, j)))
		}
		return sum
	}, covariance)
	return means, covariance
}

// indicators returns the moments of the levels' indicators in rows with the shares p. Their scatter
// is N (diag p - p pᵀ).
func indicators(count float64, p []float64) rows.Moments {
	g := rows.Moments{Count: count, Mean: p, Scatter: make([]float64, len(p)*len(p))}
	for i, share := range p {
		floats.AddScaled(g.Scatter[i*len(p):][:len(p)], -count*share, p)
		g.Scatter[i*len(p)+i] += count * share
	}
	return g
}

// adjusted gives each share z²/2 more rows for it and as many against, as Agresti and Coull do.
func adjusted(groups []rows.Moments, z float64) (all []rows.Moments) {
	for _, g := range groups {
		kept := g.Count / (g.Count + z*z)
		p := floats.ScaleTo(make([]float64, len(g.Mean)), kept, g.Mean)
		floats.AddConst((1-kept)/2, p)
		g = indicators(g.Count, p)
		floats.Scale(kept, g.Scatter)
		all = append(all, g)
	}
	return all
}

// pooled gives every class the shares of all the rows. Where no row is in doubt, the test with
// that covariance is Pearson's.
func pooled(groups []rows.Moments) (all []rows.Moments) {
	p := make([]float64, len(groups[0].Mean))
	for _, g := range groups {
		floats.AddScaled(p, g.Count, g.Mean)
	}
	floats.Scale(1/floats.Sum(p), p)
	for _, g := range groups {
		all = append(all, indicators(g.Count, p))
	}
	return all
}

// moments returns those of a number, or of the indicators of the levels, in each assigned class.
func (c *corrector) moments(v Variable, observed *int) ([]rows.Moments, error) {
	q := max(len(v.Levels), 1)
	switch {
	case len(v.Values) != c.len():
		return nil, fmt.Errorf("there are %d values for %d rows", len(v.Values), c.len())
	case q*c.clusters > maxContrasts:
		return nil, fmt.Errorf("%d levels in %d clusters are past the limit of %d pairs", q, c.clusters, maxContrasts)
	}
	classes, _ := c.inverse.Dims()
	groups := make([]rows.Moments, classes)
	for s := range groups {
		groups[s] = rows.Moments{Mean: make([]float64, q), Scatter: make([]float64, q*q)}
	}
	for row, value := range v.Values {
		weight := lists.Weight(c.weights, row)
		switch {
		case math.IsNaN(value) || weight == 0:
			continue
		case math.Abs(value) > rows.MaxMagnitude, v.Levels != nil && (value < 0 || int(value) >= q || value != math.Trunc(value)):
			return nil, rows.Errorf("%v holds %g, which is out of range", rows.Row(row), value)
		case v.Levels == nil:
			groups[c.assigned[row]].Add(rows.Moments{Count: weight, Mean: v.Values[row:][:1]}, 1)
		default:
			groups[c.assigned[row]].Mean[int(value)] += weight
		}
		*observed++
	}
	for s := 0; v.Levels != nil && s < classes; s++ {
		counts := groups[s].Mean // so far
		total := floats.Sum(counts)
		groups[s] = indicators(total, floats.ScaleTo(counts, 1/cmp.Or(total, 1), counts))
	}
	return groups, nil
}

// chiSquare tests that the rows of means are equal, by their differences from the first. Shares that
// sum to 1 make the covariance singular, so the statistic takes its generalised inverse, and the
// degrees of freedom are its rank.
func chiSquare(means, covariance *mat.Dense) (statistic float64, dof int) {
	const negligible = 1e-12 // of the largest eigenvalue: rounding error

	k, q := means.Dims()
	n := (k - 1) * q
	differences, spread, largest := make([]float64, n), make([]float64, n*n), 0.0
	for a := range n {
		differences[a] = means.At(1+a/q, a%q) - means.At(0, a%q)
		largest = max(largest, math.Abs(means.At(0, a%q)), math.Abs(differences[a]))
		for b := range n {
			spread[a*n+b] = covariance.At(q+a, q+b) - covariance.At(q+a, b%q) - covariance.At(a%q, q+b) + covariance.At(a%q, b%q)
		}
	}
	values, vectors, _ := linalg.Eigen(spread, n)
	least := max(negligible*floats.Max(values), negligible*largest*negligible*largest)
	for i, value := range values {
		if along := floats.Dot(vectors[i*n:][:n], differences); value > least {
			statistic, dof = statistic+along*along/value, dof+1
		} else if math.Abs(along) > math.Sqrt(negligible)*largest { // a difference without any error
			statistic, dof = math.Inf(1), dof+1
		}
	}
	return statistic, dof
}
