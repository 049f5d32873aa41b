package format

import (
	"bytes"
	"errors"
	"math"

	"golang.org/x/text/encoding"
)

// TextOptions settle the layout of delimited text. What is left zero is detected.
type TextOptions struct {
	Separator, Decimal byte
	Header, NoHeader   bool
	Skip, Footer       int
	Encoding           encoding.Encoding // nil for UTF-8
	Missing            Missing
	Spell              Speller
}

// A layout says how a text file is written, and where its rows begin.
type layout struct {
	dialect
	schema    Schema
	start     int // offset of the first row in the head
	rows      int // in the head
	multiline bool
}

// detectLayout works out the layout from head, the first lines after those skipped.
func detectLayout(head []byte, skipped int, options TextOptions) (*layout, error) {
	if bytes.IndexByte(head[:min(lineEnd(head, 0), 64)], 0) >= 0 {
		return nil, options.Spell.Errorf("not a table: expected delimited text, .npy or Parquet; for UTF-16 without a byte-order mark, give %s",
			OptionEncoding.With("utf-16le"))
	}
	s := chooseSeparator(head, skipped, options)
	switch {
	case s.tooWide:
		return nil, errTooWide
	case s.width == 0 && options.Footer > 0:
		return nil, options.Spell.Errorf("no rows above the last %d lines, which %s leaves out", options.Footer, OptionFooter)
	case s.width == 0:
		return nil, errors.New("no rows: the file is empty, or holds only comments")
	}
	top, err := findTop(s, options)
	if err != nil {
		return nil, err
	}
	for _, name := range top.names {
		if s.isGarbled([]byte(name)) {
			return nil, s.garbled(options.Spell, []byte(name)).onLine(s.rows[top.body-1])
		}
	}
	body := s.table(s.rows[top.body:])
	l := &layout{dialect: s.dialect, start: top.start(s), rows: len(body), multiline: s.multiline}
	l.schema = Schema{Columns: describeColumns(top.names, body, s.width), Named: top.names != nil, Notes: top.notes}
	// Separators at the ends of rows make columns that have neither a name nor values.
	for l.width > 1 && l.schema.Columns[l.width-1] == (Column{Kind: Empty}) && l.schema.Named && body.count(l.width-1, missing) == 0 {
		l.width--
	}
	l.schema.Columns = l.schema.Columns[:l.width]
	l.point, l.thousands = options.Decimal, options.Decimal != 0
	if l.point == 0 {
		if l.point, err = l.detectDecimal(body, options.Spell); err != nil {
			return nil, err
		}
		l.thousands = l.showsThousands(body)
	}
	if l.width == 1 && l.point == ',' && options.Decimal == 0 {
		l.schema.Notes = append(l.schema.Notes, "read as one column with decimal commas; for two columns, give "+options.Spell.Name(OptionSeparator.With(",")))
	} else if s.width == 1 && l.point == '.' && options.Separator == 0 && options.Decimal == 0 {
		l.separator = ','
	}
	return l, nil
}

func describeColumns(names []string, body table, width int) []Column {
	columns := make([]Column, width)
	leading := names != nil // no name so far
	for j, kind := range body.kinds(width) {
		columns[j].Kind = kind
		if names != nil {
			columns[j].Name = cleanText(names[j])
		}
		if leading = leading && columns[j].Name == ""; leading && kind != Empty {
			columns[j].Kind = Index
		} else if kind == Text {
			columns[j].Levels = countLevels(columns[j].Name, body.texts(j))
		}
	}
	if names == nil && body.hasQuotedRowNumbers() {
		columns[0].Kind = Index
	}
	markIndexes(columns, body.serials)
	return columns
}

// hasQuotedRowNumbers reports whether the first column holds R's row names: whole numbers that
// all differ, in quotes while the next column is not.
func (t table) hasQuotedRowNumbers() bool {
	return len(t) > 0 && len(t[0].fields) > 1 && t[0].fields[0].quoted && !t[0].fields[1].quoted && t.numbersRows()
}

// serials returns the numbers of a column under either decimal mark, or nil at one that is neither
// whole nor large enough for a date.
func (t table) serials(column int) (values []float64) {
	for _, r := range t {
		if r.classes[column] < number {
			continue
		}
		value := eitherNumber(r.fields[column].text)
		if value != math.Trunc(value) && !(value >= leastDate) {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// texts returns the fields of a column that are not missing.
func (t table) texts(column int) (texts []string) {
	for _, r := range t {
		if r.classes[column] >= number {
			texts = append(texts, string(r.fields[column].text))
		}
	}
	return texts
}

// showsThousands reports whether some number has both marks, as 1,234.5 has, which leaves no doubt.
func (l *layout) showsThousands(body table) bool {
	for _, r := range body {
		for j, f := range r.fields[:l.width] {
			if _, grouped := parseGrouped(f.text, l.point); grouped && l.schema.Columns[j].Kind != Text && bytes.IndexByte(f.text, l.point) >= 0 {
				return true
			}
		}
	}
	return false
}

// detectDecimal returns the mark under which more fields are numbers. A mark that always has
// three digits after it may set off thousands instead. That is taken seriously for a comma
// unless semicolons show a European file, and for a point among whole numbers if they do.
func (l *layout) detectDecimal(body table, spell Speller) (byte, error) {
	var sure [256]int // by mark
	doubtful, wholeNumbers := map[byte]*Error{}, false
	for _, r := range body {
		for j, f := range r.fields[:l.width] {
			if r.classes[j] != number || l.schema.Columns[j].Kind == Text {
				continue
			}
			i := max(bytes.LastIndexByte(f.text, '.'), bytes.LastIndexByte(f.text, ','))
			if i < 0 {
				wholeNumbers = wholeNumbers || len(f.text) == 3
				continue
			}
			switch mark := f.text[i]; {
			case !readsWith(f.text, mark):
				sure[otherMark(mark)]++
			case sure[mark] > 0 || len(f.text)-i != 4 || !readsWith(f.text, otherMark(mark)):
				sure[mark]++
			case doubtful[mark] == nil:
				doubtful[mark] = spell.Errorf("in %s the %q may be a decimal mark or set off thousands; give %s or %s",
					Quote(f.String()), string(mark), OptionDecimal.With(","), OptionDecimal.With(".")).onLine(r)
			}
		}
	}
	european := l.separator == ';' && l.width > 1
	switch {
	case sure[','] > sure['.']:
		return ',', nil
	case sure['.'] > 0:
		return '.', nil
	case doubtful[','] != nil && european && doubtful['.'] == nil:
		return ',', nil
	case doubtful[','] != nil:
		return 0, doubtful[',']
	case doubtful['.'] != nil && european && wholeNumbers:
		return 0, doubtful['.']
	}
	return '.', nil
}
