package experiments_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/fit"
)

// scoring returns a method whose metric "score" is the parameter of that name. With the parameter
// "noisy", the seed adds 0, 1 or 2.
func scoring(name string, focus bool, params experiments.Params, grid experiments.Grid) experiments.Method {
	return experiments.Method{Name: name, Focus: focus, Params: params, Grid: grid, Fit: func(_ context.Context, task *experiments.Task) (fit.Result, error) {
		clusters := make(experiments.Partition, len(task.Labels))
		if clusters[0] = task.Params["score"].(int); task.Params["noisy"] != nil {
			clusters[0] += int(task.Control.Seed % 3)
		}
		return clusters, nil
	}}
}

func scored(seeds int, methods ...experiments.Method) experiments.Experiment {
	e := small(seeds, methods...)
	e.Metrics = []experiments.Metric{{Name: "score", Better: experiments.Higher, Measure: func(_ context.Context, t *experiments.Trial) (float64, error) {
		return float64(t.Clusters[0]), nil
	}}}
	return e
}

// records returns the rows of a CSV file of a report, by the names of their columns.
func records(t *testing.T, dir, name string) (all []map[string]string) {
	rows := readCSV(t, dir, name)
	for _, row := range rows[1:] {
		record := map[string]string{}
		for j, cell := range row {
			record[rows[0][j]] = cell
		}
		all = append(all, record)
	}
	return all
}

func float(t *testing.T, text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	require.NoError(t, err)
	return value
}

func TestAComparisonIsOfPairedSeeds(t *testing.T) {
	dir := t.TempDir()
	cells := run(t, dir, nil, studyOf(scored(3,
		scoring("ours", true, experiments.Params{"score": 10, "noisy": true}, nil), scoring("theirs", false, nil, experiments.Grid{"score": {0, 11}})))).Cells
	var sum, squares float64
	for i := 0; i < len(cells); i += 3 {
		sum, squares = sum+cells[i].Values["score"], squares+cells[i].Values["score"]*cells[i].Values["score"]
	}
	mean := sum / 3
	stdErr := math.Sqrt((squares - 3*mean*mean) / 6)
	p := 1 - mean/stdErr/math.Sqrt(2+mean*mean/stdErr/stdErr) // Student's t has a closed form at 2 degrees of freedom
	const quantile = 4.302652729749464

	got := records(t, dir, "comparisons.csv")
	require.Len(t, got, 2)
	assert.Equal(t, []string{"ours", "theirs, score = 0", "t", "method", ""}, []string{got[0]["method"], got[0]["rival"], got[0]["test"], got[0]["winner"], got[1]["winner"]})
	for column, want := range map[string]float64{"difference": mean, "lower": mean - quantile*stdErr, "upper": mean + quantile*stdErr, "p_value": p, "p_adjusted": 2 * p} {
		assert.InEpsilon(t, want, float(t, got[0][column]), 1e-10, column)
	}
	assert.Contains(t, read(t, dir, "tables/study.1.comparisons.tex"), fmt.Sprintf(`\textbf{%.3g}`, mean))
}

func TestALossCountsOnceAndNamesEveryRival(t *testing.T) {
	e := scored(12, scoring("ours", true, experiments.Params{"score": 1}, nil),
		scoring("gridded", false, nil, experiments.Grid{"score": {5, 6, 7}}), scoring("plain", false, experiments.Params{"score": 2}, nil))
	e.Views = []experiments.View{{Methods: []string{"ours", "gridded"}}, {Kind: experiments.Trend}}
	dir := t.TempDir()
	run(t, dir, nil, studyOf(e))
	assert.Contains(t, read(t, dir, "report.md"), "| study.1 | score | ours | gridded and plain | gridded, score = 7 | 6 | 1/1 |\n\n")
}

func TestMethodsMeetAtTheSamePointOfAGrid(t *testing.T) {
	dir, grid := t.TempDir(), experiments.Grid{"score": {1, 2, 3}}
	run(t, dir, nil, studyOf(scored(2, scoring("ours", true, nil, grid), scoring("theirs", false, nil, grid))))
	got := records(t, dir, "comparisons.csv")
	require.Len(t, got, 3)
	for _, c := range got {
		assert.Equal(t, "theirs, score = "+c["method_score"], c["rival"])
	}
}

func TestAMethodIsShownAtItsBest(t *testing.T) {
	tuned := scoring("tuned", false, nil, experiments.Grid{"score": {2, 9, 4}})
	tuned.Best = "score"
	study := studyOf(scored(2, tuned, scoring("ours", true, experiments.Params{"score": 5}, nil)))
	study.Question, study.Answer = "Who?", "{1.score: tuned} against {1.score: ours; gaussians}."
	dir := t.TempDir()
	run(t, dir, nil, study)
	assert.Contains(t, read(t, dir, "report.md"), "## Who?\n\n9 against 5.\n\n![](figures/study.svg)")
	assert.Contains(t, read(t, dir, "tables/study.1.best.tex"), "tuned, score = 9")
	assert.Len(t, records(t, dir, "comparisons.csv"), 1)
	assert.Len(t, records(t, dir, "summary.csv"), 4)

	study.Answer = "{1.score: gone}"
	run(t, dir, nil, study)
	assert.Contains(t, read(t, dir, "report.md"), "## Who?\n\nscore. Best first: 9 for tuned")
	assert.Contains(t, read(t, dir, "report.md"), "{1.score: gone} has no value")
}

func TestAFolderOrAPatternIsManyDataSets(t *testing.T) {
	source := filepath.Join(t.TempDir(), "a [folder]")
	require.NoError(t, os.MkdirAll(filepath.Join(source, "sets"), 0o700))
	for _, name := range []string{"a.csv", "b.csv", "c.csv"} {
		write(t, source, "sets/"+name, "x,class\n1.5,a\n2,a\n8,b\n9,b\n")
	}
	write(t, source, "sets/README.md", "not data")
	for _, file := range []string{"sets", "sets/*.csv"} {
		study, err := experiments.Load(write(t, source, "spec.toml", `[[experiment]]
seeds = 1
metrics = ["ari"]
data = [{ file = "`+file+`", label = "class" }]
methods = [{ name = "one", method = "kmeans", k = 1 }, { name = "two", method = "kmeans", k = 2 }]`))
		require.NoError(t, err)
		dir := t.TempDir()
		results := run(t, dir, nil, study)
		require.Len(t, results.Cells, 6)
		assert.Equal(t, "c.csv", results.Cells[5].Data)
		assert.Equal(t, file == "sets", strings.Contains(strings.Join(results.Notes, ""), "README.md is left out"))
		// The critical difference is 1.96/√3, and Friedman's statistic is 3.
		assert.Contains(t, read(t, dir, "report.md"), "the mean rank is 1.00 for two; 2.00 for one. The critical difference is 1.13, and Friedman's test has p = 0.0833")
		assert.Contains(t, svgTexts(t, read(t, dir, "figures/study.1.2.svg")), "critical difference")
	}
}

func TestTimedCellsRunOneAtATime(t *testing.T) {
	var running atomic.Int32
	alone := func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
		assert.EqualValues(t, 1, running.Add(1))
		defer running.Add(-1)
		time.Sleep(5 * time.Millisecond)
		return oracle(ctx, task)
	}
	e := small(4, experiments.Method{Name: "A", Fit: alone})
	e.Views = []experiments.View{{Kind: experiments.Cost}}
	dir := t.TempDir()
	run(t, dir, &experiments.Settings{Threads: 4}, studyOf(e))
	report := read(t, dir, "report.md")
	assert.Regexp(t, `1 in [0-9.]+ s for A`, report)
	assert.Equal(t, 4, reused(run(t, dir, nil, studyOf(e))))
	assert.Equal(t, report, read(t, dir, "report.md"), "the times are kept")
}

func TestATraceOfTheELBOEndsAtTheELBO(t *testing.T) {
	dir := t.TempDir()
	cells := run(t, dir, nil, parse(t, `[[experiment]]
seeds = 1
metrics = ["elbo", "bic", "icl"]
data = [{ generator = "faithful" }]
methods = [{ name = "A", method = "vb", k = 3, textbook = true }, { name = "B", method = "mle", k = 2, textbook = true }]
views = [{ kind = "trace" }]`)).Cells
	report := read(t, dir, "report.md")
	assert.Contains(t, report, fmt.Sprintf("It ends at −%.1f for A", -cells[0].Values["elbo"]))
	assert.Contains(t, report, "ends at 2322.2 for B")
	assert.Contains(t, report, "**ICL.** None of these methods has it after each iteration.")
}

func TestPublishedValuesStandBesideOurs(t *testing.T) {
	report := reportOf(t, `
metrics = ["clusters"]
data = [{ generator = "faithful" }]
methods = [{ name = "EM", method = "mle", grid.k = [1, 2] }]
views = [
  { published = { source = "a paper", values = { 1 = 1, 2 = 2.5, 7 = 7 } } },
]`)
	assert.Contains(t, report, "The largest difference from a paper is −0.500 for EM (at 2). Not on the axis: 7.")
	assert.Contains(t, report, "| 2 | 2.50 | 2 |")
}

func TestShapedGenerators(t *testing.T) {
	for generator, columns := range map[string]int{"skewed": 2, "heavy-tailed": 2, "wide": 500, "mixed": 5} {
		e := small(1, experiments.Method{Fit: func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
			assert.Equal(t, []int{30, columns, 10, columns, 3}, []int{task.X.RawMatrix().Rows, task.X.RawMatrix().Cols, task.Test.RawMatrix().Rows, task.Test.RawMatrix().Cols, task.Components})
			if generator == "mixed" {
				assert.Equal(t, []string{"0", "1", "2"}, task.Levels[4])
				assert.Subset(t, []float64{0, 1, 2}, mat.Col(nil, 4, task.X))
			}
			return oracle(ctx, task)
		}})
		e.Data[0].Params["generator"] = generator
		measure(t, studyOf(e))
	}
}
