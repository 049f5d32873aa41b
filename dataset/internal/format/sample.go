package format

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// A class says what a field looks like, before the decimal mark is known.
type class uint8

const (
	blank class = iota
	missing
	number
	word
)

func (d *dialect) classify(text []byte) class {
	switch {
	case len(text) == 0:
		return blank
	case d.missing.spells(text):
		return missing
	case readsWith(text, '.') || readsWith(text, ','):
		return number
	case !utf8.Valid(text) && d.classify(bytes.TrimSpace(bytes.ToValidUTF8(text, nil))) == number:
		return number // with a no-break space of some code page: an error, and no reason to leave the column out
	}
	return word
}

// A row is a row among the first lines of a file.
type row struct {
	fields  []field
	classes []class
	line    int // from 1
	start   int
	text    []byte // with its line end
	comment bool
}

func (d *dialect) newRow(fields []field) row {
	r := row{fields: fields, classes: make([]class, len(fields))}
	for j, f := range fields {
		r.classes[j] = d.classify(f.text)
	}
	return r
}

func (r row) count(c class) (n int) {
	for _, other := range r.classes {
		if other == c {
			n++
		}
	}
	return n
}

func (r row) hasValues() bool { return r.count(number)+r.count(missing) > 0 }

func (r row) filled() int { return len(r.fields) - r.count(blank) }

// hintLine matches a first line such as "sep=;", which is meant for Excel.
var hintLine = lazyRegexp(`^"?(?i:sep)=([^\r\n])`)

func (r row) isSeparatorHint() bool { return r.line == 1 && hintLine().Match(r.text) }

// IsSeparator reports whether a character can lie between fields: it is no part of a number or a quote.
func IsSeparator(c byte) bool {
	return c < utf8.RuneSelf && (c < ' ' && c != 0 && !isLineEnd(c) || strings.IndexByte(" !$%&'()*,/:;<=>?@[\\]^_`{|}~", c) >= 0)
}

func (r row) String() string { return Quote(string(bytes.TrimSpace(r.text))) }

// A sample is the first rows of a file under one choice of separator. Blank lines are left out.
type sample struct {
	dialect
	rows      []row
	multiline bool // a quoted field holds a line end
	tooWide   bool
}

// newSample splits head, whose first line follows the given number of skipped ones.
func newSample(head []byte, skipped int, separator byte, options TextOptions) *sample {
	d := dialect{separator: separator, decoded: options.Encoding != nil, missing: options.Missing}
	s := &sample{dialect: d, rows: make([]row, 0, min(countLines(head), 2*headLines))}
	for i, line := 0, skipped+1; i < len(head); {
		end := pastLineEnd(head, lineEnd(head, i))
		comment, text := s.isComment(head, i), head
		if head[i] == '#' {
			text = head[:end]
		}
		fields, next, err := s.split(text, i)
		if err != nil { // a title may hold any text; in the table the parser reports it
			fields, next = []field{{text: bytes.TrimSpace(head[i:end])}}, end
			s.tooWide = s.tooWide || errors.Is(err, errTooWide)
		}
		r := s.newRow(fields)
		r.line, r.start, r.text, r.comment = line, i, head[i:next], comment
		if len(bytes.Trim(r.text, " \r\n")) > 0 {
			s.rows = append(s.rows, r)
		}
		s.multiline = s.multiline || next > end
		i, line = next, line+countLines(r.text)
	}
	s.width = s.usualWidth()
	return s
}

// usualWidth returns the most common number of fields. Rows with values count double.
func (s *sample) usualWidth() (width int) {
	votes := map[int]int{}
	for _, r := range s.rows {
		if r.comment || r.filled() == 0 {
			continue
		}
		n := len(r.fields)
		if votes[n]++; r.hasValues() {
			votes[n]++
		}
		if votes[n] > votes[width] {
			width = n
		}
	}
	return width
}

func (s *sample) fits(r row) bool { return !r.comment && len(r.fields) == s.width }

// score ranks a separator; lower is better. First comes whether it yields values at all, or else
// words in a table without a fault. Then comes how many rows from the header on have another
// width, then how many digits lie in numbers.
func (s *sample) score() []int {
	first := slices.IndexFunc(s.rows, func(r row) bool { return s.fits(r) && r.hasValues() })
	onlyWords := first < 0
	if onlyWords {
		first = slices.IndexFunc(s.rows, s.fits)
	}
	misfits, digits := 0, 0
	for _, r := range s.rows[max(first-1, 0):] {
		if !r.comment && !s.fits(r) && !r.isSeparatorHint() {
			misfits++
		}
		for j, f := range r.fields {
			if r.classes[j] == number && !r.comment {
				digits += len(f.text) - bytes.Count(f.text, []byte(","))
			}
		}
	}
	if onlyWords && (misfits > 0 || s.width == 1 || s.separator == ' ') {
		return []int{1, misfits, 0}
	}
	return []int{0, misfits, -digits}
}

// separators are those that are detected. Of two that do equally well, the earlier is taken.
const separators = "\t;,| "

// chooseSeparator returns head split in the way that makes the best table of it.
func chooseSeparator(head []byte, skipped int, options TextOptions) *sample {
	if options.Separator != 0 {
		return newSample(head, skipped, options.Separator, options)
	}
	if hint := hintLine().FindSubmatch(head); hint != nil && skipped == 0 && IsSeparator(hint[1][0]) {
		if s := newSample(head, skipped, hint[1][0], options); s.width > 1 {
			return s
		}
	}
	var best *sample
	var bestScore []int
	for _, separator := range []byte(separators) {
		if bytes.IndexByte(head, separator) < 0 {
			continue
		}
		s := newSample(head, skipped, separator, options)
		if s.tooWide {
			return s
		}
		if score := s.score(); s.width > 1 && (best == nil || slices.Compare(score, bestScore) < 0) {
			best, bestScore = s, score
		}
	}
	if best != nil && bestScore[0] == 0 && (best.separator != ',' || best.width > 2) {
		return best
	}
	single := newSample(head, skipped, ';', options)
	if best == nil || single.width == 1 && single.score()[0] == 0 && (bestScore[0] > 0 || single.hasDecimalCommas(best, options)) {
		return single
	}
	return best
}

// hasDecimalCommas tells one column of numbers such as 3,14 from the two columns of pairs.
// It is one if there is a single name above it, or a "fraction" begins with a zero.
func (s *sample) hasDecimalCommas(pairs *sample, options TextOptions) bool {
	first := slices.IndexFunc(s.rows, func(r row) bool { return r.classes[0] == number })
	if first < 0 || len(s.rows) != len(pairs.rows) ||
		slices.ContainsFunc(pairs.rows[:first], func(r row) bool { return pairs.fits(r) && r.hasValues() }) ||
		slices.ContainsFunc(s.rows[first:], func(r row) bool { return !r.comment && r.classes[0] == word }) {
		return false
	}
	if options.Decimal != 0 {
		return options.Decimal == ','
	}
	body := pairs.table(pairs.rows[first:])
	if first > 0 && !s.rows[first-1].comment {
		rowNames := len(body) == len(s.rows)-first && body.countsRows()
		return len(pairs.rows[first-1].fields) == 1 && s.rows[first-1].line == s.rows[first].line-1 && !rowNames
	}
	return first == 0 && slices.ContainsFunc(body, func(r row) bool {
		return len(r.fields[1].text) > 1 && r.fields[1].text[0] == '0'
	})
}

// A table is rows of one width.
type table []row

func (s *sample) table(rows []row) table {
	t := make(table, 0, len(rows))
	for _, r := range rows {
		if s.fits(r) && r.filled() > 0 {
			t = append(t, r)
		}
	}
	return t
}

func (t table) count(column int, c class) (n int) {
	for i := range t {
		if t[i].classes[column] == c {
			n++
		}
	}
	return n
}

// distinct returns how often each text of a class occurs in a column.
func (t table) distinct(column int, c class) map[string]int {
	seen := map[string]int{}
	for _, r := range t {
		if r.classes[column] == c {
			seen[string(r.fields[column].text)]++
		}
	}
	return seen
}

// namesRows reports whether every row has a value of its own in the first column.
func (t table) namesRows() bool {
	return len(t.distinct(0, number))+len(t.distinct(0, word)) == len(t)
}

// numbersRows is namesRows for a column of only digits.
func (t table) numbersRows() bool { return t.integers(0) && t.namesRows() }

// countsRows reports whether the first column runs 0, 1, 2... or 1, 2, 3...
func (t table) countsRows() bool {
	for i, r := range t {
		first, _ := parseNumber(t[0].fields[0].text, '.')
		if value, ok := parseNumber(r.fields[0].text, '.'); !ok || first != 0 && first != 1 || value != first+float64(i) {
			return false
		}
	}
	return len(t) > 0
}

// integers reports whether a column holds only digits.
func (t table) integers(column int) bool {
	return !slices.ContainsFunc(t, func(r row) bool { return !isInteger(r.fields[column].text) })
}

func isInteger(text []byte) bool { return len(text) > 0 && len(bytes.Trim(text, "0123456789")) == 0 }

// kinds judges each column. Where words and numbers mix, it is numeric if the numbers are
// the more or the more varied; the words are then errors, and not a reason to drop it.
func (t table) kinds(width int) []Kind {
	kinds := make([]Kind, width)
	for j := range kinds {
		switch numbers, words := t.count(j, number), t.count(j, word); {
		case numbers+words == 0:
			kinds[j] = Empty
		case numbers == 0 || numbers < words && len(t.distinct(j, number)) <= len(t.distinct(j, word)):
			kinds[j] = Text
		}
	}
	return kinds
}
