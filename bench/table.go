package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// absent stands for what was not measured.
const absent = "–"

// A table is Markdown, with its heading as the first row.
type table struct{ rows [][]string }

func newTable(heading ...string) *table {
	return &table{[][]string{heading, slices.Repeat([]string{"---"}, len(heading))}}
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (b *bench) print(t *table) {
	for _, row := range t.rows {
		fmt.Fprintf(b.out, "| %s |\n", strings.Join(row, " | "))
	}
	fmt.Fprintln(b.out)
}

// number formats v, unless it is NaN.
func number(format string, v float64) string {
	if math.IsNaN(v) {
		return absent
	}
	return fmt.Sprintf(format, v)
}

// figures gives v to three figures, or as a whole number if it has more, and then the unit.
func figures(v float64, unit string) string {
	if math.IsNaN(v) {
		return absent
	}
	decimals := 0
	for scaled := math.Abs(v); scaled < 100 && decimals < 3; scaled *= 10 {
		decimals++
	}
	return strconv.FormatFloat(v, 'f', decimals, 64) + unit
}

func duration(seconds float64) string {
	switch {
	case seconds >= 1:
		return figures(seconds, " s")
	case seconds >= 1e-3:
		return figures(seconds*1e3, " ms")
	case seconds >= 1e-6:
		return figures(seconds*1e6, " µs")
	}
	return figures(seconds*1e9, " ns")
}

func times(ratio float64) string { return figures(ratio, "×") }

func percent(share float64) string { return number("%.1f%%", 100*share) }

func mebibytes(bytes float64) string { return number("%.0f MiB", bytes/(1<<20)) }

func outOf(count, total int) string {
	if total == 0 {
		return absent
	}
	return fmt.Sprintf("%d of %d (%s)", count, total, percent(float64(count)/float64(total)))
}

// list joins items for a cell.
func list(items []string) string {
	if len(items) == 0 {
		return "none"
	}
	return strings.Join(items, "; ")
}
