package priors

import (
	"math"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/squarem"
)

const (
	shortestLeap = 3 // in plain rounds; a trial costs one, so any shorter would not repay it
	farthestLog  = 5 // the most that a leap may change log β₀ or log ν₀
)

// Leap extrapolates three priors, each improved from the one before, to where they are heading
// (SQUAREM), in log β₀, in the log of ν₀ above its least value, and in the scale. It reports false if
// they converge fast as it is, or if no proper prior lies ahead. Unlike Improve it may lose, so the
// caller must check. The length is at most limit plain steps.
func (h Hyperprior) Leap(priors [3]NormalWishart, limit float64) (NormalWishart, bool) {
	ahead, length := h.LeapLength(priors, limit)
	return ahead, length > 0
}

// LeapLength is Leap, and returns the length of the leap or 0.
func (h Hyperprior) LeapLength(priors [3]NormalWishart, limit float64) (NormalWishart, float64) {
	last := priors[2]
	if !h.Scale {
		return last, 0 // β₀ alone converges fast
	}
	w, d := last.Precision, len(last.Mean)
	least := w.Form().MinDof(d)
	follow := func(f func(NormalWishart) float64) coordinate {
		return coordinate{f(priors[0]), f(priors[1]), f(last)}
	}
	logMeanPrecision := follow(func(p NormalWishart) float64 { return math.Log(p.MeanPrecision) })
	logDof := follow(func(p NormalWishart) float64 { return math.Log(p.Precision.Dof() - least) })
	first, second, third := priors[0].Precision.Scale(), priors[1].Precision.Scale(), w.Scale()

	var path squarem.Path
	path.Add(1, logMeanPrecision[0], logMeanPrecision[1], logMeanPrecision[2])
	path.Add(1, logDof[0], logDof[1], logDof[2])
	roots := linalg.Diagonal(third, d) // entry i, j of the scale has the unit √(ΨᵢᵢΨⱼⱼ)
	for j, v := range roots {
		roots[j] = 1 / math.Sqrt(v)
	}
	for i := range third {
		row, column := i/d, i%d
		if len(third) == d {
			row = i
		}
		path.Add(roots[row]*roots[column], first[i], second[i], third[i])
	}

	scale := make([]float64, len(third))
	for a := range squarem.Lengths(min(path.Length(), limit)) {
		if a < shortestLeap {
			break
		}
		factors := squarem.Factors(a)
		if max(math.Abs(logMeanPrecision.beyond(factors)), math.Abs(logDof.beyond(factors))) > farthestLog {
			continue
		}
		for i, v := range third {
			scale[i] = v + coordinate{first[i], second[i], v}.beyond(factors)
		}
		ahead, err := NewWishart(w.Form(), d, w.Dof()+(w.Dof()-least)*math.Expm1(logDof.beyond(factors)), scale)
		if err == nil && h.allows(ahead) {
			last.MeanPrecision, last.Precision = last.MeanPrecision*math.Exp(logMeanPrecision.beyond(factors)), ahead
			return last, a
		}
	}
	return last, 0
}

// A coordinate is one number of three priors in turn.
type coordinate [3]float64

// beyond returns how far a leap goes past the last: exactly 0 if the number is not learned.
func (c coordinate) beyond(factors [3]float64) float64 {
	return factors[0]*(c[0]-c[2]) + factors[1]*(c[1]-c[2])
}
