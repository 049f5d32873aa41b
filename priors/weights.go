package priors

import (
	"fmt"
	"math"
)

// Weights is a prior on the weights of a mixture. To try a new one in package vb,
// implement this interface.
type Weights interface {
	// Posterior returns the best q(π) when component k holds counts[k] rows and any
	// further components hold none.
	Posterior(counts []float64) (WeightPosterior, error)

	// Ordered reports whether the prior favours earlier components, so that they should be
	// kept in order of size.
	Ordered() bool
}

// A WeightPosterior is what variational Bayes needs to know of q(π).
type WeightPosterior struct {
	ExpectedLog []float64 // E[log πₖ] for each count
	Mean        []float64 // E[πₖ] for each count
	Unused      float64   // the expected weight of all further components together
	KL          float64   // KL(q ‖ prior)

	// Concentration is the prior's concentration or, where that is inferred, its posterior mean.
	Concentration float64
}

func checkPositive(name string, value float64) error {
	if !(value > 0) || math.IsInf(value, 0) {
		return fmt.Errorf("improper prior: %s is %g, but must be positive and finite", name, value)
	}
	return nil
}
