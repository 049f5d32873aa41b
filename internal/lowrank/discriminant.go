package lowrank

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// A Pool is the mean of a mixture, and the mean of its components' covariances. In units of the
// noise that is I + Σ λ v vᵀ, for its strongest factors v.
type Pool struct {
	Centre  []float64
	Factors linalg.Rect // v, in each row

	weights    []float64
	components []mixture.FactorAnalyser
	units      []float64 // the inverse deviations of the noise
	shrinks    []float64 // 1 - 1/√(1 + λ)
}

// NewPool returns the pool of a density's clusters.
func NewPool(density *mixture.LowRank) *Pool {
	const mostPooled, rounds = 64, 2
	weights, components := density.Parameters()
	d := density.Dim()
	p := &Pool{Centre: make([]float64, d), weights: weights, components: components[:density.Len()], units: make([]float64, d)}
	factors, weight := linalg.Rect{Columns: d}, 0.0
	for k, c := range p.components {
		floats.AddScaled(p.Centre, weights[k], c.Mean)
		floats.AddScaled(p.units, weights[k], c.Noise)
		if weight += weights[k]; k+1 < len(p.components) && slices.Equal(c.Loadings, components[k+1].Loadings) {
			continue
		}
		own := linalg.Rect{Data: c.Loadings, Rows: d, Columns: len(c.Loadings) / d}.T()
		floats.Scale(math.Sqrt(weight), own.Data)
		factors.Data, factors.Rows, weight = append(factors.Data, own.Data...), factors.Rows+own.Rows, 0
	}
	for j, variance := range p.units {
		p.units[j] = 1 / math.Sqrt(variance)
	}
	products := linalg.RowProducts{X: factors.Scaled(p.units), Threads: 1}
	strengths, vectors := products.Principal(mostPooled, rounds, linalg.Rect{})
	p.Factors = products.Axes(strengths, vectors)
	for _, strength := range strengths {
		p.shrinks = append(p.shrinks, 1-1/math.Sqrt(1+strength))
	}
	return p
}

// whiten overwrites rows in units of the noise with their like in units of the pool.
func (p *Pool) whiten(x linalg.Rect) linalg.Rect {
	x.AddProduct(-1, x.Dots(p.Factors).Scaled(p.shrinks), p.Factors)
	return x
}

// Discriminants returns Fisher's, for the given cluster of each component: the principal axes of
// the clusters' means, in the units that whiten the pool.
func (p *Pool) Discriminants(clusterOf []int) linalg.Rect {
	clusters := make([]rows.Moments, len(p.components))
	for k, c := range p.components {
		clusters[clusterOf[k]] = clusters[clusterOf[k]].Merge(rows.MomentsOf(c.Mean, p.weights[k], true))
	}
	means := linalg.NewRect(len(clusters), len(p.Centre))
	for k, c := range clusters {
		if c.Count > 0 {
			floats.Scale(math.Sqrt(c.Count), floats.SubTo(means.Row(k), c.Mean, p.Centre))
		}
	}
	_, axes := linalg.Orthogonalize(p.whiten(means.Scaled(p.units)))
	return axes.Slice(0, min(axes.Rows, slices.Max(clusterOf), 2*mostAxes)) // K means span K - 1 axes
}

// InDataUnits returns the weights on the columns that give a row's place along each of some
// whitened axes, which it overwrites.
func (p *Pool) InDataUnits(axes linalg.Rect) linalg.Rect { return p.whiten(axes).Scaled(p.units) }
