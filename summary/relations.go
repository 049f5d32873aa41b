package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/modelfile"
)

// Relations gives each cluster's corrected mean of other variables, or its shares of their levels.
func Relations(relations []compare.Relation, model *modelfile.Model) Summary {
	s := Summary{Header: []string{"variable", "level", "cluster", "name", "estimate", "std_err", "lower", "upper", "uncorrected", "rows", "chi_square", "df", "p_value"}}
	for n, r := range relations {
		lines := [][]string{{"cluster", "level", "share", "std. error", "low", "high", "uncorrected"}}
		for k, means := range r.Means {
			for i, v := range means {
				level := ""
				if r.Levels != nil {
					level = r.Levels[i]
				}
				s.add(r.Variable, level, k, model.ClusterName(k), v.Estimate, v.StdErr, v.Low, v.High, r.Uncorrected[k][i], r.Rows, r.Statistic, r.Dof, r.P)
				line := []string{shorten(model.ClusterName(k)), shorten(level)}
				numbers := []float64{v.Estimate, v.StdErr, v.Low, v.High, r.Uncorrected[k][i]}
				if r.Levels != nil && math.Abs(v.Estimate) < 1e-3*v.StdErr {
					numbers[0] = 0 // and not -0.0000
				}
				lines = append(lines, append(line, formatMeans(numbers, slices.Repeat([]float64{cmp.Or(v.StdErr, 1)}, len(numbers)), nil)...))
			}
		}
		if r.Levels == nil {
			lines[0][2] = "mean"
			lines = transpose(slices.Delete(transpose(lines), 1, 2))
		}
		if n > 0 {
			s.Text += "\n"
		}
		s.printf("%s in each cluster, corrected for classification error; %d rows\n%s", shorten(r.Variable), r.Rows, formatTable(lines))
		if r.Dof > 0 {
			s.printf("Test of no difference: χ² = %.4g on %s, p = %.3g\n", r.Statistic, english.Count(r.Dof, "degree")+" of freedom", r.P)
		}
	}
	return s
}

// Changes gives the paired clusters of two models, and the columns in which they moved most. The
// changes have the columns in the order of the first model.
func Changes(changes []compare.Change, before, after *modelfile.Model) Summary {
	const shownMoves = 2
	s := Summary{Header: []string{"before", "after", "weight_before", "weight_after", "distance",
		"column", "mean_before", "mean_after", "sd_before", "sd_after", "shift"}}
	columns := before.ColumnNames()
	side := func(model *modelfile.Model, k int) (number any, name string) {
		if k < 0 {
			return nil, "none"
		}
		return k, shorten(model.ClusterName(k))
	}
	pairs := [][]string{{"before", "after", "weight before", "weight after", "distance"}}
	moves := [][]string{{"before", "column", "mean before", "mean after", "shift", "sd ratio"}}
	for _, c := range changes {
		from, fromName := side(before, c.Before)
		to, toName := side(after, c.After)
		pairs = append(pairs, []string{fromName, toName, formatOrDash("%.4f", c.Weights[0]), formatOrDash("%.4f", c.Weights[1]), formatOrDash("%.3f", c.Distance)})
		sizes := make([]float64, len(columns))
		for j, m := range c.Columns {
			s.add(from, to, c.Weights[0], c.Weights[1], c.Distance, columns[j], m.Means[0], m.Means[1], m.Deviations[0], m.Deviations[1], m.Shift)
			sizes[j] = math.Abs(m.Shift)
		}
		for _, j := range lists.Descending(sizes)[:min(len(sizes), shownMoves)] {
			if m := c.Columns[j]; from != nil && to != nil {
				moves = append(moves, slices.Concat([]string{fromName, shorten(columns[j])}, formatMeans(m.Means[:], m.Deviations[:], nil),
					[]string{fmt.Sprintf("%+.2f", m.Shift), fmt.Sprintf("%.2f", m.Deviations[1]/m.Deviations[0])}))
			}
		}
	}
	s.printf("Clusters, paired by Bhattacharyya distance; above 1 a pair has little in common\n%s", formatTable(pairs))
	s.printf("\nThe columns that moved most in each; a shift is in standard deviations\n%s", formatTable(moves))
	return s
}
