package mixture

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/rows"
)

// Quantile returns the value that a column is at or below with probability p, which is
// between 0 and 1.
func (m *Mixture) Quantile(column int, p float64) (float64, error) {
	return m.composite().Quantile(column, p)
}

// Quantile returns the least value that a numeric column is at or below with probability p,
// which is between 0 and 1.
func (c *Composite) Quantile(column int, p float64) (float64, error) {
	if err := c.checkColumns([]int{column}); err != nil {
		return 0, err
	}
	switch {
	case !(p > 0 && p < 1):
		return 0, fmt.Errorf("a quantile at %g: want a probability between 0 and 1", p)
	case c.encoding.columns[column].named():
		return 0, rows.Errorf("%v is categorical, so it has no quantiles", rows.Column(column))
	case c.encoding.isShare(column):
		return 0, errSharesApart
	}
	d, err := c.unconditional([]int{column})
	if err != nil {
		return 0, err
	}
	if p > 0.5 {
		return d.univariate(0).quantile(1-p, upperTail), nil
	}
	return d.univariate(0).quantile(p, lowerTail), nil
}

// unconditional returns the distribution of the targets, given nothing.
func (c *Composite) unconditional(targets []int) (*conditioner, error) {
	d, err := c.conditioner(nil, targets)
	if err == nil {
		d.condition(slices.Repeat([]float64{math.NaN()}, c.encoding.width()))
	}
	return d, err
}

// A univariate is the distribution of one column of the data.
type univariate struct {
	column *Column
	terms  []term    // in transformed units; their weights sum to the probability of no pile
	codes  []float64 // the probability of each code, if the column has any
}

// A term is a shape with a location, a scale and a weight.
type term struct {
	weight, location, scale float64
	*shape
}

// moments returns the mean and the deviation in the data's units. Those of a category are of its codes.
func (u *univariate) moments() (mean, deviation float64) {
	var total float64
	add := func(weight, centre, spread float64) { // pools the groups, with no square that could overflow
		if weight == 0 {
			return
		}
		total += weight
		share, shift := weight/total, centre-mean
		mean += share * shift
		deviation = math.Hypot(math.Sqrt(1-share)*math.Hypot(deviation, math.Sqrt(share)*shift), math.Sqrt(share)*spread)
	}
	for _, t := range u.terms {
		if u.column.Transform.IsIdentity() {
			add(t.weight, t.location, t.scale*t.deviation())
			continue
		}
		centre, spread := u.integrate(t)
		add(t.weight, centre, spread)
	}
	atoms, first := u.column.atoms()
	for code, p := range u.codes {
		if u.column.named() {
			add(p, float64(code), 0)
		} else if code >= first {
			add(p, atoms[code-first], 0)
		}
	}
	return mean, deviation
}

// integrate returns the mean and the deviation of a term in the data's units, by quadrature.
func (u *univariate) integrate(t term) (mean, deviation float64) {
	values := borrow(len(t.withNodes().nodes))
	defer scratch.Put(values)
	for i, z := range t.nodes {
		(*values)[i] = u.column.Transform.Inverse(t.location + t.scale*z)
	}
	mean = floats.Dot(*values, t.weights)
	for i, w := range t.weights {
		(*values)[i] = math.Sqrt(w) * ((*values)[i] - mean)
	}
	if math.IsInf(t.deviation(), 1) { // the map is linear in the tails
		return mean, math.Inf(1)
	}
	return mean, length(*values)
}

// expected returns the mean of a number, or the likeliest level of a category.
func (u *univariate) expected() (mean float64) {
	switch {
	case u.column.named():
		return float64(floats.MaxIdx(u.codes))
	case u.column.linear():
		for _, t := range u.terms {
			mean += t.weight * t.location
		}
	default:
		mean, _ = u.moments()
	}
	return mean
}

// A tail is an end of a distribution. The upper one is the lower one of the mirror image,
// which keeps small probabilities exact at both ends.
type tail float64

const (
	lowerTail tail = 1
	upperTail tail = -1
)

// mass returns the terms' probability below y and their density at y, for the mixture times side.
func (u *univariate) mass(y float64, side tail) (below, density float64) {
	for _, t := range u.terms {
		own, height := t.mass((y - float64(side)*t.location) / t.scale)
		below, density = below+t.weight*own, density+t.weight*height/t.scale
	}
	return below, density
}

// quantile returns the value that cuts off probability p in a tail.
func (u *univariate) quantile(p float64, side tail) float64 {
	piles, first := u.column.atoms()
	f := u.column.Transform
	for i := range piles {
		if side == upperTail {
			i = len(piles) - 1 - i
		}
		outside, _ := u.mass(float64(side)*f.Forward(piles[i]), side)
		if p <= outside {
			break
		}
		if p -= u.codes[first+i]; p <= outside {
			return piles[i]
		}
	}
	return f.Inverse(float64(side) * u.solve(p, side))
}

// solve returns the y with probability p of the terms below it, for the mixture times side. It lies
// between the least and the greatest of the terms' own quantiles. Newton's method starts from their
// weighted mean, and gives way to bisection whenever it leaves that bracket or stops gaining.
func (u *univariate) solve(p float64, side tail) float64 {
	low, high, y, total := math.Inf(1), math.Inf(-1), 0.0, 1.0
	if len(u.codes) > 0 {
		total = u.codes[0]
	}
	for _, t := range u.terms {
		q := float64(side)*t.location + t.quantile(min(p/total, 1-roundoff))*t.scale
		low, high, y = min(low, q), max(high, q), y+t.weight/total*q
	}
	y = min(max(y, low), high)
	for lastStep := math.Inf(1); low < high; {
		below, density := u.mass(y, side)
		if math.Abs(below-p) <= 1e-12*p {
			return y
		}
		if below < p {
			low = y
		} else {
			high = y
		}
		next := y + (p-below)/density
		if !(next > low && next < high && math.Abs(next-y) < lastStep/2) {
			next = low + (high-low)/2
		}
		if !(next > low && next < high) { // no number is left between them
			return y
		}
		y, lastStep = next, math.Abs(next-y)
	}
	return y
}
