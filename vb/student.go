package vb

import (
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/student"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// A Student-t component multiplies its precision, for each row, by u ~ Gamma(ν/2, ν/2). With
// q(u | z) beside q(z) (Archambeau and Verleysen 2007), the update of q(μ, Λ) is the Gaussian's
// with the weights r E[u], but that the Wishart's degrees of freedom grow by Σ r.

// learnTails chooses each component's ν, and integrates u out of its Gaussian score.
func (r *rule) learnTails(model *engine.Model, q *draft, statistics []rows.Moments) {
	model.Scorer.Tails, q.Dof = pass.Student, make([]float64, len(statistics))
	for k, c := range q.Components {
		q.Dof[k] = student.Usual.Dof(statistics[k])
		// By 10.64, the expected squared distance exceeds that from the expected mean by d/β.
		excess := float64(len(c.Mean))/c.MeanPrecision + r.roundingDistance(c)
		model.Scorer.Components[k] = student.Tails(model.Scorer.Components[k], q.Dof[k], excess)
	}
	model.Penalty -= q.logDofPrior()
}

func (q *Posterior) logDofPrior() (sum float64) {
	for _, dof := range q.Dof {
		sum += student.Usual.LogProb(dof)
	}
	return sum
}

// withTails widens the predictive of a Gaussian to that of a Student-t component. The exact one
// has no closed form. Both u and the uncertainty of Λ scale a row's precision by a Gamma variable
// of mean 1, whose variances 2/ν nearly add.
func withTails(gaussian mixture.Student, dof float64) mixture.Student {
	gaussian.Dof, gaussian.Independent = max(student.LeastDof, 1/(1/dof+1/gaussian.Dof)), false
	return gaussian
}
