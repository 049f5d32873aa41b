package priors

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/special"
)

// Dirichlet is a distribution over weights that sum to 1, given by their positive
// concentrations α (10.39). Counts passed to its methods have the same length.
type Dirichlet []float64

// Update returns the posterior after the given counts (10.58).
func (p Dirichlet) Update(counts []float64) Dirichlet {
	return floats.AddTo(make([]float64, len(p)), p, counts)
}

// Mean returns E[π], which is also the predictive probability of each component.
func (p Dirichlet) Mean() []float64 {
	return floats.ScaleTo(make([]float64, len(p)), 1/floats.Sum(p), p)
}

// ExpectedLog returns E[log πₖ] = ψ(αₖ) - ψ(Σα) (10.66).
func (p Dirichlet) ExpectedLog() []float64 {
	expected := make([]float64, len(p))
	p.expect(expected, p)
	return expected
}

// KL returns KL(p ‖ prior).
func (p Dirichlet) KL(prior Dirichlet) float64 {
	return prior.logNormalizer() + p.expect(make([]float64, len(p)), prior)
}

// expect stores ExpectedLog in dst, and returns KL(p ‖ prior) less the prior's logNormalizer.
func (p Dirichlet) expect(dst []float64, prior Dirichlet) (kl float64) {
	var total float64
	for _, alpha := range p {
		total += alpha
	}
	kl, ofTotal := special.LogGammaAndDigamma(total)
	for k, alpha := range p {
		logGamma, digamma := special.LogGammaAndDigamma(alpha)
		dst[k] = digamma - ofTotal
		kl += (alpha-prior[k])*dst[k] - logGamma
	}
	return kl
}

// LogEvidence returns the log probability of one sequence of assignments with these counts.
func (p Dirichlet) LogEvidence(counts []float64) float64 {
	return p.Update(counts).logNormalizer() - p.logNormalizer()
}

// logNormalizer returns -log C(α) (B.23).
func (p Dirichlet) logNormalizer() float64 {
	sum, term := -special.LogGamma(floats.Sum(p)), 0.0
	for k, alpha := range p {
		if k == 0 || alpha != p[k-1] {
			term = special.LogGamma(alpha)
		}
		sum += term
	}
	return sum
}

// Rand returns random weights. It works in logarithms, with Gamma(α) = Gamma(α+1) U^(1/α),
// because every variate can underflow when the concentrations are small.
func (p Dirichlet) Rand(src rand.Source) []float64 {
	random := rand.New(src)
	weights := make([]float64, len(p))
	for k, alpha := range p {
		weights[k] = math.Log(distuv.Gamma{Alpha: alpha + 1, Beta: 1, Src: src}.Rand()) - random.ExpFloat64()/alpha
	}
	special.Normalize(weights)
	return weights
}

// SymmetricDirichlet is the Dirichlet prior with the same concentration for every component.
type SymmetricDirichlet struct {
	Concentration float64

	// Components is the number of components, used or not. Zero means as many as there are
	// counts, so that bounds for different numbers are those of different models.
	Components int
}

// Posterior implements [Weights].
func (p SymmetricDirichlet) Posterior(counts []float64) (WeightPosterior, error) {
	if err := checkPositive("concentration", p.Concentration); err != nil {
		return WeightPosterior{}, err
	}
	used, n := len(counts), len(counts)
	if p.Components != 0 && p.Components < used {
		return WeightPosterior{}, fmt.Errorf("prior: %d counts for a Dirichlet over %d components", used, p.Components)
	}
	if p.Components > used {
		n++ // the unused components act as one, with the sum of their concentrations
	}
	values := make([]float64, 3*n)
	prior, posterior, expected := Dirichlet(values[:n]), Dirichlet(values[n:2*n]), values[2*n:]
	for k, count := range counts {
		prior[k], posterior[k] = p.Concentration, p.Concentration+count
	}
	if n > used {
		prior[used] = float64(p.Components-used) * p.Concentration
		posterior[used] = prior[used]
	}
	kl := prior.logNormalizer() + posterior.expect(expected, prior)
	mean := floats.ScaleTo(prior, 1/floats.Sum(posterior), posterior)
	return WeightPosterior{
		ExpectedLog:   expected[:used:used],
		Mean:          mean[:used:used],
		Unused:        floats.Sum(mean[used:]),
		KL:            kl,
		Concentration: p.Concentration,
	}, nil
}

// Ordered implements [Weights].
func (SymmetricDirichlet) Ordered() bool { return false }
