package fit

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/mixture"
)

// Result is the result of any estimator.
type Result interface {
	// Common returns what all results have.
	Common() *Outcome

	// Density returns the distribution that scores new rows: the posterior predictive of a
	// Bayesian fit, and otherwise the fitted mixture.
	Density() mixture.Density
}

// Outcome is what the results of all estimators have in common.
type Outcome struct {
	Method        string           // as the command names it: "mle", "vb", "dpmm" and so on
	Mixture       *mixture.Mixture // the fitted parameters
	LogLikelihood float64          // of Mixture, summed over the rows
	Weight        float64          // the number of rows, or the sum of their weights

	// Trace is the winning run's objective after each iteration on the whole data.
	Trace []float64

	Moves    []Move // the moves that the winning run kept
	Status   Status
	Warnings []Warning

	// Settings are those that made the fit and were not left at their defaults. An online
	// update goes on under them. They are nil if the model's file has no record of them.
	Settings option.Values

	// WeightScale is the factor by which the fit multiplied survey weights or shares. Zero means 1.
	WeightScale float64

	LowRank *LowRank // nil unless the covariances are of low rank; Mixture then has only their variances
	Online  *Online  // nil unless the fit has had online updates
}

// Rescale returns the weights of more rows on the scale of the fit's own. Nil stays nil.
func (o *Outcome) Rescale(weights []float64) []float64 {
	if weights == nil || o.WeightScale == 0 {
		return weights
	}
	return floats.ScaleTo(make([]float64, len(weights)), o.WeightScale, weights)
}

// Common implements [Result].
func (o *Outcome) Common() *Outcome { return o }

// Density implements [Result].
func (o *Outcome) Density() mixture.Density {
	if o.LowRank != nil {
		return o.LowRank.Density
	}
	return o.Mixture
}

// Status says why a fit ended.
type Status int

// The reasons.
const (
	Converged      Status = iota + 1 // the tolerance was met
	IterationLimit                   // MaxIterations was reached first
)

// String returns the reason in words.
func (s Status) String() string {
	switch s {
	case Converged:
		return "converged"
	case IterationLimit:
		return "stopped at the iteration limit"
	}
	return "not fitted"
}

// A Move is a change to the set of components that raised the objective.
type Move struct {
	// Iteration is the index in Trace of the objective after the move. It is -1 for a move
	// made before the trace begins, as on a sample or in a search among repeated rows.
	Iteration  int
	Kind       MoveKind
	Components int // how many there were afterwards
}

// A MoveKind names a kind of move.
type MoveKind string

// The kinds of move.
const (
	Merge      MoveKind = "merge"
	Delete     MoveKind = "delete"
	Split      MoveKind = "split"
	Birth      MoveKind = "birth"
	Reorder    MoveKind = "reorder"
	SplitMerge MoveKind = "split-merge" // one component fewer here and one more there
	Reseed     MoveKind = "reseed"      // a collapsed component restarted elsewhere
)

// A CollapseError reports that a component's covariance became singular in a fit without a floor.
type CollapseError struct {
	Component, Iteration int
}

func (e *CollapseError) Error() string {
	return fmt.Sprintf("component %d collapsed in iteration %d: its covariance is singular, so the likelihood has no maximum; "+
		"use the default floor, fewer components, a simpler covariance structure or a Bayesian method", e.Component, e.Iteration)
}
