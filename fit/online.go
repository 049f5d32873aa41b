package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gmm/gmm/rows"
)

// DefaultDecay is the Decay of a zero Schedule.
const DefaultDecay = 0.7

// OnlineTrace is how many of the latest batches the Trace of an updated result covers.
const OnlineTrace = 1000

// A Schedule says how far each batch of an online update moves the model: the running
// statistics become (1 - ρ) times themselves plus ρ times the batch's. A field left at zero
// goes on as in the update before.
type Schedule struct {
	// Decay is the κ in ρ = (the batch's rows / all rows so far)^κ, which for equal batches is
	// the usual (t + τ)^-κ. It is above 0.5 and at most 1. At 1 all rows count the same, and
	// below that the older ones, which a worse model shared out, are slowly forgotten.
	Decay float64

	// Step is a constant ρ in place of Decay, at most 1, for data that drift.
	Step float64

	// Population is the number of rows that the statistics stand for, where batches are drawn
	// again and again from one data set. By default it is all the rows so far.
	Population float64
}

// Check reports a field that is out of range.
func (s Schedule) Check() error {
	switch {
	case s.Decay != 0 && s.Step != 0:
		return errors.New("both a decay and a constant step are given; choose one")
	case s.Decay != 0 && !(s.Decay > 0.5 && s.Decay <= 1):
		return fmt.Errorf("the decay is %g, but must be above 0.5 and at most 1", s.Decay)
	case !(s.Step >= 0 && s.Step <= 1):
		return fmt.Errorf("the step is %g, but must be above 0 and at most 1", s.Step)
	case !(s.Population >= 0) || math.IsInf(s.Population, 0):
		return fmt.Errorf("the population is %g, but must be positive and finite", s.Population)
	}
	return nil
}

// Or returns s with what it leaves open taken from an earlier schedule.
func (s Schedule) Or(earlier Schedule) Schedule {
	if s.Decay == 0 && s.Step == 0 {
		s.Decay, s.Step = earlier.Decay, earlier.Step
	}
	s.Population = cmp.Or(s.Population, earlier.Population)
	return s
}

// Online is all that the next online update needs beside the prior. It is saved with the
// result, so that stopping and going on gives the same bits as not stopping.
type Online struct {
	Schedule Schedule
	Batches  int
	Rows     float64 // so far, by weight, with those of the first fit

	// The running statistics, scaled to the result's Weight.
	Moments []rows.Moments
	Noise   float64 // the weight that noise holds
	Entropy float64 // of the responsibilities
	LogMax  float64 // Σ log max r

	// LogNormalizer is Σ log Σₖ exp(score) as the batches had it when they came. It is kept only
	// where the components are not Gaussian, so that it does not follow from the moments.
	LogNormalizer float64

	Floor []float64 // maximum likelihood: the least variance of each column
}
