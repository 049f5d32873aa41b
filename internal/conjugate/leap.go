package conjugate

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/squarem"
	"github.com/gmm/gmm/priors"
)

const (
	shortestLeap = 3 // in plain rounds; a trial costs one, so any shorter would not repay it
	farthestLog  = 5 // the most that a leap may change log β₀ or log ν₀
)

// A course is how the prior has lately been learned. It is carried from one iteration to the
// next, since with few rows to a column the prior creeps long after the assignments are settled.
type course struct {
	path  []priors.NormalWishart // the latest priors, each one round from the one before
	reach squarem.Reach
}

// follow notes the prior after a round, and after every third tries a leap.
func (c *course) follow(h priors.Hyperprior, prior priors.NormalWishart, try func(priors.NormalWishart) (gain float64)) {
	if c.path = append(slices.Clip(c.path), prior); len(c.path) < 3 {
		return
	}
	if ahead, ok := c.leap(h); ok {
		c.reach.Judge(try(ahead) > 0)
	}
	c.path = nil
}

// leap extrapolates the path in log β₀, in the log of ν₀ above its least value, and in the scale.
// It reports false if the path converges fast as it is, or if no proper prior lies ahead.
func (c *course) leap(h priors.Hyperprior) (priors.NormalWishart, bool) {
	last := c.path[2]
	w, d := last.Precision, len(last.Mean)
	least := w.Form().MinDof(d)
	follow := func(f func(priors.NormalWishart) float64) coordinate {
		return coordinate{f(c.path[0]), f(c.path[1]), f(last)}
	}
	logMeanPrecision := follow(func(p priors.NormalWishart) float64 { return math.Log(p.MeanPrecision) })
	logDof := follow(func(p priors.NormalWishart) float64 { return math.Log(p.Precision.Dof() - least) })
	first, second, third := c.path[0].Precision.Scale(), c.path[1].Precision.Scale(), w.Scale()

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
	for a := range c.reach.Lengths(path.Length()) {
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
		ahead, err := priors.NewWishart(w.Form(), d, w.Dof()+(w.Dof()-least)*math.Expm1(logDof.beyond(factors)), scale)
		if err == nil && h.Allows(ahead) {
			last.MeanPrecision, last.Precision = last.MeanPrecision*math.Exp(logMeanPrecision.beyond(factors)), ahead
			return last, true
		}
	}
	return last, false
}

// A coordinate is one number of three priors in turn.
type coordinate [3]float64

// beyond returns how far a leap goes past the last: exactly 0 if the number is not learned.
func (c coordinate) beyond(factors [3]float64) float64 {
	return factors[0]*(c[0]-c[2]) + factors[1]*(c[1]-c[2])
}
