// Package english words the counts in messages and reports.
package english

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Plural returns a regular noun in the form that goes with n.
func Plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Count returns n followed by the noun, as in "1 row" and "2 rows".
func Count(n int, noun string) string { return fmt.Sprint(n, " ", Plural(n, noun)) }

// Thousands returns a count with commas, as in "12,000".
func Thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}

// Printable replaces the control characters in a user's text, which a terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// List quotes the names, or the first few of many.
func List(names []string) string {
	return Few(len(names), func(i int) string { return strconv.Quote(names[i]) })
}

// Few lists n items, or the first few of many.
func Few(n int, item func(i int) string) string {
	const shown = 12
	var items []string
	for i := range min(n, shown) {
		items = append(items, item(i))
	}
	if n > shown {
		items = append(items, fmt.Sprintf("and %d more", n-shown))
	}
	return strings.Join(items, ", ")
}
