package priors

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Weights is a prior on the weights of a mixture. To try a new one in package vb,
// implement this interface, and check it with gmmtest.Weights.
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

// Check reports how q cannot be the posterior after these counts.
func (q WeightPosterior) Check(counts []float64) error {
	// The KL is a difference of terms as large as n log n.
	roundingError := 1e-9 * (1 + floats.Sum(counts) + q.Concentration)
	switch {
	case len(q.ExpectedLog) != len(counts) || len(q.Mean) != len(counts):
		return fmt.Errorf("the prior on the weights must give an ExpectedLog and a Mean for each of %d counts", len(counts))
	case !(q.KL >= -roundingError) || math.IsInf(q.KL, 1):
		return fmt.Errorf("the prior on the weights says that the KL is %.4g, but it must be finite and not negative", q.KL)
	case !(floats.Sum(q.ExpectedLog) < math.Inf(1)) || !(floats.Sum(q.Mean)+q.Unused < math.Inf(1)):
		return fmt.Errorf("the prior on the weights gives E[log π] = %.4g, E[π] = %.4g and the unused weight %.4g, which must be numbers", q.ExpectedLog, q.Mean, q.Unused)
	}
	return nil
}

func checkPositive(name string, value float64) error {
	if !(value > 0) || math.IsInf(value, 0) {
		return fmt.Errorf("improper prior: %s is %g, but must be positive and finite", name, value)
	}
	return nil
}
