// Package squarem leaps ahead of a slow fixed-point iteration (Varadhan and Roland 2008, scheme
// S3). From three points in turn, with r = s₁ - s₀ and v = s₂ - 2s₁ + s₀, a leap of length a goes to
//
//	s₀ + 2a r + a² v
//
// which at a = 1 is s₂. A leap may lose, so the caller must check it.
package squarem

import (
	"iter"
	"math"
)

const (
	// The limit on a leap's length begins at firstLimit plain steps. It grows by growth while leaps
	// succeed, and shrinks by as much when one fails.
	firstLimit, growth = 4, 4

	shortest = 1.5 // a leap that is any shorter is hardly more than a plain step
)

// A Path measures three points, a coordinate at a time.
type Path struct{ r, v float64 } // their squared norms

// Add takes in one coordinate of the points, with a factor that frees it of its units.
func (p *Path) Add(factor, s0, s1, s2 float64) {
	r, v := factor*(s1-s0), factor*(s2-2*s1+s0)
	p.r, p.v = p.r+r*r, p.v+v*v
}

// Length returns |r|/|v|, the best length of a leap. It estimates 1/(1 - rate).
func (p Path) Length() float64 {
	if !(p.v > 0) {
		return 0
	}
	return math.Sqrt(p.r / p.v)
}

// Factors returns the weights of the three points in a leap of length a. They sum to 1.
func Factors(a float64) [3]float64 { return [3]float64{(1 - a) * (1 - a), 2 * a * (1 - a), a * a} }

// Lengths yields the lengths to try, until one leads to a valid point: the given one, and then ever
// shorter ones.
func Lengths(longest float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for a := longest; a > shortest && yield(a); {
			a = (a + 1) / 2
		}
	}
}

// A Reach limits the length of leaps by how the earlier ones went. The zero value is ready.
type Reach struct{ limit float64 }

// Limit returns the longest leap to try.
func (r *Reach) Limit() float64 { return max(r.limit, firstLimit) }

// Judge notes whether a leap of some length was kept.
func (r *Reach) Judge(length float64, kept bool) {
	if kept {
		r.limit = max(r.limit, growth*length)
	} else {
		r.limit = length / growth
	}
}
