package experiments_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/kernel"
)

const (
	childDir   = "GMM_TEST_CHILD_DIR"   // makes the test binary run everyView there
	childStall = "GMM_TEST_CHILD_STALL" // and wait to be killed after stallAfter cells
	stallAfter = 11
)

func TestMain(m *testing.M) {
	dir := os.Getenv(childDir)
	if dir == "" {
		os.Exit(m.Run())
	}
	settings := &experiments.Settings{Threads: 1, Progress: func(done, _ int) {
		if done == stallAfter && os.Getenv(childStall) != "" {
			fmt.Println("stalled")
			time.Sleep(time.Minute)
		}
	}}
	study, err := experiments.Parse([]byte(everyView))
	if err == nil {
		_, err = experiments.Run(context.Background(), dir, settings, study)
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// killHalfway runs everyView in another process, and kills that.
func killHalfway(t *testing.T, program, dir string) {
	t.Helper()
	child := exec.Command(program)
	child.Env = append(os.Environ(), childDir+"="+dir, childStall+"=1")
	out, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	line, _ := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())
	require.Equal(t, "stalled\n", line)
}

func TestEveryWayToRunGivesTheSameBytes(t *testing.T) {
	study, first := parse(t, everyView), t.TempDir()
	cells := len(run(t, first, &experiments.Settings{Threads: 1}, study).Cells)
	want := contents(t, first)
	require.NotContains(t, want["report.md"], "No figure")
	require.NotContains(t, want["report.md"], "Not drawn")
	require.Contains(t, want, "figures/study.all.10.pdf")
	self, err := os.Executable()
	require.NoError(t, err)

	t.Run("threads", func(t *testing.T) {
		for _, threads := range []int{3, 2 * cells} {
			dir := t.TempDir()
			run(t, dir, &experiments.Settings{Threads: threads}, study)
			requireSameFiles(t, want, contents(t, dir))
		}
	})
	t.Run("again", func(t *testing.T) {
		before := readCSV(t, first, "timings.csv")[1]
		assert.Equal(t, cells, reused(run(t, first, nil, study)))
		requireSameFiles(t, want, contents(t, first))
		assert.Equal(t, before[len(before)-1], readCSV(t, first, "timings.csv")[1][len(before)-1], "a reused cell keeps its time")
	})
	t.Run("kill and resume", func(t *testing.T) {
		dir := t.TempDir()
		killHalfway(t, self, dir)
		journals, err := filepath.Glob(filepath.Join(dir, ".cells", "*.journal"))
		require.NoError(t, err)
		require.Len(t, journals, 1)
		info, err := os.Stat(journals[0])
		require.NoError(t, err)
		require.NoError(t, os.Truncate(journals[0], info.Size()-5)) // as if killed while writing
		write(t, dir, ".gmm-LEFT.tmp", "half a file")

		assert.Equal(t, stallAfter-1, reused(run(t, dir, nil, study)))
		requireSameFiles(t, want, contents(t, dir))
	})
	t.Run("another program's cells are not reused", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("an executable with a byte added may not run")
		}
		other, dir := filepath.Join(t.TempDir(), "other"), t.TempDir()
		require.NoError(t, os.WriteFile(other, []byte(read(t, "", self)+"\x00"), 0o700))
		killHalfway(t, other, dir)
		assert.Zero(t, reused(run(t, dir, nil, study)))
		requireSameFiles(t, want, contents(t, dir))
	})
	t.Run("shards in one folder", func(t *testing.T) {
		dir, fitted := t.TempDir(), 0
		for shard := 1; shard <= 4; shard++ {
			fitted += len(run(t, dir, &experiments.Settings{Shard: shard, Shards: 4}, study).Cells)
		}
		assert.Equal(t, cells, fitted)
		assert.NoFileExists(t, filepath.Join(dir, "report.md"))
		assert.Equal(t, cells, reused(run(t, dir, nil, study)))
		requireSameFiles(t, want, contents(t, dir))
	})
	t.Run("shards merged", func(t *testing.T) {
		parts, dir := []string{t.TempDir(), t.TempDir()}, t.TempDir()
		for i, part := range parts {
			run(t, part, &experiments.Settings{Shard: i + 1, Shards: 2}, study)
		}
		_, err := experiments.Run(t.Context(), dir, &experiments.Settings{Merge: parts[:1]}, study)
		require.ErrorContains(t, err, fmt.Sprintf("%d of the %d cells are in none", cells/2, cells))
		run(t, dir, &experiments.Settings{Merge: parts}, study)
		requireSameFiles(t, want, contents(t, dir))
	})
}

func TestACancelledCellIsNotAResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	study := studyOf(small(4, experiments.Method{Fit: func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
		if calls++; calls == 3 {
			cancel()
			return nil, ctx.Err()
		}
		return oracle(ctx, task)
	}}))
	dir, settings := t.TempDir(), &experiments.Settings{Threads: 1}
	_, err := experiments.Run(ctx, dir, settings, study)
	require.ErrorIs(t, err, context.Canceled)

	results := run(t, dir, settings, study)
	assert.Equal(t, 2, reused(results))
	for _, cell := range results.Cells {
		assert.Empty(t, cell.Error)
	}
}

func TestOnlyUnchangedCellsAreReused(t *testing.T) {
	const rows = "x,y,class\n1,2,a\n2,1.5,a\n1.2,1,a\n8,9,b\n9,8.5,b\n8.4,7,b\n"
	data := t.TempDir()
	base := func() experiments.Study {
		write(t, data, "rows.csv", rows)
		e := small(2, experiments.Method{Params: experiments.Params{"method": "kmeans", "k": 2}}, experiments.Method{Name: "mine", Fit: oracle})
		e.Data = []experiments.Data{{Params: experiments.Params{"file": "rows.csv", "label": "class"}}}
		e.Views = []experiments.View{{Kind: experiments.Clusters}}
		return experiments.Study{Dir: data, Experiments: []experiments.Experiment{e}}
	}
	for name, c := range map[string]struct {
		change func(*testing.T, *experiments.Experiment)
		reused int
	}{
		"a title":         {func(_ *testing.T, e *experiments.Experiment) { e.Title = "New" }, 4},
		"more seeds":      {func(_ *testing.T, e *experiments.Experiment) { e.Seeds = 3 }, 4},
		"a parameter":     {func(_ *testing.T, e *experiments.Experiment) { e.Methods[0].Params["k"] = 3 }, 2},
		"a function":      {func(_ *testing.T, e *experiments.Experiment) { e.Methods[1].Fit = lump }, 2},
		"a view":          {func(_ *testing.T, e *experiments.Experiment) { e.Views[0].Kind = experiments.Posterior }, 2},
		"the seed":        {func(_ *testing.T, e *experiments.Experiment) { e.Seed = 1 }, 0},
		"a metric":        {func(_ *testing.T, e *experiments.Experiment) { e.Metrics = experiments.Metrics("nmi") }, 0},
		"the baseline":    {func(_ *testing.T, e *experiments.Experiment) { e.Baseline = "mine" }, 0},
		"a value in file": {func(t *testing.T, _ *experiments.Experiment) { write(t, data, "rows.csv", rows[:len(rows)-4]+"6,b\n") }, 0},
		"a label in file": {func(t *testing.T, _ *experiments.Experiment) { write(t, data, "rows.csv", rows[:len(rows)-2]+"a\n") }, 0},
		"the kernel": {func(t *testing.T, _ *experiments.Experiment) {
			if kernel.Name() == "go" {
				t.Skip("there is no other kernel")
			}
			t.Cleanup(kernel.Use("go"))
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			dir, study := t.TempDir(), base()
			shard := &experiments.Settings{Shard: 1, Shards: 1} // spares the time of a report
			run(t, dir, shard, study)
			c.change(t, &study.Experiments[0])
			assert.Equal(t, c.reused, reused(run(t, dir, shard, study)))
		})
	}
}

func TestAddingCellsChangesNoOther(t *testing.T) {
	method := experiments.Method{Params: experiments.Params{"method": "mle", "k": 4, "textbook": true, "start": "random", "ridge": 0.01}}
	few, many := small(2, method), small(3, experiments.Method{Fit: lump}, method)
	few.Metrics, many.Metrics = experiments.Metrics("log_likelihood"), experiments.Metrics("log_likelihood")
	many.Data = append([]experiments.Data{{Params: experiments.Params{"generator": "iris"}}}, many.Data...)

	got := run(t, t.TempDir(), nil, studyOf(many)).Cells
	want := run(t, t.TempDir(), nil, studyOf(few)).Cells
	assert.Equal(t, want, slices.DeleteFunc(got, func(c experiments.Cell) bool { return c.Data == "iris" || c.Method != "mle" || c.Replicate == 2 }))
	assert.NotEqual(t, want[0].Values, want[1].Values)
}

func TestAllMethodsSeeTheSameRowsEvenIfOneAltersThem(t *testing.T) {
	var sums []float64
	vandal := func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
		sums = append(sums, mat.Sum(task.X))
		task.X.Zero()
		return oracle(ctx, task)
	}
	e := small(2, experiments.Method{Fit: vandal, Grid: experiments.Grid{"n": {1, 2}}})
	run(t, t.TempDir(), &experiments.Settings{Threads: 1}, studyOf(e))
	assert.Equal(t, []float64{sums[0], sums[0], sums[2], sums[2]}, sums)
	assert.NotEqual(t, sums[0], sums[2])
}

func TestWhatGoesWrongInUsersCodeFailsOnlyItsCell(t *testing.T) {
	type result = fit.Result
	e := small(1,
		experiments.Method{Name: "good", Fit: oracle},
		experiments.Method{Name: "bad", Grid: experiments.Grid{"fault": {0, 1, 2, 3, 4}}, Fit: func(_ context.Context, task *experiments.Task) (result, error) {
			return []func() (result, error){
				func() (result, error) { panic("boom") },
				func() (result, error) { return nil, errors.New("gave up") },
				func() (result, error) { return nil, nil },
				func() (result, error) { return experiments.Partition{1}, nil },
				func() (result, error) { return (*fit.Outcome)(nil), nil },
			}[task.Params["fault"].(int)]()
		}},
		experiments.Method{Name: "unmeasurable", Fit: lump},
	)
	e.Data = append(e.Data, experiments.Data{Name: "none", Generate: func(context.Context, experiments.Params, uint64) (*experiments.Sample, error) { panic("dry") }})
	e.Metrics = append(experiments.Metrics("ari", "failed"), experiments.Metric{Name: "mine", Measure: func(_ context.Context, trial *experiments.Trial) (float64, error) {
		return float64(1 / slices.Max(trial.Clusters)), nil
	}})
	dir := t.TempDir()
	cells := run(t, dir, nil, studyOf(e)).Cells

	assert.Equal(t, map[string]float64{"ari": 1, "failed": 0, "mine": 0}, cells[0].Values)
	for i, reason := range []string{"panic: boom", "gave up", "neither a density", "1 labels for 30 rows", "panic", "metric mine: panic", "data: panic: dry"} {
		assert.Contains(t, cells[i+1].Error, reason)
		assert.Equal(t, 1.0, cells[i+1].Values["failed"])
		assert.True(t, math.IsNaN(cells[i+1].Values["ari"]))
	}
	assert.Contains(t, read(t, dir, "report.md"), "Failures: 13 of 14 fits.")
	assert.Contains(t, read(t, dir, "results.csv"), "panic: boom")
}

func TestAFolderWithOtherFilesIsLeftAlone(t *testing.T) {
	study := studyOf(small(2, experiments.Method{Fit: oracle}))
	refused := func(dir string) {
		t.Helper()
		before := contents(t, dir)
		_, err := experiments.Run(t.Context(), dir, nil, study)
		require.ErrorContains(t, err, "holds other files")
		requireSameFiles(t, before, contents(t, dir))
	}
	for _, name := range []string{"notes.txt", "report.md", ".hidden"} {
		dir := t.TempDir()
		write(t, dir, name, "mine")
		refused(dir)
	}

	dir := t.TempDir()
	run(t, dir, nil, study)
	write(t, dir, ".DS_Store", "harmless")
	added := write(t, dir, "figures/mine.svg", "mine")
	refused(dir)

	require.NoError(t, os.Remove(added))
	require.FileExists(t, filepath.Join(dir, "figures/study.1.1.svg"))
	study.Name = "renamed"
	run(t, dir, nil, study)
	assert.NoFileExists(t, filepath.Join(dir, "figures/study.1.1.svg"), "a stale figure")
	assert.FileExists(t, filepath.Join(dir, ".DS_Store"))
}

func TestAMistakeStopsTheRunBeforeItTouchesTheFolder(t *testing.T) {
	for want, data := range map[string]experiments.Params{
		"absent.csv":           {"file": "absent.csv"},
		"standard input":       {"file": "-"},
		"too few":              {"generator": "gaussians", "rows": 2},
		"limit":                {"generator": "gaussians", "test_rows": 1 << 40},
		`unknown case "tough"`: {"generator": "hard", "case": "tough"},
		"petal":                {"generator": "iris", "columns": []string{"petal"}},
		"cannot be recorded":   {"generator": "gaussians", "rows": math.NaN()},
	} {
		e, dir := small(1, experiments.Method{}), filepath.Join(t.TempDir(), "report")
		e.Data[0].Params = data
		_, err := experiments.Run(t.Context(), dir, nil, studyOf(e))
		assert.ErrorContains(t, err, want)
		assert.NoDirExists(t, dir)
	}
}

func TestAFolderServesOneRunOrManyShards(t *testing.T) {
	shard := &experiments.Settings{Shard: 1, Shards: 2}
	other := studyOf(small(1, experiments.Method{Fit: lump}))
	for _, c := range []struct {
		first, second *experiments.Settings
		refused       bool
	}{{nil, nil, true}, {nil, shard, true}, {shard, nil, true}, {shard, shard, false}} {
		dir, err := t.TempDir(), errors.New("not run")
		run(t, dir, c.first, studyOf(small(1, experiments.Method{Fit: func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
			_, err = experiments.Run(ctx, dir, c.second, other)
			return oracle(ctx, task)
		}})))
		if c.refused {
			assert.ErrorContains(t, err, "in use by another run")
		} else {
			assert.NoError(t, err)
		}
	}
}
