package pass

import (
	"math"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/special"
)

// A marginal is what integrating a component over any of its columns needs.
type marginal struct {
	// logIntegrals[m] is what integrating over m columns adds to a score, if their
	// conditional scale is the identity.
	logIntegrals []float64

	variances, logDeviations []float64 // for a diagonal Whiten
	precision                []float64 // Λ = WᵀW, for a full one
	owner                    int       // the first of a run of components that share W
}

// prepareMarginals is called when a pass first meets an incomplete row.
func (p *plan) prepareMarginals() {
	d := p.d
	p.marginals = make([]marginal, len(p.Components))
	size := 3*d + 1
	values := p.marginalSpace.take(len(p.Components) * size)
	for k := range p.Components {
		c, m, mine := &p.Components[k], &p.marginals[k], values[k*size:][:size]
		m.owner, m.variances, m.logDeviations, m.logIntegrals = k, mine[:d], mine[d:2*d], mine[2*d:]
		m.logIntegrals[0] = 0
		for done := range d {
			m.logIntegrals[done+1] = m.logIntegrals[done] + logIntegral(p.Tails, c, d-done)
		}
		switch {
		case c.diagonal():
			for j, w := range c.Whiten {
				m.variances[j], m.logDeviations[j] = 1/(w*w), -math.Log(math.Abs(w))
			}
		case k > 0 && c.sharesWhiten(&p.Components[k-1]):
			m.owner, m.precision = p.marginals[k-1].owner, p.marginals[k-1].precision
		default:
			m.precision = make([]float64, d*d)
		}
	}
	threads := 1
	if d >= 64 {
		threads = p.threads
	}
	// The only error is a cancellation, which the caller sees in the context.
	_ = parallel.For(p.ctx, threads, len(p.Components), func(_, k int) error {
		if m := &p.marginals[k]; m.owner == k && m.precision != nil {
			linalg.GramTo(m.precision, p.Components[k].Whiten, d)
		}
		return nil
	})
}

// diagonalVolumes sets ½ log|covariance of the missing columns| for each pattern.
func (m *marginal) diagonalVolumes(logVolumes []float64, patterns []pattern) {
	for index := range patterns {
		logVolumes[index] = sumAt(m.logDeviations, patterns[index].columns)
	}
}

// logIntegral returns what a score gains from integrating over one of d whitened columns:
// log √(2π) for a Gaussian, and for a Student log(√(νπ) Γ(b)/Γ(b+½)), b = (ν+d-1)/2.
func logIntegral(tails Tails, c *Component, d int) float64 {
	switch tails {
	case Gaussian:
		return special.Log2Pi / 2
	case IndependentStudent:
		d = 1
	}
	b := (c.Dof + float64(d-1)) / 2
	if b < 30 {
		return (math.Log(c.rate())+special.LogPi)/2 + special.LogGamma(b) - special.LogGamma(b+0.5)
	}
	// Stirling's series, as the difference of two large Lgamma would lose digits.
	u := 1 / (b * b)
	return (math.Log(c.rate()/b)+special.LogPi)/2 + (1.0/8-u*(1.0/192-u*(1.0/640-u*17/14336)))/b
}
