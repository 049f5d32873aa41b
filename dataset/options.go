package dataset

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/rows"
)

// Limits on a file. Of its columns, at most rows.MaxColumns can be read.
const (
	MaxLineBytes   = format.MaxLineBytes
	MaxFileColumns = format.MaxColumns
)

// NoFooter, as Options.Footer, says that the last rows are data even if one of them looks like
// a row of totals or means, which is otherwise an error.
const NoFooter = -1

// Options say what to read, and how. Nil or zero options read every column of numbers.
//
// A column is given by its name, in any letter case if that is unambiguous, or by its number
// from 1. Columns without a name are called x1, x2 and so on, after their place in the file.
type Options struct {
	Columns []string // the columns to read, in this order
	Ignore  []string // columns to leave out
	Label   string   // a column to read as text, and to leave out of the numbers
	Weights string   // the column of row weights

	// Match lists the columns of a fitted model, so as to read new rows for it. They are
	// found by name. If the file has no names, or the model only the default ones, or Columns
	// is given, the columns are taken in order and must be as many.
	Match []string

	// EveryRow keeps a row whose fields are all empty, as missing values, so that results line
	// up with their input. Otherwise such a row is skipped, with a note. It also accepts a
	// row of totals or means.
	EveryRow bool

	// KeepOthers, with Match, also reads as text the columns that have no other use and are not
	// ignored, so that the table can be written out again. Open does not support it.
	KeepOthers bool

	// Logs says that the values are logarithms, and so may be -Inf.
	Logs bool

	// The layout of delimited text. What is left empty is detected.
	Separator string // one punctuation character, "tab" or "space"
	Decimal   string // "." or ","; when given, the other may set off thousands
	Header    string // "yes" or "no": whether the table begins with column names
	Skip      int    // lines above the table
	Footer    int    // lines below the table, empty ones aside; or NoFooter

	Threads int       // for parsing text; 0 means all cores
	Stdin   io.Reader // what the path "-" reads; nil means os.Stdin

	// Group, for Open, has each process read only its share of the rows. Every process must
	// make the same call.
	Group rows.Group

	// InMemory has Open keep the rows in memory, and not on disk.
	InMemory bool
}

func (o *Options) text() (format.TextOptions, error) {
	text := format.TextOptions{Skip: o.Skip, Footer: max(o.Footer, 0)}
	switch separator := strings.ToLower(o.Separator); {
	case separator == "":
	case separator == "tab" || separator == `\t`:
		text.Separator = '\t'
	case separator == "space":
		text.Separator = ' '
	case len(separator) == 1 && strings.Contains(",;\t |:/~^!&*$%@=", separator):
		text.Separator = separator[0]
	default:
		return text, fmt.Errorf("--separator must be tab, space or one character such as , ; or |, not %q", o.Separator)
	}
	switch o.Decimal {
	case "":
	case ".", ",":
		text.Decimal = o.Decimal[0]
	default:
		return text, fmt.Errorf(`--decimal must be "." or ",", not %q`, o.Decimal)
	}
	switch strings.ToLower(o.Header) {
	case "", "auto":
	case "yes", "true":
		text.Header = true
	case "no", "false":
		text.NoHeader = true
	default:
		return text, fmt.Errorf("--header must be yes or no, not %q", o.Header)
	}
	if o.Skip < 0 {
		return text, fmt.Errorf("--skip must not be negative, and is %d", o.Skip)
	}
	if o.KeepOthers && len(o.Match) == 0 {
		return text, errors.New("dataset: KeepOthers needs Match")
	}
	if o.Footer < NoFooter {
		return text, fmt.Errorf("--footer must not be negative, and is %d", o.Footer)
	}
	return text, nil
}

// Check reports an option that is wrong whatever the file. Reading checks this too.
func (o *Options) Check() error {
	if o == nil {
		return nil
	}
	_, err := o.text()
	return err
}
