package engine

import (
	"errors"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// A Rule is the mathematics of an estimator. It is used from several goroutines at once.
type Rule interface {
	// Update is the M-step. It fills in dst, which has a blank component for each of the
	// summary's; with Outlines it need only give each its Offset.
	// The Parameters of dst are nil, or spent ones whose memory may be reused. So
	// the new ones must not point into the summary, nor into reusable memory of previous.
	// That is nil at a start, and after a move it may have other components than the summary.
	Update(dst *Model, summary *pass.Summary, previous *Model) error

	// Local returns the rule for refitting some of current's components to their own rows,
	// while the others, with the given moments, are held. It only has to rank proposals:
	// each is then judged on the whole data.
	Local(current *Model, held []rows.Moments) Rule
}

// A Model is one setting of an estimator's parameters.
type Model struct {
	Scorer pass.Scorer

	// Penalty turns the log normaliser of a pass into the objective:
	//
	//	objective = Σₙ log Σₖ exp(score) - Penalty
	//
	// It is zero for maximum likelihood, and the KL divergence from the prior for the ELBO.
	Penalty float64

	// Collapsed lists the components that sit on the floor where the data do vary, and
	// Discount is the part of the objective that they owe to it. Runs and moves are ranked
	// without that part.
	Collapsed []int
	Discount  float64

	Parameters Parameters

	lineage []byte // tells a checkpoint which model this is, where the scorer cannot
}

// gaussian reports whether the moments of some rows are enough to tell their score.
func (m *Model) gaussian() bool { return m.Scorer.Tails == pass.Gaussian && m.Scorer.Family == nil }

// linear reports whether the moments and sums of some rows are enough to tell their score.
func (m *Model) linear() bool {
	_, linear := m.Scorer.Family.(family.Linear)
	return m.Scorer.Tails == pass.Gaussian && (linear || m.Scorer.Family == nil)
}

// totalScore returns the score of the rows with these moments under component k of a linear model.
func (m *Model) totalScore(k int, moments rows.Moments) float64 {
	total := moments.Count * m.Scorer.Components[k].Offset
	if !m.Scorer.Outlines {
		total = ExpectedScore(m.Scorer.Components[k], moments)
	}
	if linear, ok := m.Scorer.Family.(family.Linear); ok {
		total += linear.Total(k, moments.Sums)
	}
	return total
}

// Parameters are an estimator's own account of a model.
type Parameters interface {
	Mixture() (*mixture.Mixture, error)
}

// State is a model together with its pass over the data.
type State struct {
	Model   *Model
	Summary *pass.Summary
}

// Objective returns the quantity that iterations raise.
func (s State) Objective() float64 { return s.Summary.LogNormalizer - s.Model.Penalty }

// merit is the quantity by which runs and moves are ranked.
func (s State) merit() float64 { return s.Objective() - s.Model.Discount }

func (s State) components() int { return len(s.Summary.Moments) }

// An updateError is a failure of the rule, such as a collapse. It ends one run or trial,
// where any other error ends the fit.
type updateError struct{ error }

func (e updateError) Unwrap() error { return e.error }

func isUpdateError(err error) bool {
	_, is := errors.AsType[updateError](err)
	return is
}
