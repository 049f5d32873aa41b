package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/method"
)

// writeSelection prints the winner, the criterion for every model, and all the scores of the
// leaders or of every model.
func writeSelection(w io.Writer, t *compare.Table, all bool) {
	better := "lower"
	if t.Criterion.HigherIsBetter() {
		better = "higher"
	}
	if t.Best != nil {
		fmt.Fprintf(w, "Best by %s: %s covariance, %s (%s)\n\n", t.Criterion.Label(), t.Best.Structure, english.Count(t.Best.Used(), "component"), t.Method)
	}
	fmt.Fprintf(w, "%s of each model; %s is better\n", t.Criterion.Label(), better)
	fmt.Fprint(w, criterionGrid(t))

	ranking := t.Ranking(t.Criterion)
	listed := ranking[:min(len(ranking), shownLeaders)]
	if all {
		listed = ranking
		for i := range t.Cells {
			if c := &t.Cells[i]; !slices.Contains(ranking, c) {
				listed = append(listed, c)
			}
		}
	}
	if len(listed) > 0 {
		fmt.Fprintf(w, "\n%s", scoreTable(t, listed, len(ranking)))
	}
	if len(listed) < len(t.Cells) {
		fmt.Fprintf(w, "These are the best %d of %d models; --all or --csv gives all their scores.\n", len(listed), len(t.Cells))
	}
	writeFailures(w, t)
}

// formatScore writes a score, or a dash for none.
func formatScore(criterion compare.Criterion, value float64) string {
	switch {
	case math.IsNaN(value):
		return "-"
	case math.Abs(value) >= 1e10:
		return fmt.Sprintf("%.4e", value)
	case criterion == compare.CrossValidation || criterion == compare.MeanSilhouette:
		return fmt.Sprintf("%.4f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

// criterionGrid sets the criterion out by structure and K, whichever way is narrower.
func criterionGrid(t *compare.Table) string {
	lines := [][]string{{""}}
	for _, k := range t.Components {
		lines[0] = append(lines[0], fmt.Sprintf("K=%d ", k))
	}
	var collapsed, overfitted string // their parts of the legend
	for cells := range slices.Chunk(t.Cells, len(t.Components)) {
		line := []string{cells[0].Structure.String()}
		for i := range cells {
			c := &cells[i]
			text, mark := formatScore(t.Criterion, c.Value(t.Criterion)), " "
			switch {
			case c.Err != nil:
				text = "failed"
			case c.Collapsed:
				mark, collapsed = "!", "   ! collapsed, and so never chosen"
			case c.Overfitted:
				mark, overfitted = "?", "   ? too many parameters for the rows, and so never chosen"
			case c == t.Best:
				mark = "*"
			}
			line = append(line, text+mark)
		}
		lines = append(lines, line)
	}
	if len(t.Components) > len(t.Structures) {
		lines = transpose(lines)
	}
	return formatTable(lines) + "* the best" + collapsed + overfitted + "\n"
}

// scoresOf returns the criteria for which some cell has a score.
func scoresOf(t *compare.Table) []compare.Criterion {
	all := []compare.Criterion{compare.AIC, compare.BIC, compare.ICL, compare.ELBO, compare.CrossValidation, compare.MeanSilhouette}
	return slices.DeleteFunc(all, func(criterion compare.Criterion) bool {
		return !slices.ContainsFunc(t.Cells, func(c compare.Cell) bool { return !math.IsNaN(c.Value(criterion)) })
	})
}

// scoreTable lists cells with all their scores. The first few have ranks.
func scoreTable(t *compare.Table, cells []*compare.Cell, ranked int) string {
	bayesian := t.Method == method.VB || t.Method == method.DPMM
	header, direction := []string{"rank", "covariance", "K", "parameters", "log-likelihood"}, []string{"better", "", "", "", ""}
	if bayesian {
		header, direction = slices.Insert(header, 3, "used"), append(direction, "")
	}
	scores := scoresOf(t)
	for _, criterion := range scores {
		name, way := criterion.Label(), "lower"
		if criterion == compare.CrossValidation {
			name = fmt.Sprintf("%d-fold CV", t.Folds)
		}
		if criterion.HigherIsBetter() {
			way = "higher"
		}
		header, direction = append(header, name), append(direction, way)
	}
	lines := [][]string{header}
	for i, c := range cells {
		rank := strconv.Itoa(i + 1)
		if i >= ranked {
			rank = statusOf(c)
		}
		line := []string{rank, c.Structure.String(), strconv.Itoa(c.Components), strconv.Itoa(c.Parameters), formatScore("", c.LogLikelihood)}
		if c.Err != nil {
			line[3] = "-"
		}
		if bayesian {
			line = slices.Insert(line, 3, strconv.Itoa(c.Used()))
		}
		for _, criterion := range scores {
			line = append(line, formatScore(criterion, c.Value(criterion)))
		}
		lines = append(lines, line)
	}
	return formatTable(append(lines, direction))
}

func statusOf(c *compare.Cell) string {
	switch {
	case c.Err != nil:
		return "failed"
	case c.Collapsed:
		return "collapsed"
	case c.Overfitted:
		return "overfitted"
	}
	return "sound"
}

// writeFailures prints each reason once, with the models that failed for it.
func writeFailures(w io.Writer, t *compare.Table) {
	type failure struct {
		components int
		reason     string
	}
	var failures []failure
	structures := map[failure][]string{}
	for _, c := range t.Cells {
		if c.Err == nil {
			continue
		}
		f := failure{c.Components, c.Err.Error()}
		if structures[f] = append(structures[f], c.Structure.String()); len(structures[f]) == 1 {
			failures = append(failures, f)
		}
	}
	if failures != nil {
		fmt.Fprint(w, "\nFailed:\n")
	}
	for _, f := range failures {
		which := strings.Join(structures[f], ", ")
		if len(structures[f]) == len(t.Structures) && len(t.Structures) > 1 {
			which = "every structure"
		}
		fmt.Fprintf(w, "  K = %d, %s: %s\n", f.components, which, printable(f.reason))
	}
}

// writeSelectionCSV writes a row for each model. A score that it does not have is left empty.
func writeSelectionCSV(w io.Writer, t *compare.Table) error {
	out, ranking := dataset.NewWriter(w), t.Ranking(t.Criterion)
	out.Header("method", "covariance", "k", "used", "rank", "status", "parameters", "log_likelihood",
		"aic", "bic", "icl", "elbo", "cv", "cv_std_err", "silhouette", "reason")
	count := func(n int) {
		if n > 0 {
			out.Int(n)
		} else {
			out.Text("")
		}
	}
	for i := range t.Cells {
		c, reason := &t.Cells[i], ""
		out.Text(t.Method)
		out.Text(c.Structure.String())
		count(c.Components)
		count(c.Used())
		count(slices.Index(ranking, c) + 1)
		out.Text(statusOf(c))
		count(c.Parameters)
		for _, value := range []float64{c.LogLikelihood, c.AIC, c.BIC, c.ICL, c.ELBO, c.CrossValidated, c.CrossValidatedStdErr, c.Silhouette} {
			if math.IsNaN(value) {
				out.Text("")
			} else {
				out.Float(value)
			}
		}
		if c.Err != nil {
			reason = c.Err.Error()
		}
		out.Text(reason)
		out.EndRow()
	}
	return out.Flush()
}

func drawCriteria(t *compare.Table, path string) error {
	var series []figure.Series
	for _, structure := range t.Structures {
		s := figure.Series{Name: structure.String(), Y: t.Curve(structure, t.Criterion)}
		for _, k := range t.Components {
			s.X = append(s.X, float64(k))
		}
		series = append(series, s)
	}
	curves, err := figure.Criteria(t.Criterion.Label(), figure.Direction(t.Criterion.HigherIsBetter()), series...)
	if err != nil {
		return err
	}
	return curves.Save(path)
}
