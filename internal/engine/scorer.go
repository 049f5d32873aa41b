package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// Gaussian returns the component that scores log(weight N(x | mean, Σ)), for Σ given by
// its whitening matrix and log determinant.
func Gaussian(weight float64, mean, whiten []float64, logDet float64) pass.Component {
	offset := math.Log(weight) - (logDet+float64(len(mean))*special.Log2Pi)/2
	return pass.Component{Offset: offset, Mean: mean, Whiten: whiten}
}

// outline gives each component that has no Mean that of its rows, and their spread in each
// column, by which the search finds its neighbours and cuts it. One row's worth of the pooled
// spread keeps that above zero.
func outline(components []pass.Component, moments []rows.Moments) {
	d, pooled := len(moments[0].Mean), Pool(moments)
	stride := linalg.DiagonalStride(pooled.Scatter, d)
	for k, m := range moments {
		if components[k].Mean != nil {
			continue
		}
		whiten := make([]float64, d)
		for j := range whiten {
			variance := (m.Scatter[j*stride] + pooled.Scatter[j*stride]/pooled.Count) / (m.Count + 1)
			if whiten[j] = 1; variance > 1e-290 {
				whiten[j] = 1 / math.Sqrt(variance)
			}
		}
		components[k].Mean, components[k].Whiten = slices.Clone(m.Mean), whiten
	}
}

// SetNoise gives the scorer a uniform component.
func SetNoise(scorer *pass.Scorer, noise mixture.Noise) {
	scorer.HasNoise, scorer.NoiseLogWidths = true, make([]float64, len(noise.Min))
	for j := range noise.Min {
		scorer.NoiseLogWidths[j] = math.Log(noise.Max[j] - noise.Min[j])
	}
	scorer.Noise = math.Log(noise.Weight) - floats.Sum(scorer.NoiseLogWidths)
}

// ScorerOf returns the scorer whose log normaliser is the mixture's log density.
func ScorerOf(m *mixture.Mixture) *pass.Scorer {
	scorer := &pass.Scorer{}
	weights, means, covariances := m.Parameters()
	for k, covariance := range covariances {
		whiten, logDet, _ := linalg.Whiten(covariance, m.Dim()) // a mixture's covariances are valid
		scorer.Components = append(scorer.Components, Gaussian(weights[k], means[k], whiten, logDet))
	}
	if noise, ok := m.Noise(); ok {
		SetNoise(scorer, noise)
	}
	return scorer
}

// ExpectedScore returns Σₙ rₙ score(xₙ) for the rows that m summarises:
//
//	N Offset - (tr(WᵀW S) + N |W (x̄ - Mean)|²) / 2
func ExpectedScore(c pass.Component, m rows.Moments) float64 {
	if m.Count == 0 {
		return 0
	}
	d := len(m.Mean)
	trace := linalg.WhitenedTrace(c.Whiten, m.Scatter, d)
	return m.Count*(c.Offset-linalg.Distance(c.Whiten, m.Mean, c.Mean)/2) - trace/2
}

// TotalScore returns Σₙ Σₖ rₙₖ scoreₖ(xₙ) for the rows of a summary. With the entropy of r it
// makes a lower bound on the log normaliser, which is tight for the scorer that gave r.
func TotalScore(scorer *pass.Scorer, summary *pass.Summary) (total float64) {
	for k, m := range summary.Moments {
		if c := scorer.Components[k]; !math.IsInf(c.Offset, -1) { // else its count has underflowed
			total += ExpectedScore(c, m)
		}
	}
	if summary.Noise > 0 && !math.IsInf(scorer.Noise, -1) {
		total += summary.Noise * scorer.Noise
	}
	return total
}
