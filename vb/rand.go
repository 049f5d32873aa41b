package vb

import (
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// Rand draws a Gaussian mixture from the posterior of the components that hold rows, in the listed
// order. Its weights are from the Dirichlet that has their expected values, and is as sure as the
// rows make it.
func (q *Posterior) Rand(src rand.Source) (*mixture.Mixture, error) {
	weights, components, err := q.listed()
	if err != nil {
		return nil, err
	}
	floats.Scale(floats.Sum(q.Counts)/floats.Sum(weights), weights)
	weights = priors.Dirichlet(weights).Rand(src)

	var means, covariances [][]float64
	for _, factor := range conjugate.AppendFactors(nil, components, q.tied()) {
		drawn, precision := factor.Rand(src)
		d := precision.SymmetricDim()
		root, _, ok := linalg.Whiten(linalg.Flatten(precision, q.Covariance.AxisAligned()), d)
		if !ok {
			return nil, errors.New("a drawn precision is singular to working precision")
		}
		for _, mean := range drawn {
			means, covariances = append(means, mean), append(covariances, linalg.Gram(root, d))
		}
	}
	return mixture.New(q.Covariance, weights, means, covariances)
}
