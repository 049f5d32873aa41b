// Package format reads one file, of delimited text, NumPy or Parquet, as blocks of rows.
// It says what each column holds; package dataset decides which to read.
package format

import (
	"fmt"
	"math"

	"github.com/gmm/gmm/rows"
)

// Limits on a file.
const (
	MaxLineBytes = 16 << 20
	MaxColumns   = 200_000
)

// blockValues is about how many numbers a block of a binary file holds.
const blockValues = 1 << 17

// A Kind says what a column holds. For text it is judged from the first rows.
type Kind int

// The kinds of column.
const (
	Numeric Kind = iota
	Text         // or dates, or anything else that is no measurement
	Index        // row names or row numbers
	Date         // dates written as numbers
	Empty        // nothing but missing values so far
)

// A Column is a column of a file. Its name is empty if the file gives none.
type Column struct {
	Name string
	Kind Kind

	// Unique marks a numeric column that may be an identifier all the same.
	Unique bool

	// Spared marks one that is an identifier, and counts as numeric only since no other does.
	Spared bool

	// Levels is how many levels a text column has in the first rows; 0 if it holds no categories.
	Levels int

	// Opaque marks a column that cannot be read as text either, such as one of lists.
	Opaque bool
}

// A Schema describes a file.
type Schema struct {
	Columns []Column
	Named   bool
	Rows    int // an estimate that is safe to allocate for; 0 if unknown
	Notes   []string
}

// None stands for a column that is not wanted.
const None = -1

// A Plan says what to read from a file. Columns are counted from 0, and each has one use,
// apart from being among Others.
type Plan struct {
	Columns       []int
	Weight, Label int
	Names         []string // of all columns, for errors

	// Others are columns to hand on as text. One that is None gives empty cells. Unless
	// Verbatim is set, their numbers get a decimal point.
	Others   []int
	Verbatim bool

	// Categorical marks the entries of Columns that are read as levels; nil if none is.
	Categorical []bool

	// TakesCategories says that the caller could use a column as levels, so that an error may suggest it.
	TakesCategories bool

	// Tentative marks the entries of Columns that may turn out to hold text. A word there
	// is read as missing, and reported in Block.Words.
	Tentative []bool

	// KeepEmpty reads a row of empty fields as missing values, instead of skipping it.
	KeepEmpty bool

	// Logs accepts values down to -Inf.
	Logs bool

	// Prompt hands over the rows of a pipe as they arrive, not a full block at a time.
	Prompt bool

	// From and To, between 0 and 1, are the part of the file to read. Parts that meet
	// share no row and miss none.
	From, To float64

	// NoSeeking finds a part of text by passing over all that lies before it, since a line
	// end may be inside quotes.
	NoSeeking bool

	Threads int
	Missing Missing
	Spell   Speller
}

func (p *Plan) isCategorical(j int) bool { return p.Categorical != nil && p.Categorical[j] }

// A Block is a run of rows.
type Block struct {
	Rows     int
	Values   []float64  // row after row, in the order of Plan.Columns
	Levels   [][]string // for each categorical entry of Plan.Columns, what its values index in this block
	Weights  []float64
	Labels   []string
	Others   []string       // row after row, in the order of Plan.Others
	Words    map[int]*Error // the first word in each tentative entry of Plan.Columns
	Comments int            // lines skipped as comments
	Empty    int            // rows of empty fields that were skipped
}

// A decoder reads one format.
type decoder interface {
	// Schema describes the file.
	Schema() Schema

	// Read calls visit with each block in turn, until visit returns an error. A block is
	// valid only during the call. Read may be called once.
	Read(plan Plan, visit func(*Block) error) error
}

var errTooWide = fmt.Errorf("more than the limit of %d columns in a file", MaxColumns)

// valueProblem says what is wrong with a number, if anything.
func valueProblem(value float64, isWeight bool) string {
	switch {
	case math.IsInf(value, 0):
		return fmt.Sprintf("%g: values must be finite (write NaN for a missing one)", value)
	case math.Abs(value) > rows.MaxMagnitude:
		return fmt.Sprintf("%g is past the limit of ±%g; rescale the column", value, rows.MaxMagnitude)
	case isWeight && math.IsNaN(value):
		return "the weight is missing"
	case isWeight && value < 0:
		return fmt.Sprintf("the weight %g is negative", value)
	}
	return ""
}

// isOutOfRange reports whether a value is past the limit.
func (p *Plan) isOutOfRange(value float64) bool {
	return value > rows.MaxMagnitude || value < -rows.MaxMagnitude && !p.Logs
}

// finish completes a block of a binary file that begins at row first, and returns its first bad value.
func (b *Block) finish(plan *Plan, first int, levels levelSets) error {
	b.Levels = levels.take()
	plan.clearCodes(b.Values)
	for i, value := range b.Values {
		if plan.isOutOfRange(value) {
			d := len(plan.Columns)
			return plan.at(first+i/d, plan.Columns[i%d], &Error{Problem: valueProblem(value, false)})
		}
	}
	for i, weight := range b.Weights {
		if problem := valueProblem(plan.Missing.clear(weight), true); problem != "" {
			return plan.at(first+i, plan.Weight, &Error{Problem: problem})
		}
	}
	return nil
}

// newBlock returns a block with room for the given number of rows.
func newBlock(plan *Plan, rows int) *Block {
	b := &Block{Rows: rows, Values: make([]float64, rows*len(plan.Columns)), Others: make([]string, rows*len(plan.Others))}
	if plan.Weight != None {
		b.Weights = make([]float64, rows)
	}
	if plan.Label != None {
		b.Labels = make([]string, rows)
	}
	return b
}

// Slice returns the rows from first up to end, which share the block's memory.
func (b *Block) Slice(first, end int) *Block {
	d, others := len(b.Values)/max(b.Rows, 1), len(b.Others)/max(b.Rows, 1)
	part := &Block{Rows: end - first, Values: b.Values[first*d : end*d], Others: b.Others[first*others : end*others]}
	if b.Weights != nil {
		part.Weights = b.Weights[first:end]
	}
	if b.Labels != nil {
		part.Labels = b.Labels[first:end]
	}
	return part
}

// Append adds a copy of the rows of another block.
func (b *Block) Append(next *Block) {
	b.Rows += next.Rows
	b.Values, b.Weights = append(Reserve(b.Values, len(next.Values)), next.Values...), append(b.Weights, next.Weights...)
	b.Labels, b.Others = append(b.Labels, next.Labels...), append(b.Others, next.Others...)
}

// Reserve makes room for n more values. Unlike slices.Grow it does not write to the room,
// so the system lends no memory for the part that is never used.
func Reserve(values []float64, n int) []float64 {
	if len(values)+n <= cap(values) {
		return values
	}
	return append(make([]float64, 0, len(values)+max(n, len(values))), values...)
}

// numberText returns a cell for a number: an empty one if it is missing.
func numberText(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return string(AppendFloat(nil, value))
}

// span returns the planned part of n rows or bytes.
func (p *Plan) span(n int64) (first, end int64) {
	return int64(p.From * float64(n)), int64(p.To * float64(n))
}
