package rows

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Row and Column are places in a table, as indices from 0. They print as users count, from 1.
type (
	Row    int
	Column int
)

func (i Row) String() string    { return fmt.Sprint("row ", int(i)+1) }
func (j Column) String() string { return fmt.Sprint("column ", int(j)+1) }

// An Error is a fault at a place in the data. Find it with errors.As.
type Error struct {
	Row    Row    // -1 if it is not about one
	Column Column // likewise

	format string
	args   []any
}

// Errorf is fmt.Errorf for a message that has a Row or a Column among its arguments, under %v.
// It returns an *Error.
func Errorf(format string, args ...any) error {
	e := &Error{Row: -1, Column: -1, format: format, args: args}
	if inner, ok := errors.AsType[*Error](e.Unwrap()); ok {
		e.Row, e.Column = inner.Row, inner.Column
	}
	for _, arg := range args {
		switch place := arg.(type) {
		case Row:
			e.Row = place
		case Column:
			e.Column = place
		}
	}
	return e
}

func (e *Error) Error() string { return fmt.Errorf(e.format, e.args...).Error() }
func (e *Error) Unwrap() error { return errors.Unwrap(fmt.Errorf(e.format, e.args...)) }

// Locate returns an error about a batch of rows with its message in the terms of the whole table:
// the columns have the names, and so many rows came before the batch. Any other error is unchanged.
func Locate(err error, names []string, rowsBefore int) error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	args := slices.Clone(e.args)
	for n, arg := range args {
		switch arg := arg.(type) {
		case Row:
			args[n] = arg + Row(rowsBefore)
		case Column:
			if int(arg) < len(names) {
				args[n] = fmt.Sprintf("column %q", names[arg])
			}
		case error:
			args[n] = Locate(arg, names, rowsBefore)
		}
	}
	// The context that callers have put around the *Error is kept.
	return located{strings.Replace(err.Error(), e.Error(), fmt.Errorf(e.format, args...).Error(), 1), err}
}

// InColumns returns an error about a table that was made from the given columns of another, in the
// terms of that other. Any error that is not itself an *Error is unchanged.
func InColumns(err error, columns []int) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Error() != err.Error() {
		return err
	}
	args := slices.Clone(e.args)
	for n, arg := range args {
		if j, ok := arg.(Column); ok && int(j) < len(columns) {
			args[n] = Column(columns[j])
		}
	}
	return Errorf(e.format, args...)
}

type located struct {
	text string
	err  error
}

func (l located) Error() string { return l.text }
func (l located) Unwrap() error { return l.err }
