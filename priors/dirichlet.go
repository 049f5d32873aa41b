package priors

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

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
	total := special.Digamma(floats.Sum(p))
	expected := make([]float64, len(p))
	for k, alpha := range p {
		expected[k] = special.Digamma(alpha) - total
	}
	return expected
}

// KL returns KL(p ‖ prior).
func (p Dirichlet) KL(prior Dirichlet) float64 {
	kl := prior.logNormalizer() - p.logNormalizer()
	for k, expected := range p.ExpectedLog() {
		kl += (p[k] - prior[k]) * expected
	}
	return kl
}

// LogEvidence returns the log probability of one sequence of assignments with these counts.
func (p Dirichlet) LogEvidence(counts []float64) float64 {
	return p.Update(counts).logNormalizer() - p.logNormalizer()
}

// logNormalizer returns -log C(α) (B.23).
func (p Dirichlet) logNormalizer() float64 {
	sum := -special.LogGamma(floats.Sum(p))
	for _, alpha := range p {
		sum += special.LogGamma(alpha)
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
	total := floats.LogSumExp(weights)
	for k := range weights {
		weights[k] = math.Exp(weights[k] - total)
	}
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
	used := len(counts)
	prior := Dirichlet(slices.Repeat([]float64{p.Concentration}, used))
	if p.Components != 0 && p.Components < used {
		return WeightPosterior{}, fmt.Errorf("prior: %d counts for a Dirichlet over %d components", used, p.Components)
	}
	if p.Components > used {
		// The unused components act as one, with the sum of their concentrations.
		prior = append(prior, float64(p.Components-used)*p.Concentration)
		counts = append(slices.Clip(counts), 0)
	}
	posterior := prior.Update(counts)
	mean := posterior.Mean()
	return WeightPosterior{
		ExpectedLog:   posterior.ExpectedLog()[:used],
		Mean:          mean[:used],
		Unused:        floats.Sum(mean[used:]),
		KL:            posterior.KL(prior),
		Concentration: p.Concentration,
	}, nil
}

// Ordered implements [Weights].
func (SymmetricDirichlet) Ordered() bool { return false }
