package summary

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/modelfile"
)

// formatTable sets the first cell of each line to the left, and the others to the right.
func formatTable(cells [][]string) string {
	first := 0
	for _, line := range cells {
		first = max(first, utf8.RuneCountInString(line[0]))
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 0, ' ', tabwriter.AlignRight)
	for _, line := range cells {
		fmt.Fprintf(table, "%-*s\t   %s\t\n", first, line[0], strings.Join(line[1:], "\t   "))
	}
	_ = table.Flush() // a Builder does not fail
	return text.String()
}

func tableWidth(table string) int {
	line, _, _ := strings.Cut(table, "\n")
	return utf8.RuneCountInString(line)
}

func transpose(cells [][]string) [][]string {
	turned := make([][]string, len(cells[0]))
	for _, line := range cells {
		for i, cell := range line {
			turned[i] = append(turned[i], cell)
		}
	}
	return turned
}

func formatWeight(weight float64) string {
	if weight > 0 && weight < 0.0005 {
		return fmt.Sprintf("%.1e", weight)
	}
	return fmt.Sprintf("%.4f", weight)
}

// amount writes a number of rows, which need not be whole if they have weights.
func amount(x float64) string { return strconv.FormatFloat(x, 'g', 12, 64) }

// shorten makes a user's name fit in a table.
func shorten(name string) string {
	if name = english.Printable(name); utf8.RuneCountInString(name) > shownNameRunes {
		return fmt.Sprintf("%.*s…", shownNameRunes-1, name)
	}
	return name
}

func clusterNumber(k int) string { return modelfile.Model{}.ClusterName(k) }

// formatMeans writes means to the third digit of the smallest deviation. Each is followed by its
// spread, unless those are nil.
func formatMeans(means, deviations, spread []float64) []string {
	magnitude := func(x float64) int { return int(math.Floor(math.Log10(x))) }
	decimals := max(0, 2-magnitude(slices.Min(deviations)))
	fixed := decimals <= 6 && max(slices.Max(means), -slices.Min(means), slices.Max(deviations)) < 1e11
	cells, spreads, widest := make([]string, len(means)), make([]string, len(means)), 0
	for k, mean := range means {
		var shown float64
		if spread != nil {
			shown = spread[k]
		}
		cells[k], spreads[k] = fmt.Sprintf("%.*f", decimals, mean), fmt.Sprintf("%.*f", decimals, shown)
		if !fixed {
			digits := 3 + magnitude(max(math.Abs(mean), deviations[k])) - magnitude(deviations[k])
			cells[k], spreads[k] = fmt.Sprintf("%.*g", min(digits, 12), mean), fmt.Sprintf("%.3g", shown)
		}
		widest = max(widest, len(spreads[k]))
	}
	for k := range cells {
		if spread != nil {
			cells[k] += fmt.Sprintf(" ± %*s", widest, spreads[k])
		}
	}
	return cells
}
