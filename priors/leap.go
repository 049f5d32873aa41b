package priors

import (
	"math"

	"github.com/gmm/gmm/internal/linalg"
)

// shortestLeap is the least length, in plain steps, for which a leap repays its trial.
const shortestLeap = 3

// Leap extrapolates three priors, each improved from the one before, to where they are
// heading (SQUAREM; Varadhan and Roland 2008). It reports false if they converge fast as it
// is, or if no proper prior lies ahead. Unlike Improve it may lose, so the caller must check.
// The length is at most limit plain steps.
func (h Hyperprior) Leap(path [3]NormalWishart, limit float64) (NormalWishart, bool) {
	last := path[2]
	if !h.Scale {
		return last, false // β₀ alone converges fast
	}
	w, d := last.Precision, last.Precision.d
	least := w.form.MinDof(d)
	follow := func(f func(NormalWishart) float64) coordinate { return coordinate{f(path[0]), f(path[1]), f(last)} }
	logMeanPrecision := follow(func(p NormalWishart) float64 { return math.Log(p.MeanPrecision) })
	logDof := follow(func(p NormalWishart) float64 { return math.Log(p.Precision.dof - least) })
	entry := func(i int) coordinate {
		return coordinate{path[0].Precision.scale[i], path[1].Precision.scale[i], w.scale[i]}
	}

	var first, second float64
	measure := func(c coordinate, perUnit float64) {
		r, v := perUnit*(c.second-c.first), perUnit*(c.last-2*c.second+c.first)
		first, second = first+r*r, second+v*v
	}
	measure(logMeanPrecision, 1)
	measure(logDof, 1)
	roots := linalg.Diagonal(w.scale, d) // entry i, j of the scale has the unit √(ΨᵢᵢΨⱼⱼ)
	for j, v := range roots {
		roots[j] = 1 / math.Sqrt(v)
	}
	for i, root := range roots {
		if w.form != Full {
			measure(entry(i), root*root)
			continue
		}
		for j, other := range roots {
			measure(entry(i*d+j), root*other)
		}
	}

	ahead := new(Wishart)
	for a := min(math.Sqrt(first/second), limit); a >= shortestLeap; a /= 3 {
		if !(math.Abs(logMeanPrecision.beyond(a)) < 5 && math.Abs(logDof.beyond(a)) < 5) {
			continue
		}
		ahead.reshape(w.form, d)
		for i, v := range w.scale {
			ahead.scale[i] = v + entry(i).beyond(a)
		}
		if ahead.derive(w.dof+(w.dof-least)*math.Expm1(logDof.beyond(a))) && h.allows(ahead) {
			last.MeanPrecision, last.Precision = last.MeanPrecision*math.Exp(logMeanPrecision.beyond(a)), ahead
			return last, true
		}
	}
	return last, false
}

// A coordinate is one number of three priors in turn.
type coordinate struct{ first, second, last float64 }

// beyond returns how far a leap of length a goes past the last: exactly 0 if it is not learned.
func (c coordinate) beyond(a float64) float64 {
	return (1-a)*(1-a)*(c.first-c.last) + 2*a*(1-a)*(c.second-c.last)
}
