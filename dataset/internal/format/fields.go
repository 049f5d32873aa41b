package format

import (
	"bytes"
	"errors"
	"strings"
)

// A dialect is the way in which one text file writes its rows. Its methods take text that
// ends with a line end, and so need no test for running off the end.
type dialect struct {
	separator byte // a space stands for any run of spaces and tabs
	point     byte
	thousands bool // the other mark may group digits
	width     int  // fields in a row
	decoded   bool // from an encoding that the user named
	missing   Missing
}

// A field is the text between two separators, without quotes or the spaces around it.
type field struct {
	text   []byte
	quoted bool
}

var (
	errOpenQuote = errors.New("a quote is opened and never closed")
	errLoneQuote = errors.New(`text follows a closing quote; inside quotes, a quote is written ""`)

	unescape = strings.NewReplacer(`\""`, `\"`, `""`, `"`, `\"`, `"`)
)

func (f field) String() string {
	if f.quoted {
		return unescape.Replace(string(f.text))
	}
	return string(f.text)
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// lineEnd returns the place of the first line end from i on, or len(data).
func lineEnd(data []byte, i int) int {
	for i < len(data) && !isLineEnd(data[i]) {
		i++
	}
	return i
}

// pastLineEnd steps over the LF, CR or CRLF at i.
func pastLineEnd(data []byte, i int) int {
	if data[i] == '\r' && i+1 < len(data) && data[i+1] == '\n' {
		return i + 2
	}
	return i + 1
}

// lastLineStart returns the place after the last line end, or 0.
func lastLineStart(data []byte) int {
	i := len(data)
	for i > 0 && !isLineEnd(data[i-1]) {
		i--
	}
	return i
}

func countLines(data []byte) int {
	n := bytes.Count(data, []byte("\n"))
	if returns := bytes.Count(data, []byte("\r")); returns > 0 {
		n += returns - bytes.Count(data, []byte("\r\n"))
	}
	return n
}

func (d *dialect) isPadding(c byte) bool { return c == ' ' || c == '\t' && d.separator != '\t' }

func (d *dialect) skipPadding(data []byte, i int) int {
	for d.isPadding(data[i]) {
		i++
	}
	return i
}

// endsField reports whether c is a separator or a line end.
func (d *dialect) endsField(c byte) bool {
	return c == d.separator || c <= '\r' && (isLineEnd(c) || c == '\t' && d.separator == ' ')
}

// advance steps over the separator or line end at i, and reports whether the row is over.
func (d *dialect) advance(data []byte, i int) (next int, last bool) {
	if d.separator == ' ' {
		if i = d.skipPadding(data, i); !isLineEnd(data[i]) {
			return i, false
		}
	}
	if data[i] == d.separator {
		return i + 1, false
	}
	return pastLineEnd(data, i), true
}

// field reads the field that begins at i, and returns the place of what ends it.
func (d *dialect) field(data []byte, i int) (f field, end int, err error) {
	i = d.skipPadding(data, i)
	if data[i] != '"' {
		end = i
		for !d.endsField(data[end]) {
			end++
		}
		return field{text: bytes.TrimSpace(data[i:end])}, end, nil
	}
	closing := d.closingQuote(data, i)
	if closing < 0 {
		return f, i, errOpenQuote
	}
	if end = closing + 1; !d.endsField(data[end]) {
		if end = d.skipPadding(data, end); !d.endsField(data[end]) {
			return f, end, errLoneQuote
		}
	}
	return field{text: bytes.TrimSpace(data[i+1 : closing]), quoted: true}, end, nil
}

// closingQuote returns the place of the quote that closes the one at i, or -1. A quote
// inside is doubled, or follows a backslash as R's write.table has it.
func (d *dialect) closingQuote(data []byte, i int) int {
	for {
		step := bytes.IndexByte(data[i+1:], '"')
		if step < 0 {
			return -1
		}
		i += step + 1
		switch next := data[i+1]; {
		case next == '"' && (data[i-1] != '\\' || !d.endsField(data[i+2])):
			i++
		case data[i-1] == '\\' && (next == ' ' || !d.endsField(next)):
		default:
			return i
		}
	}
}

// split returns the fields of the row that begins at i, and where the next one begins.
func (d *dialect) split(data []byte, i int) (fields []field, next int, err error) {
	for last := false; !last; {
		var f field
		if f, i, err = d.field(data, i); err != nil {
			return nil, i, err
		}
		if fields = append(fields, f); len(fields) > MaxColumns {
			return nil, i, errTooWide
		}
		i, last = d.advance(data, i)
	}
	return fields, i, nil
}

// isComment reports whether the line at i is a comment. One that begins with "#" and has
// the form of a row, like "#N/A,2", is a row.
func (d *dialect) isComment(data []byte, i int) bool {
	if data[i] != '#' {
		return false
	}
	if next := data[i+1]; next == ' ' || next == '#' || isLineEnd(next) {
		return true
	}
	fields, _, _ := d.split(data[:lineEnd(data, i)+1], i)
	return d.width > 0 && len(fields) != d.width
}

// wholeRows returns the length of the complete rows with which data begins. It leaves out
// a row whose quoted field goes on past the end.
func (d *dialect) wholeRows(data []byte) int {
	data = data[:lastLineStart(bytes.TrimSuffix(data, []byte("\r")))] // an LF may follow
	for row, i := 0, 0; ; {
		step := bytes.IndexByte(data[i:], '"')
		if step < 0 {
			return len(data)
		}
		if start := lastLineStart(data[i : i+step]); start > 0 {
			row = i + start
		}
		first := i <= row
		switch i += step; {
		case first && d.isComment(data, row):
			i = lineEnd(data, i)
		case !d.beginsField(data[row:i]):
			i++
		default:
			if i = d.closingQuote(data, i) + 1; i == 0 {
				return row
			}
		}
	}
}

// beginsField reports whether a field begins after the given part of a row.
func (d *dialect) beginsField(before []byte) bool {
	n := len(before)
	for n > 0 && !d.endsField(before[n-1]) && d.isPadding(before[n-1]) {
		n--
	}
	return n == 0 || d.endsField(before[n-1])
}
