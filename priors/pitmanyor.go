package priors

import (
	"fmt"
	"math"

	"github.com/gmm/gmm/internal/special"
)

// PitmanYor is the prior whose stick k, from 1, is Beta(1 - σ, α + kσ) (Pitman and Yor 1997).
// The number of clusters grows as n^σ, where that of a Dirichlet process, with σ = 0, grows as log n.
type PitmanYor struct {
	Concentration float64 // α, positive
	Discount      float64 // σ, at least 0 and below 1
}

// Posterior implements [Weights]. The sticks past the last count stay at their prior.
func (p PitmanYor) Posterior(counts []float64) (WeightPosterior, error) {
	if !(p.Discount >= 0 && p.Discount < 1) {
		return WeightPosterior{}, fmt.Errorf("improper prior: discount is %g, but must be at least 0 and below 1", p.Discount)
	}
	if err := checkPositive("concentration", p.Concentration); err != nil {
		return WeightPosterior{}, err
	}
	prior := make(Sticks, len(counts))
	for k := range prior {
		prior[k] = [2]float64{1 - p.Discount, p.Concentration + float64(k+1)*p.Discount}
	}
	posterior := prior.Update(counts)
	expectedLog, _, kl := posterior.expect(prior)
	mean, unused := posterior.Mean()
	return WeightPosterior{ExpectedLog: expectedLog, Mean: mean, Unused: unused, KL: kl + prior.logNormalizer(), Concentration: p.Concentration}, nil
}

// Ordered implements [Weights].
func (PitmanYor) Ordered() bool { return true }

// Partition implements [Exchangeable]: V(n, k) = Π_{0<j<k} (α + jσ) Γ(α + 1) / Γ(α + n).
func (p PitmanYor) Partition() Partition {
	return Partition{Discount: p.Discount, LogV: func(n float64, k int) float64 {
		sum := special.LogGamma(p.Concentration+1) - special.LogGamma(p.Concentration+n)
		for j := 1; j < k; j++ {
			sum += math.Log(p.Concentration + float64(j)*p.Discount)
		}
		return sum
	}}
}
