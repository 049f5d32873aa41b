package format

import (
	"bytes"
	"math"
	"slices"
	"strings"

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
		slices.ContainsFunc(parts, func(part string) bool { return classify([]byte(part)) != word })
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

// A labelSet turns fields into labels, so that equal ones share a string.
type labelSet map[string]string

// maxRemembered bounds a labelSet, for columns in which no label repeats.
const maxRemembered = 1 << 14

// text returns the label in a field: "" if it is missing, and "1" for "1.0".
func (s labelSet) text(field []byte, point byte) string {
	if label, ok := s[string(field)]; ok {
		return label
	}
	label := cleanText(string(field))
	if label == "NA" || strings.EqualFold(label, "NaN") {
		label = ""
	} else if value, ok := parseNumber(field, point); ok && value == math.Trunc(value) && bytes.IndexByte(field, point) >= 0 {
		label = string(AppendFloat(nil, value))
	}
	if len(s) < maxRemembered {
		s[string(field)] = label
	}
	return label
}

func (s labelSet) number(value float64) string {
	var room [32]byte
	return s.text(AppendFloat(room[:0], value), '.')
}

func (s labelSet) field(f field, point byte) string {
	if f.quoted && bytes.IndexByte(f.text, '"') >= 0 {
		return s.text([]byte(f.String()), point)
	}
	return s.text(f.text, point)
}
