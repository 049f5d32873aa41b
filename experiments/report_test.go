package experiments_test

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/fit"
)

func TestUsersTextStaysText(t *testing.T) {
	const markup, formula = `<b>&_%$`, `=1+1`
	source, dir := t.TempDir(), t.TempDir()
	rows := markup + "," + formula + "\n"
	for i := range 20 {
		rows += fmt.Sprintf("%g,%g\n", math.Sin(float64(i)), math.Cos(float64(3*i)))
	}
	write(t, source, "rows.csv", rows)
	study, err := experiments.Load(write(t, source, "spec.toml", strings.NewReplacer("M", markup, "F", formula).Replace(`
title = 'M'
[[experiment]]
about = 'M'
seeds = 2
metrics = ["log_likelihood"]
data = [{ name = 'F', file = "rows.csv" }, { name = 'M', file = "rows.csv", grid.columns = [['M'], ['F']] }]
methods = [{ name = 'M', method = "mle", k = 1 }, { name = 'F', method = "mle", k = 1 }]
views = [{ caption = 'M' }, { kind = "clusters", data = ['F'] }]`)))
	require.NoError(t, err)
	run(t, dir, nil, study)

	for _, name := range []string{"report.html", "report.md"} {
		assert.NotContains(t, read(t, dir, name), "<b>")
		assert.Contains(t, read(t, dir, name), "&lt;b&gt;&amp;")
	}
	for _, name := range []string{"figures/study.1.1.svg", "figures/study.1.2.svg"} {
		texts := svgTexts(t, read(t, dir, name))
		assert.Contains(t, texts, markup)
		assert.Contains(t, texts, formula)
	}
	table := read(t, dir, "tables/study.1.1.log_likelihood.tex")
	assert.Contains(t, table, `\textless{}b\textgreater{}\&\_\%\$`)
	assert.NotContains(t, table, markup)
	for _, name := range []string{"results.csv", "summary.csv", "timings.csv"} {
		var cells []string
		for _, row := range readCSV(t, dir, name) {
			cells = append(cells, row...)
		}
		assert.Contains(t, cells, markup)
		assert.Contains(t, cells, "'"+formula)
		assert.NotContains(t, cells, formula)
	}
}

// svgTexts parses a picture, and returns its pieces of text.
func svgTexts(t *testing.T, svg string) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		require.NoError(t, err)
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func TestFindingsFollowTheResults(t *testing.T) {
	report := func(seeds int, ours, theirs func(context.Context, *experiments.Task) (fit.Result, error)) string {
		dir := t.TempDir()
		run(t, dir, nil, studyOf(small(seeds, experiments.Method{Name: "ours", Fit: ours, Focus: true}, experiments.Method{Name: "theirs", Fit: theirs})))
		return read(t, dir, "report.md")
	}
	won := report(8, oracle, lump)
	assert.Contains(t, won, "Best first: 1 for ours; 0 for theirs. Beyond chance, ours beats theirs by 1.")
	assert.Contains(t, won, "wins 1 and loses 0")

	lost := report(8, lump, oracle)
	assert.Contains(t, lost, "Best first: 1 for theirs; 0 for ours. Beyond chance, theirs beats ours by 1.")
	assert.Contains(t, lost, "wins 0 and loses 1")

	calls := make(chan bool, 1)
	once := func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
		select {
		case calls <- true:
			return lump(ctx, task)
		default:
			return oracle(ctx, task)
		}
	}
	assert.Contains(t, report(8, once, oracle), "0.875 for ours. No difference is beyond chance.")
	assert.Contains(t, report(8, oracle, oracle), "It is 1 for ours and theirs.")

	broken := func(context.Context, *experiments.Task) (fit.Result, error) { return nil, errors.New("no") }
	assert.Contains(t, report(8, broken, lump), "theirs beats ours by failed fits")
	assert.Contains(t, report(8, lump, broken), "Best first: 0 for ours; no value for theirs.")
	assert.True(t, strings.HasPrefix(won, "# Experiments with Gaussian mixtures\n"))
}

func TestCurvesAreDescribedFromTheirValues(t *testing.T) {
	dir := t.TempDir()
	run(t, dir, nil, parse(t, `
[[experiment]]
seeds = 1
metrics = ["bic", "clusters"]
data = [{ generator = "faithful" }]
methods = [{ name = "EM", method = "mle", textbook = true, grid.k = [3, 1, 2] }]
views = [{ kind = "optimum", metrics = ["bic"] }, { metrics = ["clusters"] }]`))
	report := read(t, dir, "report.md")
	assert.Contains(t, report, "It is best at k = 2 for EM, with 2322.2.")
	assert.Contains(t, report, "From k = 1 to 3 it rises from 1 to 3 for EM.")
}

func TestTheFilesAgreeWithEachOther(t *testing.T) {
	dir := t.TempDir()
	e := small(5, experiments.Method{Params: experiments.Params{"method": "kmeans"}, Grid: experiments.Grid{"k": {2}}})
	cells := run(t, dir, nil, studyOf(e)).Cells

	results := readCSV(t, dir, "results.csv")
	assert.Equal(t, []string{"study", "experiment", "data", "method", "method_k", "replicate", "seed", "metric", "value", "error"}, results[0])
	var manifest struct {
		Kernel string
		Data   []struct {
			Seeds  []uint64
			SHA256 []string
		}
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, dir, "manifest.json")), &manifest))
	assert.NotEmpty(t, manifest.Kernel)
	var mean float64
	for i, cell := range cells {
		assert.Equal(t, []string{"study", "1", "gaussians", "kmeans", "2", fmt.Sprint(i), fmt.Sprint(cell.Seed), "ari", fmt.Sprint(cell.Values["ari"]), ""}, results[i+1])
		assert.Equal(t, cell.Seed, manifest.Data[0].Seeds[i])
		assert.Len(t, manifest.Data[0].SHA256[i], 64)
		mean += cell.Values["ari"] / 5
	}
	var estimate float64
	_, err := fmt.Sscan(readCSV(t, dir, "summary.csv")[1][8], &estimate)
	require.NoError(t, err)
	assert.InDelta(t, mean, estimate, 1e-12)
	for _, name := range []string{"report.md", "report.html", "tables/study.1.1.tex"} {
		assert.Contains(t, read(t, dir, name), fmt.Sprintf("%.3g", mean))
	}
	assert.NotRegexp(t, `(src|href)="[^d#]|<script|<link`, read(t, dir, "report.html"), "the page needs no other file")
}

func TestAMethodLooksTheSameThroughoutAStudy(t *testing.T) {
	const blue, orange = "#0072B2", "#D55E00"
	dir, first, second := t.TempDir(), experiments.Method{Name: "first", Fit: lump}, experiments.Method{Name: "second", Fit: oracle}
	run(t, dir, nil, experiments.Study{Experiments: []experiments.Experiment{small(2, first, second), small(2, second)}})
	alone := read(t, dir, "figures/study.2.1.svg")
	assert.Contains(t, alone, orange)
	assert.NotContains(t, alone, blue)
	assert.NotContains(t, svgTexts(t, alone), "gaussians", "with one setting, the methods take the axis")
}

func TestAnOptimumNamesItsTies(t *testing.T) {
	e := small(2, experiments.Method{Name: "A", Grid: experiments.Grid{"x": {1, 2, 3, 4}}, Fit: func(_ context.Context, task *experiments.Task) (fit.Result, error) {
		return experiments.Partition(slices.Repeat([]int{task.Params["x"].(int)}, len(task.Labels))), nil
	}})
	e.Metrics = []experiments.Metric{{Name: "odd", Better: experiments.Higher, Measure: func(_ context.Context, t *experiments.Trial) (float64, error) {
		return float64(t.Clusters[0] % 2), nil
	}}}
	e.Views = []experiments.View{{Kind: experiments.Optimum}}
	dir := t.TempDir()
	run(t, dir, nil, studyOf(e))
	assert.Contains(t, read(t, dir, "report.md"), "It is best at x = 1 and 3 for A, with 1.")
}

// reportOnALapse returns the report of a method that is right on four seeds, and lapses on one.
func reportOnALapse(t *testing.T, lapse func(context.Context, *experiments.Task) (fit.Result, error)) string {
	var calls atomic.Int32
	dir := t.TempDir()
	run(t, dir, nil, studyOf(small(5, experiments.Method{Name: "A", Fit: func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
		if calls.Add(1) == 1 {
			return lapse(ctx, task)
		}
		return oracle(ctx, task)
	}})))
	return read(t, dir, "report.md")
}

func TestATableSaysHowManySeedsRemain(t *testing.T) {
	report := reportOnALapse(t, func(context.Context, *experiments.Task) (fit.Result, error) { return nil, errors.New("no") })
	assert.Contains(t, report, "| A | 1 (4 seeds) |")
}

func TestAnIntervalStaysWithinTheMetricsRange(t *testing.T) {
	assert.Contains(t, reportOnALapse(t, lump), `0.800 \[0.245, 1\]`) // 0.8 ± 2.776 × 0.2
}

func TestALargeLogDensityKeepsItsDecimals(t *testing.T) {
	dir := t.TempDir()
	cells := run(t, dir, nil, parse(t, `
[[experiment]]
seeds = 1
metrics = ["held_out"]
data = [{ generator = "wine", holdout = 0.3 }]
methods = [{ method = "mle", k = 1 }]`)).Cells
	assert.Contains(t, read(t, dir, "report.md"), fmt.Sprintf("−%.3f", -cells[0].Values["held_out"]))
}

func TestTheReportOpensWithItsFindingsAndThenItsLosses(t *testing.T) {
	e := small(8, experiments.Method{Name: "ours", Fit: lump, Focus: true}, experiments.Method{Name: "theirs", Fit: oracle})
	e.Title, e.Metrics = "Who wins?", experiments.Metrics("elbo", "ari", "clusters")
	opening := func() string {
		dir := t.TempDir()
		run(t, dir, nil, studyOf(e))
		chapters := strings.Split(read(t, dir, "report.md"), "\n## ")
		assert.Contains(t, chapters[2], "Where the methods in focus lose")
		return chapters[1]
	}
	assert.Equal(t, "Who wins?\n\nAdjusted Rand index. Best first: 1 for theirs; 0 for ours. Beyond chance, theirs beats ours by 1.\n\n![](figures/study.svg)\n", opening())

	e.Views = []experiments.View{{}, {Headline: "clusters"}}
	assert.Equal(t, "Who wins?\n\nClusters found. It is 1 for ours; 3 for theirs.\n\n![](figures/study.svg)\n", opening())

	e.Views[1].Headline = "nmi"
	_, err := experiments.Run(t.Context(), t.TempDir(), nil, studyOf(e))
	assert.ErrorContains(t, err, `unknown headline "nmi"`)
}

func TestFindingsAboutManyMethodsStayShort(t *testing.T) {
	e := small(2, experiments.Method{Name: "A", Fit: oracle})
	for _, name := range strings.Fields("B C D E F G H") {
		e.Methods = append(e.Methods, experiments.Method{Name: name, Fit: lump})
	}
	e.Baseline, e.Metrics = "H", experiments.Metrics("baseline_pair_error", "ari", "clusters")
	e.Data[0].Grid = experiments.Grid{"separation": {5, 6}}
	dir := t.TempDir()
	run(t, dir, nil, studyOf(e))
	for _, want := range []string{"1 for A; 0 for the other 7.", "The baseline is H.", "It runs from 1 (B at separation = 5, among others)"} {
		assert.Contains(t, read(t, dir, "report.md"), want)
	}
}

func TestTheTraceOfAFailedFitIsMarked(t *testing.T) {
	dir := t.TempDir()
	cells := run(t, dir, nil, parse(t, `
[[experiment]]
seeds = 1
metrics = ["log_likelihood"]
data = [{ generator = "gaussians", rows = 90, columns = 2, components = 3 }]
methods = [{ method = "mle", textbook = true, k = 4, start = "point" }]
views = [{ kind = "trace" }]`)).Cells
	require.Contains(t, cells[0].Error, "collapsed")
	assert.Contains(t, read(t, dir, "report.md"), "The line of a fit that failed ends in a marker.")
}

func TestNearTheBestSuitsTheMetric(t *testing.T) {
	e := small(2, experiments.Method{Params: experiments.Params{"method": "mle", "k": 3}})
	e.Metrics, e.Views = experiments.Metrics("ari", "bic"), []experiments.View{{Kind: experiments.Spread}}
	dir := t.TempDir()
	run(t, dir, nil, studyOf(e))
	assert.Contains(t, read(t, dir, "tables/study.1.1.ari.tex"), "Within 0.01")
	assert.Contains(t, read(t, dir, "tables/study.1.1.bic.tex"), "Within 0.5")
}

// reportOf returns the Markdown report of a spec.
func reportOf(t *testing.T, spec string) string {
	t.Helper()
	dir := t.TempDir()
	run(t, dir, nil, parse(t, "[[experiment]]\nseeds = 2\n"+spec))
	return read(t, dir, "report.md")
}

func TestEveryMethodMeansEveryMethod(t *testing.T) {
	const spec = `
metrics = ["aic", "clusters"]
data = [{ generator = "faithful" }]
methods = [{ name = "A", method = "mle", k = 2 }, { name = "B", method = "mle", k = 2 }, { name = "C", method = "mle", k = 2 }, { method = "vb" }]`
	report := reportOf(t, spec)
	assert.Contains(t, report, "It is 2282.5 for A, B and C.")
	assert.Contains(t, report, "It is 2 for every method.")
}

func TestANameWithACommaIsQuotedInASentence(t *testing.T) {
	assert.Contains(t, reportOf(t, `
metrics = ["clusters"]
data = [{ generator = "faithful" }]
methods = [{ method = "mle", grid.k = [1, 2], grid.covariance = ["diag", "full"] }]
views = [{ x = "k" }]`), "rises from 1 to 2 for “mle, covariance = diag” and “mle, covariance = full”.")
}

func TestDataWithoutTheGridCountOnce(t *testing.T) {
	report := reportOf(t, `
metrics = ["ari"]
data = [{ generator = "gaussians", grid.rows = [30, 40, 50] }, { generator = "iris" }]
methods = [{ method = "kmeans", k = 1, focus = true }, { method = "mle", k = 1 }]`)
	assert.Contains(t, report, "Averaged over the 4 settings")
	assert.Contains(t, report, "In 4 comparisons")
}

func TestAGridOfMethodsIsRanked(t *testing.T) {
	assert.Regexp(t, `Best first: [0-9.]+ for method = mle; [0-9.]+ for method = kmeans\.`, reportOf(t, `
metrics = ["ari"]
data = [{ generator = "iris" }]
methods = [{ k = 3, grid.method = ["kmeans", "mle"] }]`))
}

func TestAFailureDoesNotHideWhyAMetricIsEmpty(t *testing.T) {
	assert.Contains(t, reportOf(t, `
metrics = ["ari"]
data = [{ generator = "faithful" }]
methods = [{ method = "kmeans", grid.k = [2, 1000] }]`), "needs labels")
}

func TestOneColumnIsDrawnBesideTwo(t *testing.T) {
	report := reportOf(t, `
metrics = ["clusters"]
data = [{ generator = "faithful", grid.columns = [["waiting"], ["eruptions", "waiting"]] }]
methods = [{ method = "mle", k = 2 }]
views = [{ kind = "clusters" }, { kind = "boundaries" }]`)
	assert.NotContains(t, report, "No figure")
	assert.Contains(t, report, "Not drawn: the figure needs two columns")
}

func TestAPointOffTheAxisIsCountedOnce(t *testing.T) {
	dir := t.TempDir()
	run(t, dir, nil, parse(t, `
[[experiment]]
seeds = 2
metrics = ["bic"]
data = [{ generator = "faithful" }]
methods = [{ method = "mle", grid.k = [2, 3, 4], grid.covariance = ["full", "tied", "diag", "spherical"] }]
views = [{ kind = "optimum", x = "k" }]`))
	assert.Contains(t, read(t, dir, "figures/study.1.1.svg"), "Not drawn: 3 points beyond")
}
