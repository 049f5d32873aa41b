package fit

import (
	"fmt"

	"github.com/gmm/gmm/internal/english"
)

// A Summarizer is a result that says what its printed summary holds. An Outcome is one, so a
// result that embeds it need only declare what differs.
type Summarizer interface {
	// Course says in a phrase how the fit went.
	Course() string

	// Scores returns the figures by which the fit is judged.
	Scores() []Score
}

// A Score is a line of a summary.
type Score struct{ Name, Text string }

// Nats returns the score of a log density, or of a criterion on that scale.
func Nats(name string, value float64) Score { return Score{name, fmt.Sprintf("%.3f", value)} }

// Scores implements [Summarizer].
func (o *Outcome) Scores() []Score {
	return append(o.LowRank.Scores(), Nats("log-likelihood", o.LogLikelihood))
}

// Course implements [Summarizer].
func (o *Outcome) Course() string {
	if o.Online != nil {
		return "after " + english.Count(o.Online.Batches, "online update") + ", so the scores are running estimates"
	}
	text := fmt.Sprintf("%v after %s", o.Status, english.Count(len(o.Trace), "iteration"))
	if len(o.Moves) > 0 {
		text += " and " + english.Count(len(o.Moves), "move")
	}
	return text
}
