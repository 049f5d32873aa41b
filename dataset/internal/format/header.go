package format

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

// top is what lies above the rows of a sample: titles, comments and a header.
type top struct {
	names []string // nil without a header
	body  int      // index of the first row of data
	notes []string
}

// start returns the offset after the last line that is not data.
func (t top) start(s *sample) int {
	if t.body == 0 {
		return s.rows[0].start
	}
	last := s.rows[t.body-1]
	return last.start + len(last.text)
}

// A headerSearch holds what is known of the columns while looking for their names.
type headerSearch struct {
	*sample
	options TextOptions
	values  table  // the rows that hold values
	kinds   []Kind // judged from these
	quoted  []bool // whether the column's values are in quotes
}

var headerYes, headerNo = OptionHeader.With("yes"), OptionHeader.With("no")

// findTop finds the header, which is the last row of names above the first row that is
// plainly data. No line that could be data is passed over.
func findTop(s *sample, options TextOptions) (top, error) {
	h := newHeaderSearch(s, options)
	data := slices.IndexFunc(s.rows, h.isData)
	if data < 0 {
		data = len(s.rows)
	}
	first := slices.IndexFunc(s.rows, func(r row) bool { return !r.comment && r.filled() > 0 })
	exact := options.Skip > 0 || options.Header && !slices.ContainsFunc(s.rows[:data], h.isHeader)

	header := -1
	for i := first; i < data && !options.NoHeader; i++ {
		if !h.isHeader(s.rows[i]) {
			continue
		}
		if header < 0 && !options.Header && h.recursBelow(i) {
			t, err := h.withoutNames(i)
			t.notes = append(t.notes, fmt.Sprintf("took line %d for data, since its words recur below; if they are column names, give %s",
				s.rows[i].line, options.Spell.Name(headerYes)))
			return t, err
		}
		if header >= 0 && h.hasNames(s.rows[header]) && !h.hasNames(s.rows[i]) {
			break // a row of text whose numbers are missing
		}
		if header >= 0 && h.rivals(s.rows[header], s.rows[i]) {
			if options.Header || data == len(s.rows) || !slices.Contains(h.kinds, Numeric) {
				break
			}
			return top{}, options.Spell.Errorf("%s is not a row of numbers, and line %d looks like a header too; correct or remove it, "+
				"or give %s if it is the header", s.rows[i], s.rows[header].line, OptionSkip.With(s.rows[i].line-1)).onLine(s.rows[i])
		}
		if exact && i > first {
			break
		}
		header = i
	}
	if header >= 0 {
		return h.withHeader(header)
	}
	for !exact && first < data && first+1 < len(s.rows) && h.isTitle(s.rows[first]) {
		first++
	}
	return h.withoutNames(first)
}

func newHeaderSearch(s *sample, options TextOptions) *headerSearch {
	h := &headerSearch{sample: s, options: options, quoted: make([]bool, s.width)}
	all := s.table(s.rows)
	h.values = slices.DeleteFunc(slices.Clone(all), func(r row) bool { return !r.hasValues() })
	if len(h.values) == 0 {
		h.values = all[min(1, len(all)):]
	}
	h.kinds = h.values.kinds(s.width)
	for _, r := range h.values[len(h.values)/2:] {
		for j, f := range r.fields {
			h.quoted[j] = h.quoted[j] || f.quoted
		}
	}
	return h
}

// tally counts the numbers and the names that a row has in numeric columns. A number in
// quotes above bare ones is a name. A short row is aligned with the last column.
func (h *headerSearch) tally(r row) (numbers, names int) {
	for i, c := range r.classes {
		j := i + max(h.width-len(r.fields), 0)
		switch {
		case j >= h.width || h.kinds[j] != Numeric || c == blank:
		case c == word || r.fields[i].quoted && !h.quoted[j]:
			names++
		case c == number:
			numbers++
		}
	}
	return numbers, names
}

func (h *headerSearch) hasNames(r row) bool {
	_, names := h.tally(r)
	return names > 0
}

// recursBelow reports whether row i has no names above numbers, and most of its words are levels
// of their columns. A copy of the whole row does not count: it may be the header again.
func (h *headerSearch) recursBelow(i int) bool {
	r, recurring := h.rows[i], 0
	if !h.fits(r) || h.hasNames(r) {
		return false
	}
	below := slices.DeleteFunc(h.table(h.rows[i+1:]), func(other row) bool { return h.width > 1 && bytes.Equal(other.text, r.text) })
	for j, f := range r.fields {
		if r.classes[j] == word && slices.ContainsFunc(below, func(other row) bool { return bytes.Equal(other.fields[j].text, f.text) }) {
			recurring++
		}
	}
	return 2*recurring > r.count(word)
}

func (h *headerSearch) isData(r row) bool {
	numbers, names := h.tally(r)
	return h.fits(r) && names == 0 && (numbers > 0 || r.count(missing) > 0 && r.count(word) == 0)
}

// isHeader reports whether a row has only names, and enough of them not to be a title.
func (h *headerSearch) isHeader(r row) bool {
	numbers, _ := h.tally(r)
	used := h.width - len(slices.DeleteFunc(slices.Clone(h.kinds), func(k Kind) bool { return k != Empty }))
	switch n, filled := len(r.fields), r.filled(); {
	case r.comment || numbers > 0 || filled == 0 || r.isSeparatorHint():
		return false
	case n == h.width-1: // R's write.table has no name for the row names
		return filled == n && (n > 1 || h.hasOneNamedColumn())
	case n < h.width || slices.ContainsFunc(r.classes[h.width:], func(c class) bool { return c != blank }):
		return false
	default:
		return 2*filled > used || r.classes[0] == blank && r.classes[h.width-1] != blank
	}
}

// hasOneNamedColumn reports whether a lone word above two columns is a name and not a title:
// whether the other column is empty, or looks like row names.
func (h *headerSearch) hasOneNamedColumn() bool {
	t := h.values
	return len(t) > 0 && (h.kinds[1] == Empty || t[0].fields[0].quoted || t.countsRows() || t.numbersRows() && !t.integers(1))
}

// rivals reports whether two rows of names, of which the upper could be a title, could as
// well be a header and a faulty row.
func (h *headerSearch) rivals(upper, lower row) bool {
	_, above := h.tally(upper)
	_, below := h.tally(lower)
	gap := lower.line > upper.line+1
	return !gap && len(upper.fields) >= len(lower.fields)-1 && above >= below && upper.text[0] != '#'
}

// isTitle reports whether a row above a table without a header is neither data nor names.
func (h *headerSearch) isTitle(r row) bool {
	if r.comment || r.filled() == 0 || r.isSeparatorHint() || r.text[0] == '#' && !h.fits(r) {
		return true
	}
	if h.separator == ' ' && !h.fits(r) {
		return r.count(word) > r.count(number)
	}
	return r.filled() == 1 && r.count(word) == 1 && h.width > 1
}

// withHeader takes the names from a row.
func (h *headerSearch) withHeader(i int) (top, error) {
	r := h.rows[i]
	fields := r.fields
	if first := fields[0]; !first.quoted && len(first.text) > 1 && first.text[0] == '#' {
		fields[0].text = first.text[1:]
	}
	t := top{names: fieldNames(fields), body: i + 1, notes: h.titleNote(i)}
	switch body := h.table(h.rows[i+1:]); {
	case len(fields) >= h.width:
		t.names = t.names[:h.width]
	case len(fields) == h.width-1 && body.count(h.width-1, blank) == len(body):
		t.names = append(t.names, "")
	case len(fields) == h.width-1 && body.namesRows():
		t.names = append([]string{""}, t.names...)
	default:
		return t, h.wrongHeader(r)
	}
	return t, nil
}

func (h *headerSearch) wrongHeader(r row) error {
	return h.options.Spell.Errorf("%s has %d fields, but the rows have %d separated by %s; correct the header, pass over it with %s, "+
		"or set %s and %s", r, len(r.fields), h.width, separatorName(h.separator), OptionSkip.With(r.line), OptionSeparator, OptionDecimal).onLine(r)
}

// withoutNames deals with a table whose first row is not plainly names.
func (h *headerSearch) withoutNames(first int) (top, error) {
	r, t := h.rows[first], top{body: first, notes: h.titleNote(first)}
	if h.options.NoHeader {
		return t, nil
	}
	if first > 0 {
		if t.names = h.commentNames(h.rows[first-1]); t.names != nil {
			t.notes = h.titleNote(first - 1)
			return t, nil
		}
	}
	switch {
	case h.options.Header && len(r.fields) > h.width, !h.fits(r) && !r.hasValues():
		return t, h.wrongHeader(r)
	case h.options.Header:
		return h.withHeader(first)
	}
	isHeader, err := h.hasNumberedNames(r, h.table(h.rows[first+1:]))
	if !isHeader {
		return t, err
	}
	t, err = h.withHeader(first)
	t.notes = append(t.notes, fmt.Sprintf("took the numbers on line %d for column names; if they are data, give %s", r.line, h.options.Spell.Name(headerNo)))
	return t, err
}

// hasNumberedNames reports whether a first row that holds numbers is a header all the same.
// pandas numbers columns from 0, and years or wavelengths are names too.
func (h *headerSearch) hasNumberedNames(r row, rest table) (bool, error) {
	if !h.fits(r) { // among spaces, the index's empty name is lost
		return h.separator == ' ' && len(r.fields) == h.width-1 && numbersFromZero(r.fields) && rest.numbersRows(), nil
	} else if len(rest) == 0 && r.count(word) == 0 {
		return false, nil
	}
	inDoubt := func(why string, args ...any) error {
		return h.options.Spell.Errorf("%s give %s if the line holds column names, or %s if it is data", fmt.Sprintf(why, args...), headerYes, headerNo).onLine(r)
	}
	isAxis, mayBeAxis := h.judgeAxis(r, rest)
	indexed := h.width > 1 && r.classes[0] != number && len(rest) > 0 && rest.namesRows()
	switch numbers, names := h.tally(r); {
	case indexed && r.classes[0] == blank && (rest.countsRows() && len(rest) > 1 || numbersFromZero(r.fields[1:])):
		return true, nil
	case indexed && h.width > 2 && numbersFromZero(r.fields[1:]):
		return true, nil
	case numbersFromZero(r.fields) && len(rest) > 0:
		alike := slices.ContainsFunc(rest, func(r row) bool {
			return !slices.ContainsFunc(r.fields, func(f field) bool { return !isInteger(f.text) })
		})
		if h.width <= 2 && (alike || len(rest) < leastCounted) {
			return false, nil
		} else if alike {
			return false, inDoubt("%s may be column numbers or a row;", r)
		}
		return true, nil
	case isAxis:
		return true, nil
	case mayBeAxis:
		return false, inDoubt("the numbers in %s are in order, unlike the rest;", r)
	case names > 0 && numbers > 0:
		for j, c := range r.classes {
			if c == word && h.kinds[j] == Numeric {
				return false, inDoubt("column %d: %s is not a number, though others on the line are; correct it, or", j+1, Quote(r.fields[j].String()))
			}
		}
	}
	for j, c := range r.classes {
		if c != word {
			continue
		}
		// A word of its own above a column of a few categories is likely to be its name.
		if seen := rest.distinct(j, word); len(seen) > 0 && 10*len(seen) <= len(rest) && seen[string(r.fields[j].text)] == 0 {
			return false, inDoubt("%s looks like data, but %s like the name of its column;", r, Quote(r.fields[j].String()))
		}
	}
	return false, nil
}

func numbersFromZero(fields []field) bool {
	for j, f := range fields {
		if string(f.text) != strconv.Itoa(j) {
			return false
		}
	}
	return true
}

// commentNames returns the names in a comment, if it has one for each column. They need not
// be separated as the rows are: numpy.savetxt takes any text.
func (h *headerSearch) commentNames(r row) []string {
	if r.text[0] != '#' {
		return nil
	}
	text := bytes.TrimLeft(r.text, "# ")
	for _, separator := range append([]byte{h.separator}, separators...) {
		fields, _, err := (&dialect{separator: separator}).split(text, 0)
		if err == nil && len(fields) == h.width && h.newRow(fields).count(word) > 0 {
			return fieldNames(fields)
		}
	}
	return nil
}

func fieldNames(fields []field) []string {
	names := make([]string, len(fields))
	for j, f := range fields {
		names[j] = f.String()
	}
	return names
}

// titleNote tells of the lines above row i, other than comments, that are passed over.
func (h *headerSearch) titleNote(i int) []string {
	title := slices.IndexFunc(h.rows[:i], func(r row) bool { return r.text[0] != '#' && r.filled() > 0 && !r.isSeparatorHint() })
	if title < 0 {
		return nil
	}
	return []string{fmt.Sprintf("the table begins on line %d; passed over the text above it, from %s", h.rows[i].line, h.rows[title])}
}
