package format

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// TextOptions settle the layout of delimited text. What is left zero is detected.
type TextOptions struct {
	Separator, Decimal byte
	Header, NoHeader   bool
	Skip               int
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
		return nil, errors.New("not a table: expected delimited text (UTF-8, or UTF-16 with a byte-order mark), .npy or Parquet")
	}
	s := chooseSeparator(head, skipped, options)
	switch {
	case s.tooWide:
		return nil, errTooWide
	case s.width == 0:
		return nil, errors.New("no rows: the file is empty, or holds only comments")
	}
	top, err := findTop(s, options)
	if err != nil {
		return nil, err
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
		if l.point, err = l.detectDecimal(body); err != nil {
			return nil, err
		}
	}
	if l.width == 1 && l.point == ',' && options.Decimal == 0 {
		l.schema.Notes = append(l.schema.Notes, "read as one column with decimal commas; for two columns, give --separator ,")
	} else if s.width == 1 && l.point == '.' && options.Separator == 0 && options.Decimal == 0 {
		l.separator = ','
	}
	return l, nil
}

// leastCounted is how many rows it takes to believe that a first column which counts them
// is an index, whatever its name.
const leastCounted = 20

var indexName = regexp.MustCompile(`(?i)^(#|(row[ _.]?)?(id|index|idx|no\.?|nr)|row|level_\d+)$`)

func describeColumns(names []string, body table, width int) []Column {
	columns := make([]Column, width)
	kinds, numeric := body.kinds(width), 0
	for _, kind := range kinds {
		if kind == Numeric {
			numeric++
		}
	}
	leading := names != nil // no name so far
	for j, kind := range kinds {
		columns[j].Kind = kind
		if names != nil {
			columns[j].Name = strings.ToValidUTF8(cleanText(names[j]), "\uFFFD")
		}
		name := columns[j].Name
		leading = leading && name == ""
		identifies := func() bool {
			return indexName.MatchString(name) && body.allDifferent(j) &&
				!slices.ContainsFunc(body, func(r row) bool { return !isInteger(r.fields[j].text) })
		}
		counts := func() bool { return j == 0 && len(body) >= leastCounted && body.counts(j) }
		if leading && kind != Empty || savedIndex.MatchString(name) || kind == Numeric && numeric > 1 && (identifies() || counts()) {
			columns[j].Kind = Index
		}
	}
	return columns
}

// detectDecimal returns the mark under which more fields are numbers. A comma that always
// has three digits after it may set off thousands, unless semicolons show a European file.
func (l *layout) detectDecimal(body table) (byte, error) {
	var points, commas int
	var doubt *Error
	for _, r := range body {
		for j, f := range r.fields[:l.width] {
			if r.classes[j] != number || l.schema.Columns[j].Kind == Text || !bytes.ContainsAny(f.text, ".,") {
				continue
			}
			switch point, comma := readsWith(f.text, '.'), readsWith(f.text, ','); {
			case point && bytes.IndexByte(f.text, '.') >= 0:
				points++
			case !point && comma:
				commas++
			case doubt == nil:
				doubt = &Error{Line: r.line, Problem: Quote(f.String()) +
					" may have a decimal comma or a thousands separator; give --decimal , or --decimal ."}
			}
		}
	}
	switch {
	case commas > points:
		return ',', nil
	case doubt == nil || points > 0:
		return '.', nil
	case l.separator == ';' && l.width > 1:
		return ',', nil
	}
	return 0, doubt
}

func lineErrorf(r row, format string, args ...any) error {
	return &Error{Line: r.line, Problem: fmt.Sprintf(format, args...)}
}
