package mle

import (
	"math"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/rows"
)

// leastVariation is the variance, as a share of the floor, below which the data count as not
// varying in a direction, as along a constant or collinear column.
const leastVariation = 1e-2

// collapse returns the components that sit on the floor in a direction in which the data as
// a whole do vary, and the log-likelihood that they owe to it: what they would lose if their
// rows had the mixture's pooled variance there.
func (r rule) collapse(p *parameters, groups []rows.Moments) (collapsed []int, discount float64) {
	pooled := r.pooled
	for k := range p.weights {
		var credit float64
		for _, u := range p.covariances.Factors[k].Floored {
			// The floor gives u the variance 1.
			if quadratic(r.total.Scatter, u) < leastVariation*r.total.Count {
				continue
			}
			if pooled == nil {
				pooled = p.pooled()
			}
			credit += 1 + math.Log(max(1, quadratic(pooled, u)))
		}
		if credit > 0 {
			collapsed, discount = append(collapsed, k), discount+groups[k].Count*credit/2
		}
	}
	return collapsed, discount
}

// pooled returns Σ πₖ Σₖ.
func (p *parameters) pooled() []float64 {
	pooled := make([]float64, len(p.covariances.Factors[0].Covariance))
	for k, weight := range p.weights {
		linalg.AddScaled(pooled, weight, p.covariances.Factors[k].Covariance)
	}
	return pooled
}

// quadratic returns uᵀ m u, for a full or a diagonal m.
func quadratic(m, u []float64) (sum float64) {
	d := len(u)
	for j, x := range u {
		if len(m) == d {
			sum += x * m[j] * x
		} else {
			sum += x * linalg.Dot(u, m[j*d:])
		}
	}
	return sum
}
