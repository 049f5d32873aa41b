// Package gaussian is the family of Gaussian components, on the toolkit's vector kernels.
// Its statistics are the moments themselves.
package gaussian

import (
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// Components are Gaussians. They must not be changed once they are in use.
type Components struct {
	Means       [][]float64
	Covariances [][]float64 // each d × d in row-major order, or just its d variances

	once     sync.Once
	scorer   pass.Scorer
	singular int // the first covariance that is not positive definite, or -1
}

var _ family.Components = (*Components)(nil)

// Estimate returns the Gaussians of highest likelihood for the moments: μ = x̄ and Σ = S/N.
func Estimate(moments []rows.Moments) *Components {
	c := new(Components)
	for _, m := range moments {
		unit := m.Scale(1 / m.Count)
		c.Means, c.Covariances = append(c.Means, unit.Mean), append(c.Covariances, unit.Scatter)
	}
	return c
}

func (c *Components) factorize() {
	c.once.Do(func() { c.scorer.Components, c.singular = pass.Gaussians(c.Means, c.Covariances) })
}

// Score implements [family.Scorer]. The scores are NaN if a covariance is singular.
func (c *Components) Score(t *family.Tile) {
	if c.factorize(); c.singular >= 0 {
		lists.Fill(t.Line(c.singular), math.NaN())
		return
	}
	c.scorer.AddScores(t)
}

// Rand implements [family.Components].
func (c *Components) Rand(dst []float64, k int, random *rand.Rand) {
	c.factorize()
	for j := range dst {
		dst[j] = random.NormFloat64()
	}
	floats.AddTo(dst, c.Means[k], linalg.Times(linalg.Unwhiten(c.scorer.Components[k].Whiten, len(dst)), dst))
}
