// Package infer runs an estimator of your own on the toolkit's loop.
//
// You write the M-step, as a [Rule]. The loop does the E-step and all the rest: starts,
// acceleration, stopping, the moves that merge and split components, threads, streams, MPI
// and checkpoints. It raises
//
//	objective = Σₙ log Σₖ exp(log weightₖ + log p(xₙ | k)) - penalty
//
// which is the log-likelihood, a log posterior or an ELBO, as the rule chooses. The folder
// examples has whole programs.
package infer

import (
	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/rows"
)

// A Rule is the mathematics of an estimator. It is used from several goroutines at once.
type Rule interface {
	// Update is the M-step, from the moments of each component's rows, which it may keep.
	// Previous is nil at a start, and after a move it may have other components. An error ends
	// the start or the move that led to it, and ends the fit only if no start is left.
	Update(moments []rows.Moments, previous *Model) (*Model, error)
}

// A LocalRule is a Rule whose components share something that it learns, such as a prior.
type LocalRule interface {
	Rule

	// Local returns the rule with that held as in the current model. A move is first tried on
	// the rows of a few components, from which it should not be learned anew.
	Local(current *Model) Rule
}

// RuleFunc makes a Rule of a function.
type RuleFunc func(moments []rows.Moments, previous *Model) (*Model, error)

// Update implements [Rule].
func (f RuleFunc) Update(moments []rows.Moments, previous *Model) (*Model, error) {
	return f(moments, previous)
}

// A Model is one setting of an estimator's parameters. It must not change once it is returned.
type Model struct {
	Weights    []float64 // they are rescaled to sum to 1
	Components family.Components

	// LogWeights, if not nil, are what the E-step uses in place of the logarithms of the
	// weights. A variational rule gives E[log π].
	LogWeights []float64

	// Penalty is zero for maximum likelihood, and the KL divergence from the prior for an ELBO.
	// Where the number of components is free, it is what makes a component cost something.
	Penalty float64

	// Reweigh, if not nil, may change the scores of a tile before they are normalised into
	// responsibilities. It plays no part in the density of the result.
	Reweigh func(t *family.Tile)
}

// Counts returns the weight of the rows that each component holds.
func Counts(moments []rows.Moments) []float64 { return engine.Counts(moments) }
