// Package family says what a component of a mixture is.
//
// A fit goes over the rows a [Tile] at a time. A [Scorer] gives each row its log density
// under each component, and the loop turns those into responsibilities. It then adds up each
// component's count, mean and scatter, as [rows.Moments]. That is all that many families need:
// a Poisson's rate is its mean. One that needs more implements [Statistics].
//
// Starts, moves, threads, streams, MPI and checkpoints work on those moments and sums, and so
// serve every family. Package infer runs the loop, and the packages below this one hold the
// families that come with the toolkit.
package family

import "math/rand/v2"

// A Scorer is some components with their parameters. It is used from several goroutines at
// once, and must not change.
type Scorer interface {
	// Score adds log p(row i | component k) to t.Line(k)[i], for every row and component.
	// A missing value is integrated out.
	Score(t *Tile)
}

// Components are a Scorer that can also draw rows.
type Components interface {
	Scorer

	// Rand fills dst with a draw from component k.
	Rand(dst []float64, k int, random *rand.Rand)
}

// Statistics are the sums over the rows that a family needs beyond their moments. They arrive
// in Moments.Sums. Sums are added to merge two sets of rows, and multiplied to reweigh one.
//
// Where the sums depend on the parameters, as those of a latent variable do, the Scorer itself
// implements Statistics. It then takes the place of the family's at every pass but a start's.
type Statistics interface {
	// Size returns the number of sums that one component has.
	Size() int

	// Add adds the rows of a tile to the sums of component k. Row i has the weight
	// t.Line(k)[i], which is its own times its responsibility, and must be left as it is.
	Add(sums []float64, k int, t *Tile)
}

// Linear is a Scorer whose scores of any rows add up to a linear function of their [Statistics], as
// in an exponential family. The search can then weigh a merge without a pass over the rows.
type Linear interface {
	Scorer

	// Total returns Σ w log p(row | component k) over the rows that have these sums.
	Total(k int, sums []float64) float64
}

// A Tile is a run of up to 256 rows, held column by column, with a line of numbers for each
// component. It is valid only during the call that it is passed to.
//
// Columns and lines are padded to a multiple of 32 rows with copies of the last, which weigh
// nothing, so a loop may run over all of a slice.
type Tile struct {
	Len                 int // the rows, with the padding
	Columns, Components int
	Complete            bool // no value is missing

	// Column j begins at X[j*Stride], and line k at Lines[k*Stride].
	X, Lines []float64
	Stride   int
}

// Column returns the values of column j, with NaN for a missing one. They must not be changed.
func (t *Tile) Column(j int) []float64 { return t.X[j*t.Stride:][:t.Len] }

// Line returns the scores, or the weights, of the rows under component k.
func (t *Tile) Line(k int) []float64 { return t.Lines[k*t.Stride:][:t.Len] }
