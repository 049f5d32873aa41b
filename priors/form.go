package priors

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
)

// A Form is the family of precision matrices that a Wishart ranges over.
type Form int

// The forms, for ν degrees of freedom and the scale Ψ. In each, E[Λ] = νΨ⁻¹ and a row of
// data adds 1 to ν.
const (
	Full      Form = iota // Λ ~ Wishart(Ψ⁻¹, ν)
	Diagonal              // Λ = diag(λ), each λⱼ ~ Gamma(ν/2, Ψⱼⱼ/2)
	Spherical             // Λ = λI, λ ~ Gamma(νd/2, ψd/2), where Ψ = ψI
)

// FormOf returns the form of the prior that is conjugate to a covariance structure, and
// whether the components share one precision. Only four structures have such a prior.
func FormOf(structure mixture.Structure) (form Form, tied bool, err error) {
	parsed, err := mixture.ParseStructure(structure.String())
	if err != nil {
		return 0, false, err
	}
	switch parsed.Code() {
	case "VVV":
		return Full, false, nil
	case "EEE":
		return Full, true, nil
	case "VVI":
		return Diagonal, false, nil
	case "VII":
		return Spherical, false, nil
	}
	return 0, false, fmt.Errorf("covariance %s is not supported with a prior: use full, tied, diag or spherical, or fit by maximum likelihood", structure)
}

// MinDof returns the number that the degrees of freedom must exceed in d dimensions.
func (f Form) MinDof(d int) float64 {
	if f == Full {
		return float64(d - 1)
	}
	return 0
}

// Project returns the matrix of this form that has the same tr(Λm) for every Λ of the
// form: m itself, its diagonal, or the mean of its diagonal.
func (f Form) Project(m []float64, d int) []float64 {
	projected := make([]float64, f.size(d))
	f.projectTo(projected, m, d)
	return projected
}

// projectTo is Project into dst, which may be m.
func (f Form) projectTo(dst, m []float64, d int) {
	switch {
	case len(m) == len(dst):
		copy(dst, m)
	case f == Full:
		copy(dst, linalg.Dense(m, d))
	default:
		copy(dst, linalg.Diagonal(m, d))
	}
	if f == Spherical {
		lists.Fill(dst, floats.Sum(dst)/float64(d))
	}
}

// size returns the number of entries that a matrix of this form is stored in.
func (f Form) size(d int) int {
	if f == Full {
		return d * d
	}
	return d
}

// logPartition returns g(ν), the part of the log normaliser that is free of the scale,
// and twice its derivative (B.79, B.81).
func (f Form) logPartition(dof float64, d int) (g, twiceSlope float64) {
	dim := float64(d)
	g, twiceSlope = dof*dim/2*math.Ln2, dim*math.Ln2
	switch f {
	case Full:
		g += dim * (dim - 1) / 4 * special.LogPi
		// The arguments (ν - i)/2 pair off, by Γ(x/2) Γ((x+1)/2) = 2^(1-x) √π Γ(x), into a ladder
		// of step 2, on which Γ(x+2) = x (x+1) Γ(x). With d odd, ν/2 is left over.
		if d%2 == 1 {
			logGamma, digamma := special.LogGammaAndDigamma(dof / 2)
			g, twiceSlope = g+logGamma, twiceSlope+digamma
		}
		var logGamma, digamma float64
		for pair := range d / 2 {
			x := dof - float64(d-1-2*pair)
			if pair == 0 {
				logGamma, digamma = special.LogGammaAndDigamma(x)
			} else {
				below := dof - float64(d+1-2*pair)
				logGamma += linalg.LogProduct([]float64{below, below + 1})
				digamma += 1/below + 1/(below+1)
			}
			g, twiceSlope = g+logGamma+(1-x)*math.Ln2+special.LogPi/2, twiceSlope+2*(digamma-math.Ln2)
		}
	case Diagonal:
		logGamma, digamma := special.LogGammaAndDigamma(dof / 2)
		g, twiceSlope = g+dim*logGamma, twiceSlope+dim*digamma
	case Spherical:
		logGamma, digamma := special.LogGammaAndDigamma(dof * dim / 2)
		g, twiceSlope = g+logGamma-dof*dim/2*math.Log(dim), twiceSlope+dim*(digamma-math.Log(dim))
	}
	return g, twiceSlope
}

// check reports how m, full or diagonal, fails to be a scale of this form.
func (f Form) check(m []float64, d int) error {
	for _, entry := range linalg.Diagonal(m, d) {
		if f == Spherical && math.Abs(entry-m[0]) > 1e-12*math.Abs(m[0]) {
			return errors.New("prior: the scale for spherical covariances must be a multiple of the identity")
		}
	}
	if len(m) == d {
		return nil
	}
	for i := range d {
		for j := range i {
			if f != Full && (m[i*d+j] != 0 || m[j*d+i] != 0) {
				return errors.New("prior: the scale for axis-aligned covariances must be diagonal")
			}
			if !(math.Abs(m[i*d+j]-m[j*d+i]) <= 1e-9*math.Sqrt(math.Abs(m[i*d+i]))*math.Sqrt(math.Abs(m[j*d+j]))) {
				return fmt.Errorf("prior: scale is not symmetric at row %d, column %d", i+1, j+1)
			}
		}
	}
	return nil
}
