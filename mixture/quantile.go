package mixture

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Quantile returns the value that a column is at or below with probability p, which is
// between 0 and 1.
func (m *Mixture) Quantile(column int, p float64) (float64, error) {
	if err := m.checkColumns([]int{column}); err != nil {
		return 0, err
	}
	if !(p > 0 && p < 1) {
		return 0, fmt.Errorf("a quantile at %g: want a probability between 0 and 1", p)
	}
	var u univariate
	u.set(m.shares(), m.noise, column, func(k int) (float64, float64) {
		return m.means[k][column], math.Sqrt(m.covariance(k, column, column))
	})
	if p > 0.5 {
		return u.quantile(1-p, upperTail), nil
	}
	return u.quantile(p, lowerTail), nil
}

// A univariate is a mixture on one column.
type univariate []term

// A term is a normal density, or a uniform one, with its weight.
type term struct {
	weight, mean, deviation float64
	uniform                 bool
}

// uniformWidth is the width of a uniform density, in standard deviations.
var uniformWidth = math.Sqrt(12)

// set makes u the mixture of the given normals and of a column of the noise, if there is any.
func (u *univariate) set(weights []float64, noise *Noise, column int, normal func(k int) (mean, deviation float64)) {
	const negligible = 1e-30

	*u = (*u)[:0]
	for k, w := range weights {
		switch {
		case w < negligible:
		case noise != nil && k == len(weights)-1:
			*u = append(*u, term{weight: w, mean: noise.middle(column), deviation: noise.width(column) / uniformWidth, uniform: true})
		default:
			mean, deviation := normal(k)
			*u = append(*u, term{weight: w, mean: mean, deviation: deviation})
		}
	}
}

// deviationAbout returns the root mean square distance from a point.
func (u univariate) deviationAbout(point float64) float64 {
	var sum float64
	for _, t := range u {
		sum += t.weight * (t.deviation*t.deviation + (t.mean-point)*(t.mean-point))
	}
	return math.Sqrt(sum)
}

// A tail is an end of a distribution. The upper one is the lower one of the mirror image,
// which keeps small probabilities exact at both ends.
type tail float64

const (
	lowerTail tail = 1
	upperTail tail = -1
)

// mass returns the probability below x and the density at x, for the mixture times side.
func (u univariate) mass(x float64, side tail) (below, density float64) {
	for _, t := range u {
		z := (x - float64(side)*t.mean) / t.deviation
		if !t.uniform {
			below += t.weight * math.Erfc(-z/math.Sqrt2) / 2
			density += t.weight * math.Exp(-z*z/2) / (math.Sqrt2 * math.SqrtPi * t.deviation)
			continue
		}
		below += t.weight * min(max(z/uniformWidth+0.5, 0), 1)
		if math.Abs(z) < uniformWidth/2 {
			density += t.weight / (uniformWidth * t.deviation)
		}
	}
	return below, density
}

// quantile returns the point that cuts off probability p in a tail. It lies between the least
// and the greatest of the terms' own quantiles. Newton's method starts from their weighted
// mean, and gives way to bisection whenever it leaves that bracket or stops gaining.
func (u univariate) quantile(p float64, side tail) float64 {
	low, high, x := math.Inf(1), math.Inf(-1), 0.0
	normal := distuv.UnitNormal.Quantile(p)
	for _, t := range u {
		z := normal
		if t.uniform {
			z = (p - 0.5) * uniformWidth
		}
		q := float64(side)*t.mean + z*t.deviation
		low, high, x = min(low, q), max(high, q), x+t.weight*q
	}
	x = min(max(x, low), high)
	for lastStep := math.Inf(1); low < high; {
		below, density := u.mass(x, side)
		if math.Abs(below-p) <= 1e-13*p {
			break
		}
		if below < p {
			low = x
		} else {
			high = x
		}
		next := x + (p-below)/density
		if !(next > low && next < high && math.Abs(next-x) < lastStep/2) {
			next = low + (high-low)/2
		}
		if !(next > low && next < high) { // no number is left between them
			break
		}
		x, lastStep = next, math.Abs(next-x)
	}
	return float64(side) * x
}
