package summary

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

// Profiles is the table of a latent profile analysis: the fit and the sharpness of each number of
// components under one structure. Entropy and the smallest class need [compare.Table.Classify].
// The test may be nil; its p-value on the line for K is that of K - 1 against K.
func Profiles(t *compare.Table, structure mixture.Structure, test *compare.RatioTest) Summary {
	s := Summary{Header: []string{"covariance", "k", "log_likelihood", "aic", "bic", "sabic", "entropy", "smallest", "p_value"}}
	lines := [][]string{{"K", "log-likelihood", "AIC", "BIC", "SABIC", "entropy", "smallest", "p"}}
	for _, k := range t.Components {
		c := t.Cell(structure, k)
		if c == nil || c.Err != nil {
			continue
		}
		entropy, smallest := sharpness(c)
		p := pValue(c, test)
		s.add(structure.String(), k, c.LogLikelihood, c.AIC, c.BIC, c.SABIC, entropy, smallest, p)
		lines = append(lines, []string{
			strconv.Itoa(k) + markOf(t, c), formatScore("", c.LogLikelihood), formatScore("", c.AIC), formatScore("", c.BIC), formatScore("", c.SABIC),
			formatOrDash("%.3f", entropy), formatOrDash("%.1f%%", 100*smallest), formatOrDash("%.3g", p),
		})
	}
	// A column without values is left out: the test's, or the criteria of a Bayesian method.
	columns := slices.DeleteFunc(transpose(lines), func(column []string) bool {
		return len(column) > 1 && !slices.ContainsFunc(column[1:], func(cell string) bool { return cell != "-" })
	})
	s.printf("Each K with %s covariance\n%s", structure, formatTable(transpose(columns)))
	return s
}

func formatOrDash(format string, x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return fmt.Sprintf(format, x)
}

func sharpness(c *compare.Cell) (entropy, smallest float64) {
	if c.Classification == nil {
		return math.NaN(), math.NaN()
	}
	return c.Classification.Entropy, c.Classification.Smallest
}

// pValue returns that of one component fewer against the cell's model, or NaN if it was not tested.
func pValue(c *compare.Cell, test *compare.RatioTest) float64 {
	if test != nil && test.Structure.Code() == c.Structure.Code() {
		for _, step := range test.Steps {
			if step.Components+1 == c.Components {
				return step.P
			}
		}
	}
	return math.NaN()
}

// Classification gives the average classification probabilities of a model.
func Classification(c *compare.Classification, model *modelfile.Model) Summary {
	s := Summary{Header: []string{"assigned", "rows", "cluster", "probability", "entropy"}}
	cluster := func(class int) int {
		if class == model.Density().Len() {
			return mixture.NoiseCluster
		}
		return class
	}
	square := len(c.Counts) <= shownSquare
	lines := [][]string{{"assigned to", "rows"}}
	if !square {
		lines[0] = append(lines[0], "its own")
	}
	for i, count := range c.Counts {
		name := shorten(model.ClusterName(cluster(i)))
		line := []string{name, fmt.Sprintf("%.6g", count)}
		for j := range c.Counts {
			s.add(cluster(i), count, cluster(j), c.Average(i, j), c.Entropy)
			if square || i == j {
				line = append(line, formatOrDash("%.3f", c.Average(i, j)))
			}
		}
		if lines = append(lines, line); square {
			lines[0] = append(lines[0], name)
		}
	}
	s.printf("Average probability of each cluster; entropy %.3f\n%s", c.Entropy, formatTable(lines))
	return s
}

// shownSquare is the most classes whose probabilities fit across a page.
const shownSquare = 10
