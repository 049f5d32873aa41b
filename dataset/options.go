package dataset

import (
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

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

	// Categorical lists columns, of numbers or of text, to read as categories. Their values
	// become the codes 0, 1, 2..., which index Description.Levels. One that Columns lacks is
	// read after those.
	Categorical []string

	// TextAsCategories, unless Categorical or Match is given, reads as categories the text columns
	// that Columns names or, without it, all those of a few levels if they outnumber the numeric ones.
	TextAsCategories bool

	// Missing lists codes for a missing value, such as "." or "-99", beside the usual spellings.
	Missing []string

	// Match lists the columns of a fitted model, so as to read new rows for it. They are
	// found by name. If the file has no names, or the model only the default ones, or Columns
	// is given, the columns are taken in order and must be as many.
	Match []string

	// Levels, with Match, has the model's levels for each of those columns, and nil for a numeric
	// one. Any other level is read as missing, with a note. With KeepOthers it is not lost: it
	// is added to Description.Levels, after the model's.
	Levels [][]string

	// Keep lists columns to hand on as they are written, in Table.Text. They may have another
	// use too. With KeepOthers, they are the only others. Open does not support it.
	Keep []string

	// EveryRow keeps a row whose fields are all empty, as missing values, so that results line
	// up with their input. Otherwise such a row is skipped, with a note. It also accepts a
	// row of totals or means.
	EveryRow bool

	// KeepOthers, with Match, also reads as text the columns that have no other use and are not
	// ignored, so that the table can be written out again. Open does not support it.
	KeepOthers bool

	// Logs says that the values are logarithms, and so may be -Inf.
	Logs bool

	// Encoding names the encoding of text, such as "windows-1252"; empty means UTF-8. A byte-order
	// mark overrides it. Bytes that it lacks are an error in any text that is read.
	Encoding string

	// The layout of delimited text. What is left empty is detected.
	Separator string // one punctuation character, "tab" or "space"
	Decimal   string // "." or ","; when given, the other may set off thousands
	Header    string // "yes" or "no": whether the table begins with column names
	Skip      int    // lines above the table
	Footer    int    // lines below the table, empty ones aside; or NoFooter

	Threads int       // for parsing text; 0 means all cores
	Stdin   io.Reader // what the path "-" reads; nil means os.Stdin

	// Spell names an option in errors and notes as the program's user knows it, such as by a flag.
	// It gets the name of a field, and a value for it or nil. Without it they are named as in Go.
	Spell func(field string, value any) string

	// Group, for Open, has each process read only its share of the rows. Every process must
	// make the same call.
	Group rows.Group

	// InMemory has Open keep the rows in memory, and not on disk.
	InMemory bool
}

// Check reports an option that is wrong whatever the file. Reading checks this too.
func (o *Options) Check() error {
	if o == nil {
		return nil
	}
	_, err := o.text()
	return err
}

// text checks the options, and returns those that settle how text is read.
func (o *Options) text() (format.TextOptions, error) {
	text := format.TextOptions{Skip: o.Skip, Footer: max(o.Footer, 0), Missing: format.NewMissing(o.Missing), Spell: o.Spell}
	wrong := func(message string, args ...any) (format.TextOptions, error) {
		return text, fileError("", text.Spell.Errorf(message, args...))
	}
	switch separator := strings.ToLower(o.Separator); {
	case separator == "":
	case separator == "tab" || separator == `\t`:
		text.Separator = '\t'
	case separator == "space":
		text.Separator = ' '
	case len(separator) == 1 && format.IsSeparator(separator[0]):
		text.Separator = separator[0]
	default:
		return wrong("%s must be tab, space or one character such as , ; or |, not %q", format.OptionSeparator, o.Separator)
	}
	switch o.Decimal {
	case "":
	case ".", ",":
		text.Decimal = o.Decimal[0]
	default:
		return wrong(`%s must be "." or ",", not %q`, format.OptionDecimal, o.Decimal)
	}
	switch strings.ToLower(o.Header) {
	case "", "auto":
	case "yes", "true":
		text.Header = true
	case "no", "false":
		text.NoHeader = true
	default:
		return wrong("%s must be yes or no, not %q", format.OptionHeader, o.Header)
	}
	if o.Encoding != "" {
		if text.Encoding = findEncoding(o.Encoding); text.Encoding == nil {
			return wrong("%s must be a name such as windows-1252, windows-1251, shift_jis or utf-16le, not %q", format.OptionEncoding, o.Encoding)
		} else if text.Encoding == unicode.UTF8 {
			text.Encoding = nil
		}
	}
	match := format.Option{Field: "Match"}
	switch {
	case o.Skip < 0:
		return wrong("%s must not be negative, and is %d", format.OptionSkip, o.Skip)
	case o.Footer < NoFooter:
		return wrong("%s must not be negative, and is %d", format.OptionFooter, o.Footer)
	case o.KeepOthers && len(o.Match) == 0:
		return wrong("%s needs %s", format.Option{Field: "KeepOthers"}, match)
	case o.Levels != nil && len(o.Levels) != len(o.Match):
		return wrong("%s needs an entry for each column of %s", format.Option{Field: "Levels"}, match)
	case len(o.Categorical) > 0 && len(o.Match) > 0:
		return wrong("%s does not apply to new rows: the model says which columns are categories", format.OptionCategorical)
	}
	return text, nil
}

// findEncoding knows the names of the web and of IANA, which adds the code pages of DOS, and
// Python's "latin-1". It returns nil for any other.
func findEncoding(name string) encoding.Encoding {
	name = strings.Replace(strings.ToLower(name), "latin-", "latin", 1)
	if e, err := htmlindex.Get(name); err == nil && e != encoding.Replacement {
		return e
	}
	e, _ := ianaindex.IANA.Encoding(name) // nil with an error
	return e
}

// textOnly returns the given options that apply to text alone.
func (o *Options) textOnly() (names []string) {
	for _, option := range []struct {
		format.Option
		given bool
	}{
		{format.OptionEncoding, o.Encoding != ""}, {format.OptionSeparator, o.Separator != ""}, {format.OptionDecimal, o.Decimal != ""},
		{format.OptionHeader, o.Header != ""}, {format.OptionSkip, o.Skip > 0}, {format.OptionFooter, o.Footer > 0},
	} {
		if option.given {
			names = append(names, format.Speller(o.Spell).Name(option.Option))
		}
	}
	return names
}
