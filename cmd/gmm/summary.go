package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/kmeans"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

// How much of a large model a summary shows.
const (
	shownLines     = 40
	shownNameRunes = 30
)

var methodTitles = map[string]string{
	method.VB:     "Variational Bayes",
	method.DPMM:   "Variational Dirichlet process",
	method.MLE:    "Maximum likelihood by EM",
	method.MAP:    "Posterior mode by EM",
	method.CEM:    "Hard EM",
	method.KMeans: "k-means",
	method.Gibbs:  "Dirichlet process by Gibbs sampling",
}

// writeSummary describes a model in a page or so, whatever its size.
func writeSummary(w io.Writer, model *modelfile.Model, weighted bool) {
	outcome := model.Common()
	m, title := outcome.Mixture, "Gaussian mixture"
	if known, ok := methodTitles[outcome.Method]; ok {
		title = fmt.Sprintf("%s (%s)", known, outcome.Method)
	}
	fmt.Fprintf(w, "%s: %s, %v covariance\n", title, english.Count(m.Len(), "component"), m.Structure())
	if outcome.Weight > 0 {
		size := english.Count(int(outcome.Weight), "row")
		if weighted || outcome.Weight != float64(int(outcome.Weight)) {
			size = "Rows of total weight " + amount(outcome.Weight)
		}
		fmt.Fprintf(w, "%s, %s; %s\n\n", size, english.Count(m.Dim(), "column"), describeRun(model.Result))
		for _, line := range scoreLines(model.Result) {
			fmt.Fprintf(w, "%-16s%s\n", line[0], line[1])
		}
	}
	fmt.Fprintln(w)
	writeComponents(w, model)
}

func describeRun(result fit.Result) string {
	outcome := result.Common()
	if chain, ok := result.(*gibbs.Result); ok {
		return fmt.Sprintf("%s after a burn-in of %d", english.Count(len(chain.Trace)-chain.BurnIn, "sweep"), chain.BurnIn)
	}
	if outcome.Online != nil {
		return "after " + english.Count(outcome.Online.Batches, "online update") + ", so the scores are running estimates"
	}
	text := fmt.Sprintf("%v after %s", outcome.Status, english.Count(len(outcome.Trace), "iteration"))
	if len(outcome.Moves) > 0 {
		text += " and " + english.Count(len(outcome.Moves), "move")
	}
	return text
}

// scoreLines returns the names and values of the figures by which a fit is judged.
func scoreLines(result fit.Result) [][2]string {
	nats := func(x float64) string { return fmt.Sprintf("%.3f", x) }
	lines := [][2]string{{"log-likelihood", nats(result.Common().LogLikelihood)}}
	switch r := result.(type) {
	case *vb.Result:
		lines = append(lines, [2]string{"ELBO", nats(r.ELBO.Total)})
		if sticks, ok := r.Weights.(priors.StickBreaking); ok && sticks.ConcentrationPrior != nil {
			lines = append(lines, [2]string{"concentration", fmt.Sprintf("%.4g (posterior mean)", r.Prior.Concentration)})
		}
	case *mle.Result:
		lines = append(lines, [][2]string{
			{"parameters", strconv.Itoa(r.Parameters)},
			{"BIC", nats(r.BIC) + " (lower is better)"}, {"AIC", nats(r.AIC)}, {"ICL", nats(r.ICL)},
		}...)
	case *kmeans.Result:
		lines = [][2]string{{"inertia", fmt.Sprintf("%.8g", r.Inertia)}}
	case *gibbs.Result:
		lines = append(lines, [2]string{"posterior of K", likeliestCounts(r.ClusterCounts)})
		if r.ConcentrationPrior != nil {
			lines = append(lines, [2]string{"concentration", fmt.Sprintf("%.4g (posterior mean)", r.Prior.Concentration)})
		}
	}
	return lines
}

// likeliestCounts lists the most probable numbers of clusters, in ascending order.
func likeliestCounts(probabilities []float64) string {
	const shown = 7
	sorted := slices.Sorted(slices.Values(probabilities))
	least := max(sorted[max(len(sorted)-shown, 0)], 0.0005)
	var items []string
	for k, p := range probabilities {
		if p >= least {
			items = append(items, fmt.Sprintf("%d: %.1f%%", k, 100*p))
		}
	}
	return strings.Join(items, ", ")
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
