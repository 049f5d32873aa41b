package main

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/infer"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// poissons are components with an independent count in each column. They hold q(λ) = Gamma(a, b)
// for each component and column.
type poissons [][]distuv.Gamma

// Score adds E[log Poisson(x | λ)] = x E[log λ] - E[λ] - log x!.
func (p poissons) Score(t *family.Tile) {
	for k, rates := range p {
		line := t.Line(k)
		for j, q := range rates {
			logRate, rate := mathext.Digamma(q.Alpha)-math.Log(q.Beta), q.Mean()
			for i, x := range t.Column(j) {
				if !math.IsNaN(x) {
					logFactorial, _ := math.Lgamma(x + 1)
					line[i] += x*logRate - rate - logFactorial
				}
			}
		}
	}
}

// Rand draws a row of counts.
func (p poissons) Rand(dst []float64, k int, random *rand.Rand) {
	for j, q := range p[k] {
		dst[j] = distuv.Poisson{Lambda: q.Mean(), Src: random}.Rand()
	}
}

// rule is variational Bayes with a Gamma prior on every rate. A Poisson's statistics are its
// count and its mean, which the moments already hold.
type rule struct {
	weights priors.Weights
	prior   distuv.Gamma
}

// Update is the M-step: q(λ) = Gamma(a + N x̄, b + N).
func (r rule) Update(moments []rows.Moments, _ *infer.Model) (*infer.Model, error) {
	weights, err := r.weights.Posterior(infer.Counts(moments))
	if err != nil {
		return nil, err
	}
	components, penalty := make(poissons, len(moments)), weights.KL
	for k, m := range moments {
		for _, mean := range m.Mean {
			q := distuv.Gamma{Alpha: r.prior.Alpha + m.Count*max(mean, 0), Beta: r.prior.Beta + m.Count}
			components[k], penalty = append(components[k], q), penalty+kl(q, r.prior)
		}
	}
	return &infer.Model{Weights: weights.Mean, LogWeights: weights.ExpectedLog, Components: components, Penalty: penalty}, nil
}

// kl returns KL(q ‖ p).
func kl(q, p distuv.Gamma) float64 {
	logGammaQ, _ := math.Lgamma(q.Alpha)
	logGammaP, _ := math.Lgamma(p.Alpha)
	return (q.Alpha-p.Alpha)*mathext.Digamma(q.Alpha) - logGammaQ + logGammaP +
		p.Alpha*math.Log(q.Beta/p.Beta) + q.Alpha*(p.Beta-q.Beta)/q.Beta
}
