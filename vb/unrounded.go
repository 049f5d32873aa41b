package vb

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// RowVariances returns, for each component of the Mixture, the variances of its own rows, pooled
// as the covariance structure pools them. The Mixture's also have the prior and Rounding in them.
func (r *Result) RowVariances() [][]float64 {
	var all [][]float64
	for _, m := range r.Posterior.statistics(r.Rounding) {
		variances := slices.Clone(linalg.Diagonal(m.Scatter, len(m.Mean)))
		if m.Count > 0 {
			floats.Scale(1/m.Count, variances)
		}
		if r.Posterior.Covariance.Code() == mixture.Spherical.Code() {
			lists.Fill(variances, stat.Mean(variances, nil))
		}
		all = append(all, variances)
	}
	return lists.Pick(all, r.Posterior.order())
}
