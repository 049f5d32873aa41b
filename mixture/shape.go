package mixture

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A shape is a symmetric density of location 0 and scale 1: normal, Student-t or uniform.
// A Student-t remembers what it has worked out, so it is not safe for concurrent use.
type shape struct {
	dof      float64 // 0 unless Student-t
	constant float64 // the log density at 0

	nodes, weights []float64 // of its quadrature
	p, z           float64   // the last quantile
}

// uniformWidth is the width of a uniform density, in standard deviations.
var uniformWidth = math.Sqrt(12)

var (
	normal  = (&shape{constant: logConstant(0, false, 1, 0)}).withNodes()
	uniform = newUniform()
)

func newShape(dof float64) *shape {
	// Past this a t is within a millionth of a normal, and its incomplete beta is less exact than that.
	const nearlyNormal = 1e6
	if dof == 0 || dof > nearlyNormal {
		return normal
	}
	return &shape{dof: dof, constant: logConstant(dof, false, 1, 0)}
}

// newUniform returns the uniform density of variance 1, with the midpoint rule.
func newUniform() *shape {
	const n = 256
	s := &shape{}
	for i := range n {
		s.nodes, s.weights = append(s.nodes, ((float64(i)+0.5)/n-0.5)*uniformWidth), append(s.weights, 1.0/n)
	}
	return s
}

// withNodes lays out a rule for expectations: the trapezoid rule in t, where z = 2 sinh(t/2). Its
// steps are even near the centre and grow with z, so a few hundred reach the end of a heavy tail.
func (s *shape) withNodes() *shape {
	const (
		step  = 0.2
		reach = 60    // z = 1e13
		least = 1e-10 // of the variance, for a node to count
	)
	if s.nodes != nil {
		return s
	}
	s.nodes, s.weights = []float64{0}, []float64{math.Exp(s.constant)}
	for t := step; t < reach; t += step {
		z := 2 * math.Sinh(t/2)
		w := math.Exp(s.logDensity(z)) * math.Cosh(t/2)
		if s.nodes, s.weights = append(s.nodes, -z, z), append(s.weights, w, w); w*z*z < least*least || s.dof > 0 && w*z*z < least {
			break
		}
	}
	floats.Scale(1/floats.Sum(s.weights), s.weights)
	return s
}

// deviation is infinite for a Student-t with two degrees of freedom or fewer.
func (s *shape) deviation() float64 {
	if s.dof == 0 {
		return 1
	}
	return math.Sqrt(s.dof / max(s.dof-2, 0))
}

func (s *shape) logDensity(z float64) float64 {
	if s.dof == 0 {
		return s.constant - z*z/2
	}
	return s.constant - (s.dof+1)/2*math.Log1p(z*z/s.dof)
}

// mass returns the probability below z and the density at z.
func (s *shape) mass(z float64) (below, density float64) {
	switch {
	case s == uniform && math.Abs(z) < uniformWidth/2:
		return z/uniformWidth + 0.5, 1 / uniformWidth
	case s == uniform:
		return min(max(z, 0), 1), 0
	case s.dof == 0:
		below = math.Erfc(-z/math.Sqrt2) / 2
	default:
		below = distuv.StudentsT{Sigma: 1, Nu: s.dof}.CDF(z)
	}
	return below, math.Exp(s.logDensity(z))
}

func (s *shape) quantile(p float64) float64 {
	switch {
	case s == uniform:
		return (p - 0.5) * uniformWidth
	case s.dof == 0:
		return distuv.UnitNormal.Quantile(p)
	case p != s.p:
		s.p, s.z = p, distuv.StudentsT{Sigma: 1, Nu: s.dof}.Quantile(p)
	}
	return s.z
}
