package transform

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/lists"
)

const (
	// powerReach is how far from the log (Box-Cox) or the identity (Yeo-Johnson) a power is
	// sought. Beyond it, a few extreme values decide the power.
	powerReach = 2

	// How finely a power and the logarithm of a scale are sought: below what data can tell.
	powerResolution, scaleResolution = 0.005, 0.1

	// lowShare marks what counts as a small value: that quantile of the positive ones. The very
	// smallest would put an outlier at one end of the transformed column.
	lowShare = 0.05

	// margin is how far the edges lie outside the data, in deviations of the transformed values.
	// The extremes are themselves some three deviations out, so a Gaussian puts under one part
	// in a million beyond an edge.
	margin = 2
)

// Fit returns the map of a kind that suits the values. NaN is skipped, and so is a value of zero
// weight. Nil weights mean ones.
//
// Log and BoxCox are shifted only if a value is not positive; counts get log(x + 1). Logit is on
// 0 to 1 or 0 to 100 if that holds the values, and otherwise on their range; an end that they touch
// is moved out. A power, or the scale of Asinh, is the one under which the values are likeliest,
// Jacobian included, if each group is Gaussian. groups labels the values from 0; nil means one group.
func Fit(kind Kind, values, weights []float64, groups []int) (Map, error) {
	m := Map{Kind: kind, Scale: 1}
	if m.IsIdentity() {
		return Map{}, nil
	}
	c, err := newColumn(values, weights, groups)
	if err != nil {
		return Map{}, err
	}
	least, greatest := c.values[0], c.values[len(c.values)-1]
	m.Low, m.High = least, greatest
	switch kind {
	case Log:
		m.Shift = c.floor(min(0, least))
	case BoxCox:
		m.Shift = c.floor(min(0, least))
		m.Scale = c.median() - m.Shift
		m = c.likeliest(powerResolution, -powerReach, powerReach, func(power float64) Map { m.Power = power; return m })
	case YeoJohnson: // standardised, so that the units do not matter
		m.Shift, m.Scale = c.median(), stat.PopStdDev(c.values, c.weights)
		m = c.likeliest(powerResolution, 1-powerReach, 1+powerReach, func(power float64) Map { m.Power = power; return m })
	case Asinh:
		m = c.likeliest(scaleResolution, math.Log(c.smallStep(0)), math.Log(max(-least, greatest)), func(t float64) Map { m.Scale = math.Exp(t); return m })
	case Logit:
		bottom, top := least, greatest
		if least >= 0 && greatest <= 1 {
			bottom, top = 0, 1
		} else if least >= 0 && greatest <= 100 {
			bottom, top = 0, 100
		}
		if top == greatest {
			top += c.smallStep(top)
		}
		m.Shift = c.floor(bottom)
		m.Scale = top - m.Shift
	}
	if err := m.Validate(); err != nil {
		return Map{}, err
	}
	reach := margin * stat.PopStdDev(c.transformed(m), c.weights)
	m.Low, m.High = min(least, m.edge(least, -reach)), max(greatest, m.edge(greatest, reach))
	return m, nil
}

// edge returns the x that is a step from an extreme value in transformed units, or as much of the
// step as stays inside the range of the curve, which most powers bound.
func (m Map) edge(extreme, step float64) float64 {
	const clearance = 1.1 // at the bound itself the tangent is flat or upright
	for y := m.Forward(extreme); finite(step) && y+step != y; step /= clearance {
		if m.canEndAt(m.uncut(y + clearance*step)) {
			return m.uncut(y + step)
		}
	}
	return extreme
}

// A column is the values that count, in ascending order.
type column struct {
	values, weights []float64
	groups          []int
}

func newColumn(values, weights []float64, groups []int) (column, error) {
	if weights != nil && len(weights) != len(values) || groups != nil && len(groups) != len(values) {
		return column{}, fmt.Errorf("%d values, %d weights and %d groups: want as many of each", len(values), len(weights), len(groups))
	}
	type entry struct {
		value, weight float64
		group         int
	}
	entries := make([]entry, 0, len(values))
	for i, x := range values {
		e := entry{value: x, weight: lists.Weight(weights, i)}
		if groups != nil {
			e.group = groups[i]
		}
		if math.IsInf(x, 0) || e.weight < 0 || !finite(e.weight) || e.group < 0 || e.group >= len(values) {
			return column{}, fmt.Errorf("value %d is %g, of weight %g and group %d: want a finite value, "+
				"a weight that is not negative, and a group from 0 to %d", i+1, x, e.weight, e.group, len(values)-1)
		}
		if !math.IsNaN(x) && e.weight > 0 {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
	if len(entries) == 0 || entries[0].value == entries[len(entries)-1].value {
		return column{}, errors.New("a transform needs at least two different values")
	}
	var c column
	for _, e := range entries {
		c.values, c.weights, c.groups = append(c.values, e.value), append(c.weights, e.weight), append(c.groups, e.group)
	}
	return c, nil
}

func (c column) median() float64 { return stat.Quantile(0.5, stat.Empirical, c.values, c.weights) }

// floor returns bottom if every value is above it, and otherwise a point just below.
func (c column) floor(bottom float64) float64 {
	if c.values[0] > bottom {
		return bottom
	}
	return bottom - c.smallStep(bottom)
}

// smallStep returns a distance from a point that few values are within, other than those at it.
func (c column) smallStep(point float64) float64 {
	var distances, weights []float64
	for i, x := range c.values {
		if x != point {
			distances, weights = append(distances, math.Abs(x-point)), append(weights, c.weights[i])
		}
	}
	stat.SortWeighted(distances, weights)
	return stat.Quantile(lowShare, stat.Empirical, distances, weights)
}

func (c column) transformed(m Map) []float64 {
	y := make([]float64, len(c.values))
	for i, x := range c.values {
		y[i] = m.Forward(x)
	}
	return y
}

// logLikelihood returns, up to a constant, Σ log f′(x) - Σ over groups of (n/2) log var f(x).
// A group of equal values says nothing about the map.
func (c column) logLikelihood(m Map) (sum float64) {
	totals := make([]struct{ weight, mean, scatter, logJacobian float64 }, slices.Max(c.groups)+1)
	for i, x := range c.values {
		y, logDerivative := m.Apply(x)
		t, w := &totals[c.groups[i]], c.weights[i]
		shift, before := y-t.mean, t.weight
		t.weight += w
		t.mean += shift * (w / t.weight)
		t.scatter += before * (w / t.weight) * shift * shift
		t.logJacobian += w * logDerivative
	}
	for _, t := range totals {
		if t.scatter != 0 {
			sum += t.logJacobian - t.weight/2*math.Log(t.scatter/t.weight)
		}
	}
	if !finite(sum) {
		return math.Inf(-1)
	}
	return sum
}

// likeliest returns the best map of a family, by golden-section search from low to high.
func (c column) likeliest(resolution, low, high float64, family func(float64) Map) Map {
	a, b := high-(high-low)/math.Phi, low+(high-low)/math.Phi
	atA, atB := c.logLikelihood(family(a)), c.logLikelihood(family(b))
	for high-low > resolution {
		if atA > atB {
			high, b, atB = b, a, atA
			a = high - (high-low)/math.Phi
			atA = c.logLikelihood(family(a))
		} else {
			low, a, atA = a, b, atB
			b = low + (high-low)/math.Phi
			atB = c.logLikelihood(family(b))
		}
	}
	return family((low + high) / 2)
}
