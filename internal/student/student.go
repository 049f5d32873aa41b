// Package student turns a Gaussian M-step into one for Student-t components (McLachlan and Peel
// 2000, section 7.5). The pass has weighted each row's moments by its latent precision u, so what
// is left is the degrees of freedom ν, and the score with u integrated out.
package student

import (
	"math"

	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

// The range of ν. At 2 and below a component has no variance to report, and past the upper end
// no data set of a practical size tells a t from a Gaussian.
const (
	LeastDof = 2.2
	MostDof  = 200.0
)

// A Prior is a Gamma density on ν. The zero value is none.
type Prior struct{ Shape, Rate float64 }

// Usual is the prior of Juárez and Steel (2010), with its mode at 10 and its mean at 20.
var Usual = Prior{Shape: 2, Rate: 0.1}

// LogProb returns the log density of log ν, which has no units, or 0 if there is no prior.
func (p Prior) LogProb(dof float64) float64 {
	if p.Shape == 0 {
		return 0
	}
	return p.Shape*math.Log(p.Rate*dof) - p.Rate*dof - special.LogGamma(p.Shape)
}

// Rows returns Σ r for the moments of a Student component, whose Count is Σ r E[u].
func Rows(m rows.Moments) float64 { return max(m.Sums[pass.RowsAt], 0) }

// Sums returns those of count rows, of the total weight Σ r E[u], for which Dof gives dof.
func (p Prior) Sums(dof, count, weight float64) []float64 {
	sums := make([]float64, pass.TailSums)
	gap := -count*(math.Log(dof/2)-special.Digamma(dof/2)) - 2*(p.Shape/dof-p.Rate)
	sums[pass.RowsAt], sums[pass.LogUAt] = count, gap+weight-count
	return sums
}

// Dof returns the ν that maximises the expected log density of the u's, with the prior:
//
//	N (ν/2 log(ν/2) - log Γ(ν/2)) + ν/2 Σ r (E[log u] - E[u]) + log p(ν)
func (p Prior) Dof(m rows.Moments) float64 {
	count := Rows(m)
	gap := min(0, m.Sums[pass.LogUAt]-m.Count+count) // log u ≤ u - 1
	return math.Exp(special.Root(func(logDof float64) float64 {
		dof := math.Exp(logDof)
		return dof/2*(count*(logDof-math.Ln2-special.Digamma(dof/2))+gap) + p.Shape - p.Rate*dof
	}, math.Log(LeastDof), math.Log(MostDof)))
}

// Tails returns the component that scores log ∫ Gamma(u | ν/2, ν/2) u^(d/2) exp(a - u (δ + c)/2) du,
// given the Gaussian one that scores a - (δ + c)/2 at the squared distance δ. The excess c is what
// a bound adds to every distance.
func Tails(gaussian pass.Component, dof, excess float64) pass.Component {
	half, d := dof/2, float64(len(gaussian.Mean))
	t := gaussian
	t.Dof, t.Excess = dof, excess
	t.Offset += excess/2 + special.LogGamma(half+d/2) - special.LogGamma(half) -
		d/2*math.Log(half) - (half+d/2)*math.Log1p(excess/dof)
	return t
}
