package priors

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/special"
)

// MaxMeanComponents limits the MeanComponents of a FiniteMixture, whose sums have some
// forty times as many terms.
const MaxMeanComponents = 1000

// FiniteMixture is the mixture of finite mixtures (Miller and Harrison 2018): the number of
// components K is geometric from 1, and the weights given K are a symmetric Dirichlet. Unlike
// that of a Dirichlet process, its posterior settles on the true K of a finite mixture.
type FiniteMixture struct {
	Concentration  float64 // γ, of each component
	MeanComponents float64 // E[K], above 1
}

// logPrior returns log p(K).
func (p FiniteMixture) logPrior(components int) float64 {
	return float64(components-1)*math.Log1p(-1/p.MeanComponents) - math.Log(p.MeanComponents)
}

// series returns log p(K) + term(K) from K = first on, until the rest is below rounding error.
// The terms rise to one peak, and then fall at least as p(K) does in the end.
func (p FiniteMixture) series(first int, term func(components int) float64) (logs []float64) {
	const negligible = 40
	for k, peak := first, math.Inf(-1); ; k++ {
		value := p.logPrior(k) + term(k)
		if logs, peak = append(logs, value), max(peak, value); !(value > peak-negligible) {
			return logs
		}
	}
}

// Posterior implements [Weights], with q(K) over all K that have room for the counts.
func (p FiniteMixture) Posterior(counts []float64) (WeightPosterior, error) {
	if !(p.MeanComponents > 1 && p.MeanComponents <= MaxMeanComponents) {
		return WeightPosterior{}, fmt.Errorf("improper prior: the mean number of components is %g, but must be above 1 and at most %d", p.MeanComponents, MaxMeanComponents)
	}
	if err := checkPositive("concentration", p.Concentration); err != nil {
		return WeightPosterior{}, err
	}
	gamma, used, n := p.Concentration, max(len(counts), 1), floats.Sum(counts)

	// q(K) ∝ p(K) Γ(Kγ) / Γ(Kγ + n), and q(π | K) is the Dirichlet posterior.
	logs := p.series(used, func(k int) float64 {
		return special.LogGamma(float64(k)*gamma) - special.LogGamma(float64(k)*gamma+n)
	})
	logEvidence := floats.LogSumExp(logs)
	q := WeightPosterior{ExpectedLog: make([]float64, len(counts)), Mean: make([]float64, len(counts)), Concentration: gamma}
	var ofTotal, perCount float64 // E[ψ(Kγ + n)] and E[1 / (Kγ + n)]
	for i, value := range logs {
		share, total := math.Exp(value-logEvidence), float64(used+i)*gamma+n
		ofTotal, perCount = ofTotal+share*special.Digamma(total), perCount+share/total
		q.Unused += share * float64(used+i-len(counts)) * gamma / total
	}
	for k, count := range counts {
		logGamma, digamma := special.LogGammaAndDigamma(gamma + count)
		q.ExpectedLog[k], q.Mean[k] = digamma-ofTotal, (gamma+count)*perCount
		logEvidence += logGamma - special.LogGamma(gamma)
	}
	q.KL = floats.Dot(counts, q.ExpectedLog) - logEvidence
	return q, nil
}

// Ordered implements [Weights].
func (FiniteMixture) Ordered() bool { return false }

// Partition implements [Exchangeable]: V(n, k) is the mean over K of that of the Dirichlet.
func (p FiniteMixture) Partition() Partition {
	return Partition{Discount: -p.Concentration, LogV: func(n float64, k int) float64 {
		return floats.LogSumExp(p.joint(n, k))
	}}
}

// joint returns log p(K) V(n, k | K) from K = k on.
func (p FiniteMixture) joint(n float64, k int) []float64 {
	return p.series(k, func(components int) float64 {
		return SymmetricDirichlet{Concentration: p.Concentration, Components: components}.Partition().LogV(n, k)
	})
}

// ComponentCounts turns a posterior over the number of clusters that n rows occupy into one
// over the number of components, some of which may hold no row. Entry K of each is for K.
func (p FiniteMixture) ComponentCounts(n float64, clusterCounts []float64) (shares []float64) {
	for k, share := range clusterCounts {
		if share == 0 {
			continue
		}
		logs := p.joint(n, k)
		shares = append(shares, make([]float64, max(0, k+len(logs)-len(shares)))...)
		special.Normalize(logs)
		floats.AddScaled(shares[k:][:len(logs)], share, logs)
	}
	return shares
}
