package format

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// isFormula reports whether a spreadsheet would evaluate text, once leading apostrophes and
// spaces are gone.
func isFormula(text string) bool {
	text = strings.TrimLeft(text, "' \t\r\n")
	if text == "" || !strings.Contains("=+-@", text[:1]) {
		return false
	}
	value, isNumber := parseNumber([]byte(text), '.')
	return !isNumber || math.IsInf(value, 0)
}

// Protect puts an apostrophe before text that a spreadsheet would take for a formula.
// Reading a name or a label takes it off again.
func Protect(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

// NeedsQuotes reports whether a column name would be taken for data or a comment without them.
func NeedsQuotes(name string) bool {
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(separators, r) })
	return len(parts) == 0 || name[0] == '#' ||
		slices.ContainsFunc(parts, func(part string) bool { return new(dialect).classify([]byte(part)) != word })
}

// cleanText returns a name or a label in one spelling, however its accents were stored.
func cleanText(text string) string {
	return unprotect(norm.NFC.String(strings.TrimSpace(strings.ReplaceAll(text, "\x00", "")))) // fixed-width exports pad with NUL
}

func unprotect(text string) string {
	if rest, protected := strings.CutPrefix(text, "'"); protected && isFormula(rest) {
		return rest
	}
	return text
}

// isGarbled reports whether text has bytes that its encoding lacks. A decoder has replaced them.
func (d *dialect) isGarbled(text []byte) bool {
	return !utf8.Valid(text) || d.decoded && bytes.ContainsRune(text, utf8.RuneError)
}

// garbled returns the error for such text. To read on would make one name of two that differ
// only in those bytes.
func (d *dialect) garbled(spell Speller, text []byte) *Error {
	if d.decoded {
		return spell.Errorf("%s is not valid in the encoding that was given; name the right one with %s", Quote(string(text)), OptionEncoding)
	}
	return spell.Errorf("%s is not UTF-8; name the file's encoding, as with %s for Excel's CSV in Western Europe and America",
		Quote(string(text)), OptionEncoding.With("windows-1252"))
}

// A labelSet turns fields into labels, so that equal ones share a string.
type labelSet struct {
	*dialect
	known map[string]string
}

func newLabelSet(d *dialect) labelSet { return labelSet{d, map[string]string{}} }

// binaryLabels returns the labelSet for a file that is not text.
func binaryLabels(plan *Plan) labelSet {
	return newLabelSet(&dialect{point: '.', missing: plan.Missing})
}

// maxRemembered bounds a labelSet, for columns in which no label repeats.
const maxRemembered = 1 << 14

// text returns the label in a field: "" if it is missing, and "1" for "1.0". It is not ok if
// the field is garbled.
func (s labelSet) text(field []byte) (label string, ok bool) {
	if label, ok := s.known[string(field)]; ok {
		return label, true
	} else if s.isGarbled(field) {
		return "", false
	}
	label = cleanText(string(field))
	switch value, isNumber := parseNumber(field, s.point); {
	case s.missing.spells([]byte(label)) || strings.EqualFold(label, "NaN") || isNumber && math.IsNaN(s.missing.clear(value)):
		label = ""
	case isNumber && value == math.Trunc(value) && bytes.IndexByte(field, s.point) >= 0:
		label = string(AppendFloat(nil, value))
	}
	if len(s.known) < maxRemembered {
		s.known[string(field)] = label
	}
	return label, true
}

func (s labelSet) number(value float64) string {
	var room [32]byte
	label, _ := s.text(AppendFloat(room[:0], value))
	return label
}

func (s labelSet) field(f field) (label string, ok bool) {
	if f.quoted && bytes.IndexByte(f.text, '"') >= 0 {
		return s.text([]byte(f.String()))
	}
	return s.text(f.text)
}

// levelSets number the labels of each categorical column as they come in one block. Blocks can
// so be parsed at once; package dataset gives the levels their final numbers.
type levelSets []struct {
	codes map[string]float64
	names []string
}

func newLevelSets(plan *Plan) levelSets { return make(levelSets, len(plan.Categorical)) }

// code returns the number of a label in a column, or NaN if it is missing.
func (sets levelSets) code(j int, label string) float64 {
	s := &sets[j]
	code, known := s.codes[label]
	switch {
	case known:
	case label == "":
		return math.NaN()
	default:
		if s.codes == nil {
			s.codes = map[string]float64{}
		}
		code = float64(len(s.names))
		s.codes[label], s.names = code, append(s.names, label)
	}
	return code
}

// take returns the levels of the block, and begins the next.
func (sets levelSets) take() (levels [][]string) {
	for j := range sets {
		levels, sets[j].names = append(levels, sets[j].names), nil
		clear(sets[j].codes)
	}
	return levels
}
