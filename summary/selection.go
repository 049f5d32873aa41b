package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/method"
)

// Leaders is how many models have all their scores in the text of a Selection.
const Leaders = 10

// Selection gives the winner of a sweep, the criterion for every model, and all the scores of the
// leaders or of all. Its figures are always of all, with the p-values of the test unless that is nil.
func Selection(t *compare.Table, test *compare.RatioTest, all bool) (s Summary) {
	s.addModels(t, test)
	better := "lower"
	if t.Criterion.HigherIsBetter() {
		better = "higher"
	}
	if t.Best != nil {
		s.printf("Best by %s: %s covariance, %s (%s)\n\n", t.Criterion.Label(), t.Best.Structure, english.Count(t.Best.Used(), "component"), t.Method)
	}
	s.printf("%s of each model; %s is better\n", t.Criterion.Label(), better)
	s.Text += criterionGrid(t)

	ranking := t.Ranking(t.Criterion)
	listed := ranking[:min(len(ranking), Leaders)]
	if all {
		listed = ranking
		for i := range t.Cells {
			if c := &t.Cells[i]; !slices.Contains(ranking, c) {
				listed = append(listed, c)
			}
		}
	}
	if len(listed) > 0 {
		s.printf("\n%s", scoreTable(t, listed, len(ranking)))
	}
	if len(listed) < len(t.Cells) {
		s.printf("These are the best %d of %d models.\n", len(listed), len(t.Cells))
	}
	s.addFailures(t)
	return s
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
	marks := ""
	for cells := range slices.Chunk(t.Cells, len(t.Components)) {
		line := []string{cells[0].Structure.String()}
		for i := range cells {
			c := &cells[i]
			text := formatScore(t.Criterion, c.Value(t.Criterion))
			if c.Err != nil {
				text = "failed"
			}
			line, marks = append(line, text+markOf(t, c)), marks+markOf(t, c)
		}
		lines = append(lines, line)
	}
	if len(t.Components) > len(t.Structures) {
		lines = transpose(lines)
	}
	legend := "* the best"
	if strings.Contains(marks, "!") {
		legend += "   ! collapsed, and so never chosen"
	}
	if strings.Contains(marks, "?") {
		legend += "   ? too many parameters for the rows, and so never chosen"
	}
	return formatTable(lines) + legend + "\n"
}

func markOf(t *compare.Table, c *compare.Cell) string {
	if c == t.Best {
		return "*"
	}
	return cmp.Or(map[string]string{"collapsed": "!", "overfitted": "?"}[statusOf(c)], " ")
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

// addFailures gives each reason once, with the models that failed for it.
func (s *Summary) addFailures(t *compare.Table) {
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
		s.Text += "\nFailed:\n"
	}
	for _, f := range failures {
		which := strings.Join(structures[f], ", ")
		if len(structures[f]) == len(t.Structures) && len(t.Structures) > 1 {
			which = "every structure"
		}
		s.printf("  K = %d, %s: %s\n", f.components, which, english.Printable(f.reason))
	}
}

// addModels adds a row of figures for each model.
func (s *Summary) addModels(t *compare.Table, test *compare.RatioTest) {
	s.Header = []string{"method", "covariance", "k", "used", "rank", "status", "parameters", "log_likelihood",
		"aic", "bic", "icl", "elbo", "cv", "cv_std_err", "silhouette", "reason", "entropy", "smallest", "sabic"}
	if test != nil {
		s.Header = append(s.Header, "p_value")
	}
	ranking := t.Ranking(t.Criterion)
	count := func(n int) any {
		if n == 0 {
			return nil
		}
		return n
	}
	for i := range t.Cells {
		c := &t.Cells[i]
		var reason any
		if c.Err != nil {
			reason = c.Err.Error()
		}
		entropy, smallest := sharpness(c)
		s.add([]any{t.Method, c.Structure.String(), c.Components, count(c.Used()), count(slices.Index(ranking, c) + 1), statusOf(c), count(c.Parameters),
			c.LogLikelihood, c.AIC, c.BIC, c.ICL, c.ELBO, c.CrossValidated, c.CrossValidatedStdErr, c.Silhouette, reason,
			entropy, smallest, c.SABIC, pValue(c, test)}[:len(s.Header)]...)
	}
}
