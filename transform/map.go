package transform

import (
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/lists"
)

// A Map is the increasing function y = g((x - Shift)/Scale) from Low to High, continued along
// its tangents beyond them. A Stretch is the exception. The zero Map is the identity. NaN maps to NaN.
type Map struct {
	Kind         Kind
	Shift, Scale float64
	Power        float64 // λ, for BoxCox, YeoJohnson and Stretch
	Low, High    float64 // in the units of x
}

// IsIdentity reports whether the map leaves values as they are.
func (m Map) IsIdentity() bool { return m.Kind == "" || m.Kind == None }

// Stretched is Apply for a Stretch, without the logarithm. The second result is 1 within the cell, and 0 outside.
func (m Map) Stretched(x float64) (y, inCell float64) {
	nearest := min(max(x, m.Low), m.High)
	return x + (m.Power-1)*(nearest-m.Shift), float64(lists.OneIf(nearest == x))
}

// Apply returns y and log dy/dx at x.
func (m Map) Apply(x float64) (y, logDerivative float64) {
	switch {
	case m.IsIdentity():
		return x, 0
	case m.Kind == Stretch:
		y, inCell := m.Stretched(x)
		return y, inCell * math.Log(m.Power)
	}
	inside := min(max(x, m.Low), m.High)
	y, logDerivative = m.Kind.curve((inside-m.Shift)/m.Scale, m.Power)
	if m.Scale != 1 {
		logDerivative -= math.Log(m.Scale)
	}
	if x != inside {
		y += (x - inside) * math.Exp(logDerivative)
	}
	return y, logDerivative
}

// Forward returns y at x.
func (m Map) Forward(x float64) float64 {
	y, _ := m.Apply(x)
	return y
}

// Inverse returns the x that maps to y.
func (m Map) Inverse(y float64) float64 {
	if m.IsIdentity() {
		return y
	}
	if m.Kind == Stretch {
		low, high := m.Forward(m.Low), m.Forward(m.High)
		inside := min(max(y, low), high)
		return y - inside + m.Low + (inside-low)/m.Power
	}
	x := m.uncut(y)
	if x >= m.Low && x <= m.High {
		return x
	}
	edge := m.High
	if y-m.Forward(m.Low) < m.Forward(m.High)-y {
		edge = m.Low
	}
	atEdge, logDerivative := m.Apply(edge)
	return edge + (y-atEdge)*math.Exp(-logDerivative)
}

// uncut is the inverse of the curve, as if it had no edges.
func (m Map) uncut(y float64) float64 { return m.Shift + m.Scale*m.Kind.inverse(y, m.Power) }

// Validate returns an error unless the map is a bijection of the real line.
func (m Map) Validate() error {
	switch {
	case m.IsIdentity():
		return nil
	case m.Kind == Stretch && !(m.Power > 0 && m.Scale == 1):
		return fmt.Errorf("the stretch has scale %g and power %g: want a scale of 1 and a positive power", m.Scale, m.Power)
	case m.Kind != Stretch && !slices.Contains(Kinds(), m.Kind):
		return fmt.Errorf("unknown transform %.60q: choose from %v", m.Kind, Kinds())
	case !(m.Scale > 0) || !finite(m.Scale) || !finite(m.Shift) || !finite(m.Power):
		return fmt.Errorf("the %s transform has shift %g, scale %g and power %g: want finite numbers and a positive scale",
			m.Kind, m.Shift, m.Scale, m.Power)
	case !m.canEndAt(m.Low) || !m.canEndAt(m.High) || !(m.Forward(m.Low) < m.Forward(m.High)):
		return fmt.Errorf("the %s transform runs from %g to %g: want edges in ascending order, inside its domain", m.Kind, m.Low, m.High)
	}
	return nil
}

// canEndAt reports whether the curve has a tangent at x that can be followed and inverted.
func (m Map) canEndAt(x float64) bool {
	m.Low, m.High = x, x
	y, logDerivative := m.Apply(x)
	return finite(y) && finite(math.Exp(math.Abs(logDerivative)))
}

// String returns the kind and the parameters that shape it, such as "log(x + 1)".
func (m Map) String() string {
	if m.IsIdentity() {
		return string(None)
	}
	if m.Kind == Stretch {
		return fmt.Sprintf("stretch(x at %.4g)", (m.Low+m.High)/2)
	}
	u := "x"
	switch {
	case m.Shift > 0:
		u = fmt.Sprintf("x - %.4g", m.Shift)
	case m.Shift < 0:
		u = fmt.Sprintf("x + %.4g", -m.Shift)
	}
	if m.Scale != 1 {
		if m.Shift != 0 {
			u = "(" + u + ")"
		}
		u = fmt.Sprintf("%s/%.4g", u, m.Scale)
	}
	if m.Kind == BoxCox || m.Kind == YeoJohnson {
		u = fmt.Sprintf("%s, %.2f", u, m.Power)
	}
	return fmt.Sprintf("%s(%s)", m.Kind, u)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
