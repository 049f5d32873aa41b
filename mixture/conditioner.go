package mixture

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
)

// A conditioner gives the distribution of some columns, the targets, for any number of rows
// that have the same other columns given. It factorises each covariance once, in the order
// given, targets:
//
//	Σ = L Lᵀ,  L⁻¹ = ⎡W_gg  0   ⎤
//	                 ⎣W_tg  W_tt⎦
//
// W_gg whitens the marginal, which gives the weight. With L_tt = W_tt⁻¹ the mean is
// μ_t - L_tt W_tg (x_g - μ_g), and the covariance L_tt L_ttᵀ is positive definite without a
// subtraction.
type conditioner struct {
	model    *Mixture
	targets  []int
	marginal density     // of the given columns, if there are any
	pulls    [][]float64 // W_tg for each component; nil if the structure is axis-aligned
	factors  [][]float64 // L_tt, or its diagonal
	noise    *Noise      // on the targets

	// Set by condition, for one row.
	weights []float64 // noise last
	means   [][]float64

	shift, z []float64 // scratch
}

func (m *Mixture) conditioner(given, targets []int) (*conditioner, error) {
	g, t := len(given), len(targets)
	c := &conditioner{
		model: m, targets: targets, noise: m.noise.on(targets),
		pulls: make([][]float64, m.Len()), factors: make([][]float64, m.Len()),
		weights: m.shares(), means: m.meansOn(targets),
		shift: make([]float64, g), z: make([]float64, t),
	}
	if g > 0 {
		if err := c.marginal.init(m.weights, m.meansOn(given), m.noise.on(given)); err != nil {
			return nil, err
		}
	}
	order := slices.Concat(given, targets)
	var gg, tg, tt []float64
	for k, covariance := range m.covariances {
		if k == 0 || !slices.Equal(covariance, m.covariances[k-1]) {
			whiten, _, ok := linalg.Whiten(m.block(k, order), g+t)
			if !ok {
				return nil, fmt.Errorf("the covariance of component %d is too near singular to condition on", k)
			}
			gg, tg, tt = partition(whiten, g, t)
		}
		c.pulls[k], c.factors[k] = tg, linalg.Unwhiten(tt, t)
		if g > 0 {
			c.marginal.setGaussian(k, gg, -2*linalg.LogProduct(linalg.Diagonal(gg, g)))
		}
	}
	return c, nil
}

// partition returns the blocks of a lower triangular w, whose storage it takes over. There is
// no tg if w is a diagonal.
func partition(w []float64, g, t int) (gg, tg, tt []float64) {
	if len(w) == g+t {
		return w[:g], nil, w[g:]
	}
	for row := range slices.Chunk(w[g*(g+t):], g+t) {
		tg, tt = append(tg, row[:g]...), append(tt, row[g:]...)
	}
	for i := range g {
		copy(w[i*g:], w[i*(g+t):][:g])
	}
	return w[:g*g], tg, tt
}

// condition sets the weights and means for one row's values of the given columns.
func (c *conditioner) condition(values []float64) {
	g, t := len(values), len(c.targets)
	if g == 0 {
		return
	}
	c.marginal.posterior(c.weights, values)
	for k, pulls := range c.pulls {
		if pulls == nil {
			continue
		}
		floats.SubTo(c.shift, values, c.marginal.scorer.Components[k].Mean)
		for i, j := range c.targets {
			c.z[i] = linalg.Dot(c.shift, pulls[i*g:])
			c.means[k][i] = c.model.means[k][j] - linalg.Dot(c.z[:i+1], c.factors[k][i*t:])
		}
	}
}

// covariance returns the conditional covariance of component k, which is the same for every row.
func (c *conditioner) covariance(k int) []float64 {
	if c.pulls[k] == nil { // the given columns say nothing about the targets
		return c.model.block(k, c.targets)
	}
	t, l := len(c.targets), c.factors[k]
	product := make([]float64, t*t)
	for i := range t {
		for j := range i + 1 {
			product[i*t+j] = linalg.Dot(l[j*t:][:j+1], l[i*t:])
		}
	}
	linalg.Mirror(product, t)
	return product
}

// mean returns the conditional mean of target i.
func (c *conditioner) mean(i int) float64 {
	var mean float64
	for k, w := range c.weights {
		switch {
		case w == 0:
		case k < len(c.means):
			mean += w * c.means[k][i]
		default:
			mean += w * c.noise.middle(i)
		}
	}
	return mean
}
