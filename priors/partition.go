package priors

import (
	"math"

	"github.com/gmm/gmm/internal/special"
)

// Exchangeable is a prior on the weights that can be integrated out, as a collapsed sampler needs.
type Exchangeable interface {
	Weights

	// Partition returns the distribution that the prior gives to partitions of the rows.
	Partition() Partition
}

// A Partition is a distribution of Gibbs type (Gnedin and Pitman 2006) over the ways to put
// n rows into k clusters that have no labels:
//
//	p = V(n, k) Πⱼ Γ(nⱼ - σ) / Γ(1 - σ)
//
// So a row joins a cluster in proportion to nⱼ - σ, and opens one in proportion to V(n, k+1) / V(n, k).
type Partition struct {
	Discount float64                        // σ, below 1
	LogV     func(n float64, k int) float64 // for k ≥ 1; -Inf where there cannot be k clusters
}

// LogProb returns the log probability of one partition whose clusters have these sizes.
func (p Partition) LogProb(sizes []float64) float64 {
	var n, sum float64
	for _, size := range sizes {
		n, sum = n+size, sum+p.LogCohesion(size)
	}
	return sum + p.LogV(n, len(sizes))
}

// LogCohesion returns the log of a cluster's own factor, Γ(size - σ) / Γ(1 - σ).
func (p Partition) LogCohesion(size float64) float64 {
	return special.LogGamma(size-p.Discount) - special.LogGamma(1-p.Discount)
}

// Partition implements [Exchangeable], for α at Concentration.
func (p StickBreaking) Partition() Partition {
	return PitmanYor{Concentration: p.Concentration}.Partition()
}

// Partition implements [Exchangeable]. It counts all the ways to give the clusters the
// labels of the Components, of which there must be some.
func (p SymmetricDirichlet) Partition() Partition {
	return Partition{Discount: -p.Concentration, LogV: func(n float64, k int) float64 {
		if k > p.Components {
			return math.Inf(-1)
		}
		labellings := special.LogGamma(float64(p.Components+1)) - special.LogGamma(float64(p.Components-k+1))
		total := p.Concentration * float64(p.Components)
		return labellings + float64(k)*math.Log(p.Concentration) + special.LogGamma(total) - special.LogGamma(total+n)
	}}
}
