package summary

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/mixture"
)

// RatioTest gives each step of a bootstrap likelihood-ratio test.
func RatioTest(test *compare.RatioTest) Summary {
	s := Summary{Header: []string{"covariance", "k", "against", "statistic", "replicates", "p_value"}}
	s.printf("Bootstrap likelihood-ratio test: %s covariance, %d replicates\n", test.Structure, len(test.Steps[0].Replicates))
	lines := [][]string{{"K", "statistic", "p"}}
	for _, step := range test.Steps {
		k := step.Components
		s.add(test.Structure.String(), k, k+1, step.Statistic, len(step.Replicates), step.P)
		lines = append(lines, []string{fmt.Sprintf("%d against %d", k, k+1), formatScore("", step.Statistic), fmt.Sprintf("%.3g", step.P)})
	}
	s.printf("%sTests of size %.3g stop at %s.\n", formatTable(lines), 1-test.Level, english.Count(test.Components, "component"))
	return s
}

// Stability says how often each model won on resampled rows.
func Stability(wins *compare.Wins) Summary {
	const shownStructures = 4
	s := Summary{Header: []string{"covariance", "k", "wins", "replicates"}}
	structures := map[int][]string{}
	for _, m := range wins.Models {
		s.add(m.Structure.String(), m.Components, m.Count, wins.Replicates)
		structures[m.Components] = append(structures[m.Components], fmt.Sprintf("%s %d", m.Structure, m.Count))
	}
	lines := [][]string{{"K", "share", "wins by covariance"}}
	for _, k := range slices.Sorted(maps.Keys(structures)) {
		names := structures[k]
		if len(names) > shownStructures {
			names = append(names[:shownStructures], "…")
		}
		lines = append(lines, []string{strconv.Itoa(k), fmt.Sprintf("%.1f%%", 100*wins.Share(k)), strings.Join(names, ", ")})
	}
	s.printf("Winners in %d resamples\n%s", wins.Replicates, formatTable(lines))
	if wins.Undecided > 0 {
		s.printf("In %d of them no model could be chosen.\n", wins.Undecided)
	}
	return s
}

// Intervals gives every parameter with its standard error and interval. The noise is component -1.
func Intervals(p *compare.ParameterIntervals, columns []string) Summary {
	s := Summary{Header: []string{"parameter", "component", "column", "estimate", "std_err", "lower", "upper"}}
	lines := [][]string{{"parameter", "component", "estimate", "std. error", "low", "high"}}
	add := func(parameter string, k int, v compare.Interval, of ...string) {
		s.add(parameter, k, strings.Join(of, ":"), v.Estimate, v.StdErr, v.Low, v.High)
		for j, name := range of {
			parameter += []string{" ", ", "}[j] + shorten(name)
		}
		lines = append(lines, append([]string{parameter, clusterNumber(k)}, formatInterval(v)...))
	}
	d := len(columns)
	for k, means := range p.Means {
		add("weight", k, p.Weights[k])
		for j, v := range means {
			add("mean", k, v, columns[j])
		}
		for place, v := range p.Covariances[k] {
			switch i, j := place/d, place%d; {
			case i == j || len(p.Covariances[k]) == d:
				add("variance", k, v, columns[j])
			case i < j:
				add("covariance", k, v, columns[i], columns[j])
			}
		}
	}
	if len(p.Weights) > len(p.Means) {
		add("weight", mixture.NoiseCluster, p.Weights[len(p.Means)])
	}
	title := "%.4g%% bootstrap intervals from %d resamples\n%s"
	if p.Posterior {
		title = "%.4g%% posterior intervals from %d draws\n%s"
	}
	s.printf(title, 100*p.Level, p.Replicates, formatTable(lines))
	return s
}

// formatInterval writes the four numbers down to the third digit of the standard error.
func formatInterval(v compare.Interval) (cells []string) {
	if math.IsInf(v.StdErr, 0) {
		return []string{fmt.Sprintf("%.4g", v.Estimate), "unknown", "-", "-"}
	}
	for _, x := range []float64{v.Estimate, v.StdErr, v.Low, v.High} {
		digits := 3
		if v.StdErr > 0 {
			digits += int(min(12, max(0, math.Floor(math.Log10(math.Abs(x)))-math.Floor(math.Log10(v.StdErr)))))
		}
		cells = append(cells, fmt.Sprintf("%.*g", digits, x))
	}
	return cells
}
