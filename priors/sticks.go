package priors

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gmm/gmm/internal/special"
)

// Sticks is a distribution over the first weights of an endless sequence. Stick k breaks
// off the share vₖ ~ Beta(Sticks[k]) of what is left, so that πₖ = vₖ Π_{j<k} (1 - vⱼ).
// The last stick is a Beta like the others, and leaves a remainder.
type Sticks [][2]float64

// NewSticks returns the first n sticks of a Dirichlet process: each is Beta(1, concentration).
func NewSticks(n int, concentration float64) Sticks {
	return slices.Repeat(Sticks{{1, concentration}}, n)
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
	return s.breakBy(func(beta [2]float64) (share, rest float64) {
		return beta[0] / (beta[0] + beta[1]), beta[1] / (beta[0] + beta[1])
	})
}

// Rand returns random weights and their remainder.
func (s Sticks) Rand(src rand.Source) (weights []float64, remainder float64) {
	return s.breakBy(func(beta [2]float64) (share, rest float64) {
		shares := Dirichlet(beta[:]).Rand(src)
		return shares[0], shares[1]
	})
}

// breakBy returns πₖ = vₖ Π_{j<k} (1 - vⱼ), where split gives a stick's v and 1 - v.
func (s Sticks) breakBy(split func(beta [2]float64) (share, rest float64)) (weights []float64, remainder float64) {
	weights, remainder = make([]float64, len(s)), 1
	for k, beta := range s {
		share, rest := split(beta)
		weights[k], remainder = remainder*share, remainder*rest
	}
	return weights, remainder
}

// ExpectedLog returns E[log πₖ] and the expected log of the remainder.
func (s Sticks) ExpectedLog() (weights []float64, remainder float64) {
	weights, remainder, _ = s.expect(s)
	return weights, remainder
}

// KL returns KL(s ‖ prior).
func (s Sticks) KL(prior Sticks) float64 {
	_, _, kl := s.expect(prior)
	return prior.logNormalizer() + kl
}

// expect returns ExpectedLog, and KL(s ‖ prior) less the prior's logNormalizer.
func (s Sticks) expect(prior Sticks) (weights []float64, remainder, kl float64) {
	weights = make([]float64, len(s))
	for k := range s {
		var expected [2]float64 // of log v and log(1 - v)
		kl += Dirichlet(s[k][:]).expect(expected[:], prior[k][:])
		weights[k], remainder = remainder+expected[0], remainder+expected[1]
	}
	return weights, remainder, kl
}

// LogEvidence returns the log probability of one sequence of assignments with these counts.
func (s Sticks) LogEvidence(counts []float64) float64 {
	return s.Update(counts).logNormalizer() - s.logNormalizer()
}

// logNormalizer returns the sum of the sticks' log Beta functions.
func (s Sticks) logNormalizer() (sum float64) {
	for k := range s {
		sum += Dirichlet(s[k][:]).logNormalizer()
	}
	return sum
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
	prior := NewSticks(len(counts), alpha)
	posterior := prior.Update(counts)
	expectedLog, _, kl := posterior.expect(prior)
	kl += extraKL - float64(len(counts))*math.Log(alpha) // the normaliser of Beta(1, α) is 1/α
	mean, unused := posterior.Mean()
	return WeightPosterior{ExpectedLog: expectedLog, Mean: mean, Unused: unused, KL: kl, Concentration: alpha}, nil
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
