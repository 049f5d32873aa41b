package priors

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/gmm/gmm/internal/special"
)

// Sticks is a distribution over the first weights of an endless sequence. Stick k breaks
// off the share vₖ ~ Beta(Sticks[k]) of what is left, so that πₖ = vₖ Π_{j<k} (1 - vⱼ).
// The last stick is a Beta like the others, and leaves a remainder.
type Sticks [][2]float64

// NewSticks returns the first n sticks of a Dirichlet process: each is Beta(1, concentration).
func NewSticks(n int, concentration float64) Sticks {
	sticks := make(Sticks, n)
	for k := range sticks {
		sticks[k] = [2]float64{1, concentration}
	}
	return sticks
}

// Update returns the posterior after one count for each stick: stick k gains its own count
// on the left and the counts after it on the right (Blei and Jordan 2006).
func (s Sticks) Update(counts []float64) Sticks {
	posterior := make(Sticks, len(s))
	var after float64
	for k := len(s) - 1; k >= 0; k-- {
		posterior[k] = [2]float64{s[k][0] + counts[k], s[k][1] + after}
		after += counts[k]
	}
	return posterior
}

// Mean returns E[π], which is also the predictive probability of each component, and the
// expected remainder.
func (s Sticks) Mean() (weights []float64, remainder float64) {
	return s.breakBy(Dirichlet.Mean)
}

// Rand returns random weights and their remainder.
func (s Sticks) Rand(src rand.Source) (weights []float64, remainder float64) {
	return s.breakBy(func(beta Dirichlet) []float64 { return beta.Rand(src) })
}

func (s Sticks) breakBy(shares func(Dirichlet) []float64) (weights []float64, remainder float64) {
	weights, remainder = make([]float64, len(s)), 1
	for k := range s {
		share := shares(s[k][:])
		weights[k] = remainder * share[0]
		remainder *= share[1]
	}
	return weights, remainder
}

// ExpectedLog returns E[log πₖ] and the expected log of the remainder.
func (s Sticks) ExpectedLog() (weights []float64, remainder float64) {
	weights = make([]float64, len(s))
	for k := range s {
		share := Dirichlet(s[k][:]).ExpectedLog()
		weights[k] = remainder + share[0]
		remainder += share[1]
	}
	return weights, remainder
}

// KL returns KL(s ‖ prior).
func (s Sticks) KL(prior Sticks) float64 {
	var kl float64
	for k := range s {
		kl += Dirichlet(s[k][:]).KL(prior[k][:])
	}
	return kl
}

// LogEvidence returns the log probability of one sequence of assignments with these counts.
func (s Sticks) LogEvidence(counts []float64) float64 {
	var evidence float64
	for k, posterior := range s.Update(counts) {
		evidence += Dirichlet(posterior[:]).logNormalizer() - Dirichlet(s[k][:]).logNormalizer()
	}
	return evidence
}

// Gamma is the distribution with density proportional to x^(Shape-1) exp(-Rate x).
type Gamma struct{ Shape, Rate float64 }

// KL returns KL(g ‖ prior).
func (g Gamma) KL(prior Gamma) float64 {
	return (g.Shape-prior.Shape)*special.Digamma(g.Shape) - special.LogGamma(g.Shape) + special.LogGamma(prior.Shape) +
		prior.Shape*math.Log(g.Rate/prior.Rate) + g.Shape*(prior.Rate-g.Rate)/g.Rate
}

// StickBreaking is the Dirichlet process's prior on the weights. The sticks past the last
// count stay at their prior, so a bound built on it is one on the infinite model.
type StickBreaking struct {
	// Concentration is the fixed α. It is not used if there is a ConcentrationPrior.
	Concentration float64

	// ConcentrationPrior, if not nil, has α inferred.
	ConcentrationPrior *Gamma
}

// Posterior implements [Weights].
func (p StickBreaking) Posterior(counts []float64) (WeightPosterior, error) {
	alpha, extraKL := p.Concentration, 0.0
	if g := p.ConcentrationPrior; g != nil {
		err := cmp.Or(checkPositive("the concentration's shape", g.Shape), checkPositive("the concentration's rate", g.Rate))
		if err != nil {
			return WeightPosterior{}, err
		}
		q := inferConcentration(*g, counts)
		alpha = q.Shape / q.Rate
		// Each stick's prior holds E[log α], where the KL below has log E[α].
		extraKL = q.KL(*g) + float64(len(counts))*(math.Log(q.Shape)-special.Digamma(q.Shape))
	}
	if err := checkPositive("concentration", alpha); err != nil {
		return WeightPosterior{}, err
	}
	n := len(counts)
	values := make([]float64, 2*n)
	q := WeightPosterior{ExpectedLog: values[:n:n], Mean: values[n:], Unused: 1, KL: extraKL, Concentration: alpha}
	q.KL -= float64(n) * math.Log(alpha) // the normaliser of Beta(1, α) is 1/α
	var logRemainder float64
	for k := n - 1; k > 0; k-- { // until its turn, Mean holds the counts after each stick
		q.Mean[k-1] = q.Mean[k] + counts[k]
	}
	for k, count := range counts {
		beta := Dirichlet{1 + count, alpha + q.Mean[k]}
		var expected [2]float64
		q.KL += beta.expect(expected[:], Dirichlet{1, alpha})
		q.ExpectedLog[k], logRemainder = logRemainder+expected[0], logRemainder+expected[1]
		unit := q.Unused / (beta[0] + beta[1])
		q.Mean[k], q.Unused = unit*beta[0], unit*beta[1]
	}
	return q, nil
}

// inferConcentration returns q(α) = Gamma(shape + T, rate - Σ E[log(1 - vₖ)]), solved
// jointly with the T sticks, which depend on E[α].
func inferConcentration(prior Gamma, counts []float64) Gamma {
	given := func(logAlpha float64) Gamma {
		_, logRemainder := NewSticks(len(counts), math.Exp(logAlpha)).Update(counts).ExpectedLog()
		return Gamma{Shape: prior.Shape + float64(len(counts)), Rate: prior.Rate - logRemainder}
	}
	largest := math.Log((prior.Shape + float64(len(counts))) / prior.Rate)
	return given(special.Root(func(logAlpha float64) float64 {
		q := given(logAlpha)
		return math.Log(q.Shape/q.Rate) - logAlpha
	}, min(largest, 0)-30, largest))
}

// Ordered implements [Weights].
func (StickBreaking) Ordered() bool { return true }
