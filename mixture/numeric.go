package mixture

import (
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// A Numeric is a density that can be the numeric part of a [Composite]: any other of this package.
type Numeric interface {
	Density

	// Weights returns the weight of every component, not counting noise.
	Weights() []float64

	base() *density

	// elements returns the components, which must not be changed.
	elements() []element

	// rebuild returns a density of the same kind, whose components were derived from these.
	rebuild(weights []float64, elements []element, noise *Noise) (Numeric, error)
}

// An element is a component of any Numeric: a Gaussian or a Student-t, whose covariance or scale
// matrix is scale + loadings loadingsᵀ.
type element struct {
	mean        []float64
	scale       []float64 // d × d, or a diagonal
	loadings    []float64 // d × q, only with a diagonal
	dof         float64   // 0 for a Gaussian
	independent bool      // as in Student
}

func (e element) dense() bool { return len(e.scale) > len(e.mean) }

// entry returns entry (i, j) of the covariance or scale matrix.
func (e element) entry(i, j int) float64 {
	d := len(e.mean)
	if e.dense() {
		return e.scale[max(i, j)*d+min(i, j)]
	}
	q := len(e.loadings) / d
	shared := linalg.Dot(e.loadings[i*q:][:q], e.loadings[j*q:])
	if i == j {
		return e.scale[i] + shared
	}
	return shared
}

// on returns the marginal of the given columns.
func (e element) on(columns []int) element {
	d, marginal := len(e.mean), e
	marginal.mean = lists.Pick(e.mean, columns)
	if e.dense() {
		marginal.scale = make([]float64, 0, len(columns)*len(columns))
		for _, i := range columns {
			for _, j := range columns {
				marginal.scale = append(marginal.scale, e.scale[max(i, j)*d+min(i, j)])
			}
		}
		return marginal
	}
	q := len(e.loadings) / d
	marginal.scale, marginal.loadings = lists.Pick(e.scale, columns), make([]float64, 0, len(columns)*q)
	for _, j := range columns {
		marginal.loadings = append(marginal.loadings, e.loadings[j*q:][:q]...)
	}
	return marginal
}

func (d *density) base() *density { return d }

func (m *Mixture) elements() []element {
	elements := make([]element, m.Len())
	for k := range elements {
		elements[k] = element{mean: m.means[k], scale: m.covariances[k]}
	}
	return elements
}

// rebuild keeps the structure if that is sure to hold. Conditioning can magnify the error that
// was tolerated in the covariances until it breaks the structure, which is then relaxed.
func (m *Mixture) rebuild(weights []float64, elements []element, noise *Noise) (Numeric, error) {
	var means, covariances [][]float64
	for _, e := range elements {
		means, covariances = append(means, e.mean), append(covariances, e.scale)
	}
	if derived, err := build(m.structure.ofSubset(), weights, means, covariances, noise); err == nil {
		return derived, nil
	}
	if m.structure.AxisAligned() {
		return build(VVI, weights, means, covariances, noise)
	}
	return build(VVV, weights, means, covariances, noise)
}

func (p *Predictive) elements() []element {
	elements := make([]element, len(p.components))
	for k, s := range p.components {
		elements[k] = element{mean: s.Mean, scale: s.Scale, dof: s.Dof, independent: s.Independent}
		if s.Independent {
			elements[k].scale = linalg.Diagonal(s.Scale, p.dim)
		}
	}
	return elements
}

func (p *Predictive) rebuild(weights []float64, elements []element, _ *Noise) (Numeric, error) {
	components := make([]Student, len(elements))
	for k, e := range elements {
		components[k] = Student{Mean: e.mean, Scale: e.scale, Dof: e.dof, Independent: e.independent}
	}
	return NewPredictive(weights, components, p.listed)
}
