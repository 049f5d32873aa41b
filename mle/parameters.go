package mle

import (
	"github.com/gmm/gmm/internal/covariance"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// parameters are those of a mixture, with its covariances factorised.
type parameters struct {
	structure   mixture.Structure
	weights     []float64
	means       [][]float64
	covariances covariance.Estimate
	noise       *mixture.Noise
	dof         []float64 // nil for Gaussians

	groups []rows.Moments // scratch memory for the M-step
}

// Mixture returns the parameters as a mixture, in their own order.
func (p *parameters) Mixture() (*mixture.Mixture, error) { return p.listed(nil) }

// listed returns the parameters as a mixture, in the given order if there is one.
func (p *parameters) listed(order []int) (*mixture.Mixture, error) {
	weights, means, covariances := p.weights, p.means, make([][]float64, len(p.weights))
	for k := range covariances {
		covariances[k] = p.covariances.Factors[k].Covariance
	}
	if order != nil {
		weights, means, covariances = lists.Pick(weights, order), lists.Pick(means, order), lists.Pick(covariances, order)
	}
	if p.noise != nil {
		return mixture.NewWithNoise(p.structure, weights, means, covariances, *p.noise)
	}
	return mixture.New(p.structure, weights, means, covariances)
}

// pooled returns Σ πₖ Σₖ.
func (p *parameters) pooled() []float64 {
	pooled := make([]float64, len(p.covariances.Factors[0].Covariance))
	for k, weight := range p.weights {
		linalg.AddScaled(pooled, weight, p.covariances.Factors[k].Covariance)
	}
	return pooled
}
