package rows

// Limits on the size of a problem. Input past one is refused before anything is allocated.
const (
	MaxColumns    = 20_000
	MaxComponents = 10_000
)

// MaxMagnitude is the limit on values and weights, so that sums of their squares are finite.
const MaxMagnitude = 1e150

// A Source is a table of numbers that can be read many times, in any order.
// NaN marks a missing value.
type Source interface {
	// Dims returns the number of rows and of columns.
	Dims() (rows, columns int)

	// ReadRows fills dst, row after row, with the len(dst)/columns rows that begin at
	// first. It is called from several goroutines at once.
	ReadRows(dst []float64, first int) error
}

// Weighted is a Source whose rows have weights. A weight counts as that many copies of
// the row.
type Weighted interface {
	Source

	// ReadWeights fills dst with the weights of the rows that begin at first.
	ReadWeights(dst []float64, first int) error
}

// A Shard is a Source that holds one process's share of a table. The whole table is the
// shards of its group, in order of rank. Every process makes the same call to fit it, and
// gets the same result.
type Shard interface {
	Source

	// Group returns the processes that share the table, or nil if there are no others.
	Group() Group
}

// A Group is a set of processes that can exchange numbers.
type Group interface {
	// Rank returns this process's place in the group, from 0.
	Rank() int

	// AllGather returns what each process passed to the same call, in order of rank.
	AllGather(values []float64) ([][]float64, error)
}
