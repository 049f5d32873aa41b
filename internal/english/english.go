// Package english words the counts in messages and reports.
package english

import "fmt"

// Plural returns a regular noun in the form that goes with n.
func Plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Count returns n followed by the noun, as in "1 row" and "2 rows".
func Count(n int, noun string) string { return fmt.Sprint(n, " ", Plural(n, noun)) }
