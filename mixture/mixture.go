package mixture

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
)

// A Mixture is the density p(x) = Σₖ πₖ N(x | μₖ, Σₖ), with an optional noise term.
// Its methods return copies, never its own storage.
type Mixture struct {
	density
	structure   Structure
	means       [][]float64
	covariances [][]float64
}

// New returns the mixture with the given parameters, which it copies bit for bit.
//
// Weights may be zero, and must sum to 1. Each covariance is d × d in row-major order. If
// the structure is axis-aligned only the diagonal is kept, and only that need be given. The
// covariances must be symmetric and positive definite, and have the structure. Equalities need
// only hold to one part in a million, so that numbers printed by other programs can be used.
func New(structure Structure, weights []float64, means, covariances [][]float64) (*Mixture, error) {
	return build(structure, weights, means, covariances, nil)
}

// NewWithNoise is New with a noise component. The weights and noise.Weight sum to 1.
func NewWithNoise(structure Structure, weights []float64, means, covariances [][]float64, noise Noise) (*Mixture, error) {
	return build(structure, weights, means, covariances, noise.clone())
}

func build(structure Structure, weights []float64, means, covariances [][]float64, noise *Noise) (*Mixture, error) {
	if structure.Code() == "" {
		return nil, unknownStructure(string(structure))
	}
	if len(means) != len(weights) || len(covariances) != len(weights) {
		return nil, fmt.Errorf("%d weights, %d means and %d covariances: want one of each for every component",
			len(weights), len(means), len(covariances))
	}
	m := &Mixture{structure: Structure(structure.String()), means: cloneRows(means), covariances: cloneRows(covariances)}
	if err := m.init(weights, m.means, noise); err != nil {
		return nil, err
	}
	factors, err := factorize(structure, m.covariances, m.dim)
	if err != nil {
		return nil, err
	}
	for k, f := range factors {
		c := &m.scorer.Components[k]
		m.covariances[k], c.Whiten = f.covariance, f.whiten
		c.Offset += logConstant(0, false, m.dim, f.logDet)
	}
	return m, nil
}

// cloneRows copies rows into one block of memory.
func cloneRows(rows [][]float64) [][]float64 {
	block := slices.Concat(rows...)
	clone := make([][]float64, len(rows))
	for i, row := range rows {
		clone[i], block = block[:len(row):len(row)], block[len(row):]
	}
	return clone
}

// Structure returns the structure of the covariances.
func (m *Mixture) Structure() Structure { return m.structure }

// ComponentMean returns μₖ.
func (m *Mixture) ComponentMean(k int) []float64 { return slices.Clone(m.means[k]) }

// ComponentCovariance returns Σₖ.
func (m *Mixture) ComponentCovariance(k int) *mat.SymDense {
	return linalg.Sym(m.covariances[k], m.dim)
}

// Parameters returns the weights, means and covariances. Each covariance is its d variances if
// the structure is axis-aligned, and otherwise d × d in row-major order.
func (m *Mixture) Parameters() (weights []float64, means, covariances [][]float64) {
	return m.Weights(), cloneRows(m.means), cloneRows(m.covariances)
}

// Noise returns the noise component, and whether there is one.
func (m *Mixture) Noise() (Noise, bool) {
	if m.noise == nil {
		return Noise{}, false
	}
	return *m.noise.clone(), true
}

// shares returns the normalised weight of every term.
func (d *density) shares() []float64 {
	shares := make([]float64, d.terms())
	for k := range shares {
		shares[k] = d.share(k)
	}
	return shares
}

// Mean stores the mean of the whole mixture, Σₖ πₖ μₖ, in dst and returns it. A nil dst is
// allocated; any other must have length Dim.
func (m *Mixture) Mean(dst []float64) []float64 {
	dst = m.sized(dst)
	clear(dst)
	for k, e := range m.termMoments() {
		floats.AddScaled(dst, m.share(k), e.mean)
	}
	return dst
}

// termMoments returns the mean and covariance of each component, and then those of any noise.
func (m *Mixture) termMoments() []element {
	if m.noise == nil {
		return m.elements()
	}
	var box element
	for j := range m.dim {
		box.mean, box.scale = append(box.mean, m.noise.middle(j)), append(box.scale, m.noise.width(j)*m.noise.width(j)/12)
	}
	return append(m.elements(), box)
}

// CovarianceMatrix stores the covariance of the whole mixture,
//
//	Σₖ πₖ (Σₖ + (μₖ - μ)(μₖ - μ)ᵀ),
//
// in dst, which must be empty or Dim × Dim.
func (m *Mixture) CovarianceMatrix(dst *mat.SymDense) {
	if dst.IsEmpty() {
		dst.ReuseAsSym(m.dim)
	} else if dst.SymmetricDim() != m.dim {
		panic(mat.ErrShape)
	}
	dst.Zero()
	mean, shift := m.Mean(nil), make([]float64, m.dim)
	for k, e := range m.termMoments() {
		floats.SubTo(shift, e.mean, mean)
		for i := range shift {
			for j := i; j < m.dim; j++ {
				dst.SetSym(i, j, dst.At(i, j)+m.share(k)*(e.entry(i, j)+shift[i]*shift[j]))
			}
		}
	}
}
