package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/mixture"
)

func (f *selectFlags) reportTest(ctx context.Context, c *console, w io.Writer, data *dataset.Table, best *compare.Cell) error {
	finish := f.follow(c, "testing")
	settings := f.settings
	settings.Structures = []mixture.Structure{best.Structure}
	test, err := compare.LikelihoodRatio(ctx, data.X, data.Weights, &settings)
	if finish(); err != nil {
		return err
	}
	writeRatioTest(w, test)
	c.warn(test.Warnings...)
	return nil
}

func (f *selectFlags) reportStability(ctx context.Context, c *console, w io.Writer, data *dataset.Table, _ *compare.Cell) error {
	finish := f.follow(c, "resampling")
	wins, err := compare.Stability(ctx, data.X, data.Weights, &f.settings)
	if finish(); err != nil {
		return err
	}
	writeWins(w, wins)
	return nil
}

func (f *selectFlags) reportIntervals(ctx context.Context, c *console, w io.Writer, data *dataset.Table, best *compare.Cell) error {
	finish := f.follow(c, "refitting")
	intervals, err := compare.Intervals(ctx, data.X, data.Weights, best.Fit.Common().Mixture, &f.settings)
	if finish(); err != nil {
		return err
	}
	writeIntervals(w, intervals, data.Columns)
	c.warn(intervals.Warnings...)
	return nil
}

func writeRatioTest(w io.Writer, test *compare.RatioTest) {
	fmt.Fprintf(w, "\nBootstrap likelihood-ratio test: %s covariance, %d replicates\n", test.Structure, len(test.Steps[0].Replicates))
	lines := [][]string{{"K", "statistic", "p"}}
	for _, step := range test.Steps {
		lines = append(lines, []string{fmt.Sprintf("%d against %d", step.Components, step.Components+1), formatScore("", step.Statistic), fmt.Sprintf("%.3g", step.P)})
	}
	fmt.Fprint(w, formatTable(lines))
	fmt.Fprintf(w, "Tests of size %.3g stop at %s.\n", 1-test.Level, english.Count(test.Components, "component"))
}

func writeWins(w io.Writer, wins *compare.Wins) {
	const shownStructures = 4
	fmt.Fprintf(w, "\nWinners in %d resamples\n", wins.Replicates)
	var counts []int
	structures := map[int][]string{}
	for _, m := range wins.Models {
		counts = append(counts, m.Components)
		structures[m.Components] = append(structures[m.Components], fmt.Sprintf("%s %d", m.Structure, m.Count))
	}
	slices.Sort(counts)
	lines := [][]string{{"K", "share", "wins by covariance"}}
	for _, k := range slices.Compact(counts) {
		names := structures[k]
		if len(names) > shownStructures {
			names = append(names[:shownStructures], "…")
		}
		lines = append(lines, []string{strconv.Itoa(k), fmt.Sprintf("%.1f%%", 100*wins.Share(k)), strings.Join(names, ", ")})
	}
	fmt.Fprint(w, formatTable(lines))
	if wins.Undecided > 0 {
		fmt.Fprintf(w, "In %d of them no model could be chosen.\n", wins.Undecided)
	}
}

func writeIntervals(w io.Writer, p *compare.ParameterIntervals, columns []string) {
	fmt.Fprintf(w, "\n%.4g%% bootstrap intervals from %d resamples\n", 100*p.Level, p.Replicates)
	lines := [][]string{{"parameter", "component", "estimate", "std. error", "low", "high"}}
	add := func(name, component string, v compare.Interval) {
		line := []string{name, component}
		for _, x := range []float64{v.Estimate, v.StdErr, v.Low, v.High} {
			digits := 3 // down to the third of the standard error
			if v.StdErr > 0 {
				digits += int(min(12, max(0, math.Floor(math.Log10(math.Abs(x)))-math.Floor(math.Log10(v.StdErr)))))
			}
			line = append(line, fmt.Sprintf("%.*g", digits, x))
		}
		lines = append(lines, line)
	}
	d := len(columns)
	for k, means := range p.Means {
		component := strconv.Itoa(k)
		add("weight", component, p.Weights[k])
		for j, v := range means {
			add("mean "+shorten(columns[j]), component, v)
		}
		for place, v := range p.Covariances[k] {
			switch i, j := place/d, place%d; {
			case i == j || len(p.Covariances[k]) == d:
				add("variance "+shorten(columns[j]), component, v)
			case i < j:
				add("covariance "+shorten(columns[i])+", "+shorten(columns[j]), component, v)
			}
		}
	}
	if len(p.Weights) > len(p.Means) {
		add("weight", "noise", p.Weights[len(p.Means)])
	}
	fmt.Fprint(w, formatTable(lines))
}
