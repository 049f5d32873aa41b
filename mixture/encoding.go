package mixture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/transform"
)

// A Column says how a model sees one column of the data. The zero Column is a number, as it is.
type Column struct {
	Transform transform.Map

	// Levels, if there are any, make the column categorical. A value is then the index of its
	// level, and any other value is missing.
	Levels []string

	// Piles are exact values that have a probability of their own, such as a zero in excess or
	// a detector's limit. They are in ascending order.
	Piles []float64

	// Values, if there are any, are the only numbers that the column takes, in ascending order. It
	// is then fitted as a category, but is a number in every answer. Any other value is missing,
	// except that a Detector finds it anomalous.
	Values []float64
}

// IsCategorical reports whether the column has Levels or Values, and so no numeric part.
func (c Column) IsCategorical() bool { return len(c.Levels)+len(c.Values) > 0 }

// named reports whether the column's values stand for levels, and are no quantity.
func (c Column) named() bool { return len(c.Levels) > 0 }

// unseen reports whether x is a number that a column of Values never takes.
func (c Column) unseen(x float64) bool {
	return len(c.Values) > 0 && !math.IsNaN(x) && math.IsNaN(c.code(x))
}

// atoms returns the values that have a probability of their own, and the code of the first.
func (c Column) atoms() (values []float64, first int) {
	if len(c.Values) > 0 {
		return c.Values, 0
	}
	return c.Piles, 1
}

// linear reports whether the column is a number that the numeric part sees as it is.
func (c Column) linear() bool {
	return !c.IsCategorical() && len(c.Piles) == 0 && c.Transform.IsIdentity()
}

// code returns the index of x's level or value; or 1 + the index of its pile, and 0 for none; or NaN.
func (c Column) code(x float64) float64 {
	switch {
	case len(c.Values) > 0:
		if i, found := slices.BinarySearch(c.Values, x); found {
			return float64(i)
		}
	case !c.named() && !math.IsNaN(x):
		return float64(1 + slices.Index(c.Piles, x))
	case x >= 0 && x < float64(len(c.Levels)) && x == math.Trunc(x):
		return x
	}
	return math.NaN()
}

func (c Column) check() error {
	if c.IsCategorical() && (len(c.Piles) > 0 || !c.Transform.IsIdentity() || c.named() && len(c.Values) > 0) {
		return errors.New("a column with levels or values cannot have a transform, piles, or both of those")
	}
	if len(lists.Distinct(c.Levels)) < len(c.Levels) {
		return errors.New("a level is listed twice")
	}
	atoms, _ := c.atoms()
	for i, x := range atoms {
		if !(math.Abs(x) <= rows.MaxMagnitude) || i > 0 && x <= atoms[i-1] {
			return fmt.Errorf("the piles or values hold %g: want different numbers in ascending order", x)
		}
	}
	return c.Transform.Validate()
}

func cloneColumns(columns []Column) []Column {
	clone := slices.Clone(columns)
	for j, c := range clone {
		clone[j].Levels, clone[j].Piles, clone[j].Values = slices.Clone(c.Levels), slices.Clone(c.Piles), slices.Clone(c.Values)
	}
	return clone
}

// An Encoding takes rows into the space in which a model is fitted. That has the numeric columns,
// transformed, and then a coded column for each column with levels, values or piles, both
// in the data's order. A value in a pile is missing from its numeric column.
type Encoding struct {
	columns []Column
	shares  *transform.LogRatios

	numeric, coded []int // the data's column for each of the two kinds
	slot, table    []int // the inverses of those, with -1 for none

	cellGains []float64 // the log slope of each column's stretch, or 0
}

// NewEncoding returns the encoding of the given columns. shares may be nil; its columns must be
// plain numbers, and its reference has no numeric column.
func NewEncoding(columns []Column, shares *transform.LogRatios) (*Encoding, error) {
	d := len(columns)
	if d == 0 || d > rows.MaxColumns {
		return nil, fmt.Errorf("%d columns: want from 1 to %d", d, rows.MaxColumns)
	}
	e := &Encoding{columns: cloneColumns(columns), shares: cloneShares(shares), slot: make([]int, d), table: make([]int, d), cellGains: make([]float64, d)}
	if shares != nil {
		if err := shares.Validate(d); err != nil {
			return nil, err
		}
	}
	for j, c := range columns {
		if err := c.check(); err != nil {
			return nil, rows.Errorf("%v: %w", rows.Column(j), err)
		}
		if e.isShare(j) && !c.linear() {
			return nil, rows.Errorf("%v is a share, so it cannot have levels, piles or a transform of its own", rows.Column(j))
		}
		if e.slot[j], e.table[j] = -1, -1; c.Transform.Kind == transform.Stretch && len(c.Piles) == 0 {
			e.cellGains[j] = math.Log(c.Transform.Power)
		}
		if !c.IsCategorical() && (shares == nil || j != shares.Reference()) {
			e.slot[j], e.numeric = len(e.numeric), append(e.numeric, j)
		}
		if c.IsCategorical() || len(c.Piles) > 0 {
			e.table[j], e.coded = len(e.coded), append(e.coded, j)
		}
	}
	return e, nil
}

func cloneShares(shares *transform.LogRatios) *transform.LogRatios {
	if shares == nil {
		return nil
	}
	clone := *shares
	clone.Columns = slices.Clone(shares.Columns)
	return &clone
}

// Dim returns the number of columns of the data.
func (e *Encoding) Dim() int { return len(e.columns) }

// Columns returns what NewEncoding was given.
func (e *Encoding) Columns() []Column { return cloneColumns(e.columns) }

// Shares returns the log-ratios, or nil if there are none.
func (e *Encoding) Shares() *transform.LogRatios { return cloneShares(e.shares) }

// Numeric returns the number of numeric columns in an encoded row.
func (e *Encoding) Numeric() int { return len(e.numeric) }

// Codes returns how many codes each coded column has: its levels or values, or one more than its piles.
func (e *Encoding) Codes() []int {
	codes := make([]int, len(e.coded))
	for t, j := range e.coded {
		codes[t] = max(len(e.columns[j].Levels), len(e.columns[j].Values), 1+len(e.columns[j].Piles))
	}
	return codes
}

// Sources returns the column of the data that each column of an encoded row comes from.
func (e *Encoding) Sources() []int { return slices.Concat(e.numeric, e.coded) }

// IsIdentity reports whether an encoded row is the row itself, with no codes.
func (e *Encoding) IsIdentity() bool {
	return e.shares == nil && !slices.ContainsFunc(e.columns, func(c Column) bool { return !c.linear() })
}

func (e *Encoding) width() int { return len(e.numeric) + len(e.coded) }

func (e *Encoding) isShare(j int) bool {
	return e.shares != nil && slices.Contains(e.shares.Columns, j)
}

// Encode stores the encoding of the row x in dst, which has a place for each of Sources. It returns
// the log Jacobian: what takes a log density of the encoded row to one of x.
func (e *Encoding) Encode(dst, x []float64) (logJacobian float64) {
	if e.shares != nil {
		x = slices.Clone(x)
		logJacobian = e.shares.Apply(x)
	}
	codes := dst[len(e.numeric):]
	for t, j := range e.coded {
		codes[t] = e.columns[j].code(x[j])
	}
	for s, j := range e.numeric {
		if gain := e.cellGains[j]; gain != 0 { // a wide table has many
			y, inCell := e.columns[j].Transform.Stretched(x[j])
			dst[s], logJacobian = y, logJacobian+inCell*gain
			continue
		}
		if t := e.table[j]; math.IsNaN(x[j]) || t >= 0 && codes[t] > 0 {
			dst[s] = math.NaN()
			continue
		}
		y, logDerivative := e.columns[j].Transform.Apply(x[j])
		if math.Abs(y) > rows.MaxMagnitude && math.Abs(x[j]) <= rows.MaxMagnitude { // along a steep tangent
			y = math.Copysign(rows.MaxMagnitude, y)
		}
		dst[s], logJacobian = y, logJacobian+logDerivative
	}
	return logJacobian
}

// decode returns column j's value, given its numeric value and its code, where it has them.
// A share is left as its log-ratio.
func (e *Encoding) decode(j int, y float64, code int) float64 {
	switch c := &e.columns[j]; {
	case c.named():
		return float64(code)
	case len(c.Values) > 0:
		return c.Values[code]
	case code > 0:
		return c.Piles[code-1]
	default:
		return c.Transform.Inverse(y)
	}
}

// places returns the entries of slot or table for some columns, without those that have none.
func places(of, columns []int) []int {
	return slices.DeleteFunc(lists.Pick(of, columns), func(place int) bool { return place < 0 })
}

// ErrShares is in the error of a question about some of a model's shares, apart from the others.
var ErrShares = errors.New("the model sees its shares only through their ratios")

var errSharesApart = fmt.Errorf("%w, so they must be taken all together or not at all", ErrShares)

// on returns the encoding of some columns.
func (e *Encoding) on(columns []int) (*Encoding, error) {
	if !slices.ContainsFunc(columns, e.isShare) {
		return NewEncoding(lists.Pick(e.columns, columns), nil)
	}
	shares := e.Shares()
	for i, j := range shares.Columns {
		if shares.Columns[i] = slices.Index(columns, j); shares.Columns[i] < 0 {
			return nil, errSharesApart
		}
	}
	return NewEncoding(lists.Pick(e.columns, columns), shares)
}
