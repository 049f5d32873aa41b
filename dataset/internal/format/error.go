package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An Error is a fault in a file, at a place if Line, Row or Column is not 0. Package dataset
// adds the file's name, and words the place.
type Error struct {
	Line, Row, Column int // from 1
	Name              string
	Field             string // the option that settles it
	Problem           string
}

func (e *Error) Error() string { return e.Problem }

// An Option is a field of dataset.Options, as a message names it. Value may be nil.
type Option struct {
	Field string
	Value any
}

// The options that messages name without a value.
var (
	OptionCategorical = Option{Field: "Categorical"}
	OptionColumns     = Option{Field: "Columns"}
	OptionDecimal     = Option{Field: "Decimal"}
	OptionEncoding    = Option{Field: "Encoding"}
	OptionFooter      = Option{Field: "Footer"}
	OptionHeader      = Option{Field: "Header"}
	OptionIgnore      = Option{Field: "Ignore"}
	OptionKeep        = Option{Field: "Keep"}
	OptionLabel       = Option{Field: "Label"}
	OptionMissing     = Option{Field: "Missing"}
	OptionSeparator   = Option{Field: "Separator"}
	OptionSkip        = Option{Field: "Skip"}
	OptionWeights     = Option{Field: "Weights"}
)

// With returns the option set to a value.
func (o Option) With(value any) Option { return Option{o.Field, value} }

// A Speller names an option as the user knows it. The nil one gives its name in Go.
type Speller func(field string, value any) string

// Name returns the name of an option, and its value if it has one.
func (spell Speller) Name(o Option) string {
	switch {
	case spell != nil:
		return spell(o.Field, o.Value)
	case o.Field == "InMemory":
		return "dataset.Open, without Options.InMemory"
	case o.Value == nil:
		return "Options." + o.Field
	}
	return fmt.Sprintf("Options.%s = %#v", o.Field, o.Value)
}

// Errorf returns an error in which each argument that is an Option is spelled out. The first
// is the error's Field.
func (spell Speller) Errorf(format string, args ...any) *Error {
	err, spelled := &Error{}, slices.Clone(args)
	for i, arg := range args {
		if option, ok := arg.(Option); ok {
			err.Field, spelled[i] = cmp.Or(err.Field, option.Field), spell.Name(option)
		}
	}
	err.Problem = fmt.Sprintf(format, spelled...)
	return err
}

func (e *Error) onLine(r row) *Error {
	e.Line = r.line
	return e
}

// at gives an error its row and its column, each from 0 or None.
func (p *Plan) at(row, column int, err *Error) *Error {
	if err.Row = row + 1; column != None {
		err.Column, err.Name = column+1, p.Names[column]
	}
	return err
}

// IsOpenQuote reports whether text ended inside quotes, as a part that was cut there does.
func IsOpenQuote(err error) bool {
	fault, ok := errors.AsType[*Error](err)
	return ok && fault.Problem == errOpenQuote.Error()
}

// Quote puts a user's text in quotes for a message, shortened if it is long.
func Quote(text string) string {
	const longest = 60
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return strconv.Quote(text)
}

// guard turns the panic of a library that met a damaged file into an error.
func guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.New(fmt.Sprint(cause))
		}
	}()
	return f()
}
