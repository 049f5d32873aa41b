package lowrank

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
)

// The range of the noise prior's shape, which is worth twice as many rows. Without an upper
// end the prior would come to describe a lone block exactly.
const leastNoiseShape, mostNoiseShape = 0.05, 10

// A noisePrior is τⱼ ~ Gamma(shape, shape × variancesⱼ), for every block. It is learned, so
// that components share their noise as far as the data allow.
type noisePrior struct {
	shape     float64
	variances []float64
}

// firstNoisePrior returns a prior around the pooled residuals of least squares, and gives each
// block its mean as a first guess.
func firstNoisePrior(blocks []*block, least []float64) noisePrior {
	prior, freedom := noisePrior{shape: 1, variances: make([]float64, len(least))}, 0.0
	for _, b := range blocks {
		b.setCoefficients(b.estimates)
		floats.Add(prior.variances, b.residuals)
		freedom += max(b.count-float64(b.estimates.Rows), b.count/10)
	}
	floats.AddScaledTo(prior.variances, least, 1/freedom, prior.variances)
	prior.update(blocks, least)
	return prior
}

// update sets each block's q(τ) to the posterior of this prior.
func (p noisePrior) update(blocks []*block, least []float64) {
	for _, b := range blocks {
		b.shape, b.precisions = p.shape+b.count/2, make([]float64, len(least))
		for j, residual := range b.residuals {
			b.precisions[j] = b.shape / (p.shape*p.variances[j] + (residual+b.mass*least[j])/2)
		}
	}
}

// learnNoisePrior returns the prior under which the blocks' q(τ) are likeliest.
func learnNoisePrior(blocks []*block) noisePrior {
	n, d := float64(len(blocks)), len(blocks[0].precisions)
	variances, meanLog := make([]float64, d), 0.0
	for _, b := range blocks {
		floats.AddScaled(variances, 1/n, b.precisions)
		meanLog += b.meanLogPrecision() / n
	}
	gap := linalg.LogProduct(variances)/float64(d) - meanLog
	for j, precision := range variances {
		variances[j] = 1 / precision
	}
	return noisePrior{gammaShape(gap, leastNoiseShape, mostNoiseShape), variances}
}

// meanLogPrecision returns the mean over the columns of E[log τⱼ].
func (b *block) meanLogPrecision() float64 {
	return linalg.LogProduct(b.precisions)/float64(len(b.precisions)) + special.Digamma(b.shape) - math.Log(b.shape)
}

// divergence returns KL(q(τ) ‖ p), summed over the columns.
func (p noisePrior) divergence(b *block) float64 {
	d := float64(len(b.precisions))
	// The log of Gamma(τ | a, a/m) is a log(a/m) - log Γ(a) + (a - 1) log τ - a τ/m.
	expectedLog := func(a, logMeans, ratios float64) float64 {
		return d*(a*math.Log(a)-special.LogGamma(a)+(a-1)*b.meanLogPrecision()) - a*(logMeans+ratios)
	}
	return expectedLog(b.shape, linalg.LogProduct(b.precisions), d) -
		expectedLog(p.shape, -linalg.LogProduct(p.variances), floats.Dot(b.precisions, p.variances))
}
