package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/kmeans"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/vb"
)

// How much of a large model a summary shows.
const (
	shownLines     = 40
	shownNameRunes = 30
)

// writeSummary describes a model in a page or so, whatever its size.
func writeSummary(w io.Writer, model *modelfile.Model, weighted bool) {
	outcome := model.Common()
	m, title := outcome.Mixture, "Gaussian mixture"
	if record, err := method.Lookup(outcome.Method); err == nil {
		title = fmt.Sprintf("%s (%s)", record.Title, record.Name)
	}
	fmt.Fprintf(w, "%s: %s, %v covariance\n", title, english.Count(m.Len(), "component"), m.Structure())
	if outcome.Weight > 0 {
		size := english.Count(int(outcome.Weight), "row")
		if weighted || outcome.Weight != float64(int(outcome.Weight)) {
			size = "Rows of total weight " + amount(outcome.Weight)
		}
		run, ok := model.Result.(fit.Summarizer)
		if !ok {
			run = outcome
		}
		fmt.Fprintf(w, "%s, %s; %s\n\n", size, english.Count(m.Dim(), "column"), run.Course())
		for _, score := range run.Scores() {
			fmt.Fprintf(w, "%-16s%s\n", score.Name, score.Text)
		}
	}
	fmt.Fprintln(w)
	writeComponents(w, model)
}

// writeComponents gives each component a line if its columns fit across the page, and
// otherwise each column.
func writeComponents(w io.Writer, model *modelfile.Model) {
	m := model.Common().Mixture
	cells := componentCells(model)
	table, shown := formatTable(transpose(cells)), len(cells[0])-1
	if tableWidth(table) > pageWidth {
		table, shown = leadingComponents(cells)
	}
	if shown < len(cells[0])-1 {
		sizes := cells[:len(cells)-min(m.Dim(), shownLines)]
		table = formatTable(transpose(sizes)) + "\n" + table
	}
	fmt.Fprint(w, table)
	if _, centresOnly := model.Result.(*kmeans.Result); !centresOnly {
		fmt.Fprintln(w, "Columns are given as mean ± standard deviation.")
	}
	if noise, ok := m.Noise(); ok {
		fmt.Fprintf(w, "Uniform noise has the remaining weight, %s.\n", formatWeight(noise.Weight))
	}
	if shown < m.Len() || m.Dim() > shownLines {
		fmt.Fprintf(w, "Shown are %d of %s in %d of %s; the model file has them all.\n",
			shown, english.Count(m.Len(), "component"), min(m.Dim(), shownLines), english.Count(m.Dim(), "column"))
	}
}

// leadingComponents sets components side by side, in as many tables as fit on a page.
func leadingComponents(cells [][]string) (text string, shown int) {
	tableOf := func(n int) string {
		narrow := make([][]string, len(cells))
		for i, line := range cells {
			narrow[i] = slices.Concat(line[:1], line[1+shown:][:n])
		}
		return formatTable(narrow)
	}
	var tables []string
	for left := len(cells[0]) - 1; left > 0 && len(tables)*len(cells) < shownLines; {
		n := 1
		for n < left && tableWidth(tableOf(n+1)) <= pageWidth {
			n++
		}
		tables = append(tables, tableOf(n))
		shown, left = shown+n, left-n
	}
	return strings.Join(tables, "\n"), shown
}

// componentCells returns a line for each fact about the components: its name, and its value
// for each of those that are shown.
func componentCells(model *modelfile.Model) [][]string {
	outcome := model.Common()
	m := outcome.Mixture
	weights, means, covariances := m.Parameters()
	centres, centresOnly := model.Result.(*kmeans.Result)
	cells := [][]string{{"component"}, {"weight"}, {"rows"}}
	variances := make([][]float64, min(m.Len(), shownLines))
	for k := range variances {
		if centresOnly {
			weights[k] = centres.Sizes[k] / outcome.Weight
		}
		for i, cell := range []string{strconv.Itoa(k), formatWeight(weights[k]), fmt.Sprintf("%.1f", rowsOf(model.Result, k, weights[k]))} {
			cells[i] = append(cells[i], cell)
		}
		variances[k] = linalg.Diagonal(covariances[k], m.Dim())
	}
	if outcome.Weight == 0 {
		cells = cells[:2]
	}
	for j, name := range columnsOf(model)[:min(m.Dim(), shownLines)] {
		var mean, deviation []float64
		for k := range variances {
			mean, deviation = append(mean, means[k][j]), append(deviation, math.Sqrt(variances[k][j]))
		}
		cells = append(cells, append([]string{shorten(name)}, formatMeans(mean, deviation, !centresOnly)...))
	}
	return cells
}

// rowsOf returns how many rows a component holds. The expected weight of a Bayesian fit
// also has the prior in it.
func rowsOf(result fit.Result, k int, weight float64) float64 {
	if r, ok := result.(*vb.Result); ok && r.Posterior.Listing != nil {
		return r.Posterior.Counts[r.Posterior.Listing[k]]
	}
	return weight * result.Common().Weight
}
