package summary

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/kmeans"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/vb"
)

// How much of a large model a summary shows.
const (
	pageWidth      = 100
	shownLines     = 40
	shownNameRunes = 30
)

// Model describes a model in a page or so, whatever its size. Its figures are each cluster's
// weight, rows, mean and standard deviation, with a row for each column.
func Model(model *modelfile.Model) Summary { return describe(model, false) }

// WeightedModel is Model for a fit to rows with weights, whose total is no number of rows.
func WeightedModel(model *modelfile.Model) Summary { return describe(model, true) }

func describe(model *modelfile.Model, weighted bool) Summary {
	s := Summary{Header: []string{"cluster", "name", "weight", "rows", "column", "mean", "sd"}}
	outcome := model.Common()
	m, title := outcome.Mixture, "Gaussian mixture"
	if model.Composite() != nil {
		title = "Mixture"
	}
	if record, err := method.Lookup(outcome.Method); err == nil {
		title = fmt.Sprintf("%s (%s)", record.Title, record.Name)
	}
	s.printf("%s: %s\n", title, kindOf(model))
	if outcome.Weight > 0 {
		size := english.Count(int(outcome.Weight), "row")
		if weighted || outcome.Weight != float64(int(outcome.Weight)) {
			size = "Rows of total weight " + amount(outcome.Weight)
		}
		run, ok := model.Result.(fit.Summarizer)
		if !ok {
			run = outcome
		}
		s.printf("%s, %s; %s\n\n", size, english.Count(m.Dim(), "column"), run.Course())
		for _, score := range run.Scores() {
			s.printf("%-16s%s\n", score.Name, score.Text)
		}
	}
	s.Text += "\n"
	s.addComponents(model)
	return s
}

// addComponents gives each component a line if its columns fit across the page, and
// otherwise each column.
func (s *Summary) addComponents(model *modelfile.Model) {
	m := model.Common().Mixture
	spreads, rounded := spreadsOf(model)
	columns := shownColumns(m)
	cells := s.componentCells(model, spreads, columns)
	table, shown := formatTable(transpose(cells)), len(cells[0])-1
	if tableWidth(table) > pageWidth {
		table, shown = leadingComponents(cells)
	}
	if shown < len(cells[0])-1 {
		sizes := cells[:len(cells)-len(columns)]
		table = formatTable(transpose(sizes)) + "\n" + table
	}
	s.Text += table
	if _, centresOnly := model.Result.(*kmeans.Result); !centresOnly && len(categoriesOf(model)) < m.Dim() {
		s.Text += "Columns are given as mean ± standard deviation.\n"
	}
	s.addEncoding(model)
	if rounded != nil {
		s.printf("The model adds a variance for rounding, which is left out above, to\n  %s\n", shortList(rounded))
	}
	if noise, ok := m.Noise(); ok {
		s.printf("Uniform noise has the remaining weight, %s.\n", formatWeight(noise.Weight))
	}
	if shown < m.Len() || m.Dim() > shownLines {
		s.printf("Shown are %d of %s in %d of %s; the model file has them all.\n",
			shown, english.Count(m.Len(), cells[0][0]), len(columns), english.Count(m.Dim(), "column"))
	}
	if len(columns) < m.Dim() && m.Len() > 1 {
		s.Text += "Those columns tell the clusters apart most.\n"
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

// componentCells adds the figures of the components. It returns a line for each fact about those
// that are shown: its name, and its value for each.
func (s *Summary) componentCells(model *modelfile.Model, spreads [][]float64, listed []int) [][]string {
	outcome, columns := model.Common(), model.ColumnNames()
	weights, means, covariances := outcome.Mixture.Parameters()
	centres, centresOnly := model.Result.(*kmeans.Result)
	shown := min(len(weights), shownLines)
	cells := [][]string{{"component"}, {"name"}, {"weight"}, {"rows"}}
	if model.Composite() != nil {
		cells[0][0] = "cluster"
	}
	categories := categoriesOf(model)
	for k, weight := range weights {
		if centresOnly {
			weight = centres.Sizes[k] / outcome.Weight
		}
		count := rowsOf(model.Result, k, weight)
		add := func(column string, mean, spread float64) {
			s.add(k, model.ClusterName(k), weight, count, column, mean, spread)
		}
		for j, column := range columns {
			if c, ok := categories[j]; ok {
				c.eachLevel(column, k, add)
			} else {
				add(column, means[k][j], spreads[k][j])
			}
		}
		for i, cell := range []string{strconv.Itoa(k), shorten(model.ClusterName(k)), formatWeight(weight), fmt.Sprintf("%.1f", count)} {
			if k < shown {
				cells[i] = append(cells[i], cell)
			}
		}
	}
	if outcome.Weight == 0 {
		cells = cells[:3]
	}
	if model.Names == nil {
		cells = slices.Delete(cells, 1, 2)
	}
	for _, j := range listed {
		name := columns[j]
		if c, ok := categories[j]; ok {
			cells = append(cells, append([]string{shorten(name)}, c.cells(shown)...))
			continue
		}
		var mean, deviation, spread []float64
		for k := range shown {
			variance := covariances[k][j*linalg.DiagonalStride(covariances[k], len(columns))]
			if mean, deviation = append(mean, means[k][j]), append(deviation, math.Sqrt(variance)); !centresOnly {
				spread = append(spread, spreads[k][j])
			}
		}
		cells = append(cells, append([]string{shorten(name)}, formatMeans(mean, deviation, spread)...))
	}
	return cells
}

// visibleRounding is the share of a variance at which rounding moves a deviation by 1%.
const visibleRounding = 0.02

// spreadsOf returns each cluster's standard deviations. In the columns where the model's rounding
// term would show in them, which it also returns, they are without it.
func spreadsOf(model *modelfile.Model) (spreads [][]float64, rounded []string) {
	m := model.Common().Mixture
	_, _, covariances := m.Parameters()
	for _, covariance := range covariances {
		spreads = append(spreads, slices.Clone(linalg.Diagonal(covariance, m.Dim())))
	}
	var rounding []float64
	unrounded, result := func(k, j int) float64 { return spreads[k][j] - rounding[j] }, model.Result
	if r, ok := result.(*auto.Result); ok && r.IsPlain() { // any other has the moments of its rows
		result = r.Components
	}
	switch r := result.(type) {
	case *vb.Result:
		if r.LowRank != nil {
			rounding = r.LowRank.Least
		} else if len(r.Rounding) == m.Dim() {
			rounding = r.Rounding
		}
		if r.LowRank == nil && r.Composite == nil {
			own := sync.OnceValue(r.RowVariances)
			unrounded = func(k, j int) float64 { return own()[k][j] }
		}
	case *gibbs.Result:
		rounding = r.Rounding
	case *kmeans.Result:
		return slices.Repeat([][]float64{slices.Repeat([]float64{math.NaN()}, m.Dim())}, m.Len()), nil
	}
	if rounding != nil && m.Structure().Code() == mixture.Spherical.Code() {
		rounding = slices.Repeat([]float64{stat.Mean(rounding, nil)}, m.Dim())
	}
	for j, variance := range rounding {
		if slices.ContainsFunc(spreads, func(variances []float64) bool { return variance > visibleRounding*variances[j] }) {
			rounded = append(rounded, fmt.Sprintf("%s (%.3g)", shorten(model.ColumnNames()[j]), variance))
			for k := range spreads {
				spreads[k][j] = max(unrounded(k, j), 0)
			}
		}
	}
	for _, variances := range spreads {
		for j, variance := range variances {
			variances[j] = math.Sqrt(variance)
		}
	}
	return spreads, rounded
}

// shortList joins as many of the items as fit on a line.
func shortList(items []string) string {
	const room = pageWidth - len("   and 10000 more")
	text := items[0]
	for i, item := range items[1:] {
		if len(text)+len(item)+len(", ") > room {
			return fmt.Sprintf("%s and %d more", text, len(items)-1-i)
		}
		text += ", " + item
	}
	return text
}

// Elbow gives the inertia of k-means for 1, 2 and more centres.
func Elbow(inertias []float64) Summary {
	s := Summary{Header: []string{"centres", "inertia", "explained"}}
	cells := [][]string{s.Header}
	for i, inertia := range inertias {
		explained := 1 - inertia/max(inertias[0], math.SmallestNonzeroFloat64)
		s.add(i+1, inertia, explained)
		cells = append(cells, []string{strconv.Itoa(i + 1), fmt.Sprintf("%.8g", inertia), fmt.Sprintf("%.1f%%", 100*explained)})
	}
	s.Text = formatTable(cells)
	return s
}

// Proportions gives the weights of known components. Its text is only how the fit ended.
func Proportions(r *mle.ProportionsResult, components []string) Summary {
	s := Summary{Header: []string{"component", "weight"}}
	s.printf("log-likelihood %.10g after %s", r.LogLikelihood, english.Count(len(r.Trace), "iteration"))
	for k, weight := range r.Weights {
		s.add(components[k], weight)
	}
	return s
}

// rowsOf returns how many rows a component holds. The expected weight of a Bayesian fit
// also has the prior in it.
func rowsOf(result fit.Result, k int, weight float64) float64 {
	if r, ok := result.(*vb.Result); ok && r.Posterior != nil && r.Posterior.Listing != nil {
		return r.Posterior.Counts[r.Posterior.Listing[k]]
	}
	if l := result.Common().LowRank; l != nil && len(l.Counts) == result.Common().Mixture.Len() {
		return l.Counts[k]
	}
	return weight * result.Common().Weight
}
