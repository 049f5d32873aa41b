package pass

import "github.com/gmm/gmm/family"

// A Component gives a row x the score Offset - |Whiten (x - Mean)|²/2, or its like for
// other Tails.
type Component struct {
	Offset float64 // may be -Inf
	Mean   []float64

	// Whiten is lower triangular, d × d in row-major order, or just its d diagonal entries.
	// Components that share one slice share the work of applying it.
	Whiten []float64

	Dof float64 // degrees of freedom, for Student tails only

	// Excess is a constant c that a bound adds to every squared distance of a Student, which
	// makes it fall as log(1 + |z|²/(Dof+c)).
	Excess float64
}

// rate returns ν + c, twice the rate of u for a row at the mean.
func (c *Component) rate() float64 { return c.Dof + c.Excess }

// Tails says how a score falls with z = Whiten (x - Mean).
type Tails int

// IndependentStudent can be scored but not summarised.
const (
	Gaussian           Tails = iota // Offset - |z|²/2
	Student                         // Offset - (Dof+d)/2 log(1 + |z|²/Dof)
	IndependentStudent              // Offset - (Dof+1)/2 Σⱼ log(1 + zⱼ²/Dof)
)

// A Scorer gives each row a score for each component. A row's responsibilities are
// exp(score), normalised. For an incomplete row, exp(score) is integrated over the
// missing coordinates.
type Scorer struct {
	Components []Component
	Tails      Tails

	// Family, if not nil, then adds to the scores. With Outlines it does all the scoring: a
	// component adds only its Offset, and its Mean and diagonal Whiten just say roughly where
	// its rows lie.
	Family   family.Scorer
	Outlines bool

	// With HasNoise there is one more score, the constant Noise. A missing column j adds
	// NoiseLogWidths[j] to it.
	HasNoise       bool
	Noise          float64
	NoiseLogWidths []float64

	// Hard gives all of a row to its best score, the first among equals, and makes that
	// score the row's log normaliser.
	Hard bool
}

// scores returns how many scores a row has.
func (s *Scorer) scores() int {
	if s.HasNoise {
		return len(s.Components) + 1
	}
	return len(s.Components)
}

// A Request says what a Summary is to hold.
type Request struct {
	Diagonal bool // diagonal scatters only, whatever the form of Whiten
	LogMax   bool // fill in Summary.LogMax
	Entropy  bool // fill in Summary.Entropy
	Threads  int  // all cores unless positive

	// The Sums of each component are TailSums for Student tails, which are asked for here if
	// the scorer has none yet, and then those of the Statistics. A scorer's Family takes the
	// place of these if it can.
	Student    bool
	Statistics family.Statistics
}

// A Tile holds the scores of consecutive rows. It is valid only during the call that it is
// passed to, and Weight must not be changed.
type Tile struct {
	First, Rows int // First is the index of the first row in the whole table
	Stride      int

	// Resp[k*Stride+i] is the responsibility of component k for row First+i, without the
	// row's weight. Noise comes last.
	Resp []float64

	LogNormalizer []float64 // log Σₖ exp(score) for each row
	Weight        []float64 // as given, before any scaling; nil means ones

	plan   *plan
	worker *worker
}

// A Column describes one column over the rows of positive weight. If all of its values
// are missing, Min is +Inf and Max is -Inf.
type Column struct {
	Min, Max float64
	Missing  int
}
