package experiments_test

import (
	"context"
	"encoding/csv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/fit"
)

// everyView is a small study with every kind of view, a baseline, and a method that fails.
const everyView = `
[[experiment]]
name = "all"
seeds = 3
baseline = "gibbs"
metrics = ["ari", "clusters", "log_likelihood", "held_out_loss", "failed", "baseline_pair_error"]
data = [{ generator = "gaussians", components = 2, test_rows = 50, grid.rows = [30, 40] }]
methods = [
  { method = "mle", textbook = true, grid.k = [1, 2, 20] },
  { method = "vb", restarts = 1, focus = true },
  { method = "gibbs", sweeps = 20 },
]
views = [
  { metrics = ["ari", "clusters"] },
  { kind = "optimum", x = "k", metrics = ["log_likelihood"] },
  { kind = "trend", x = "rows", metrics = ["held_out_loss"] },
  { kind = "spread", metrics = ["log_likelihood"] },
  { kind = "trace", metrics = ["log_likelihood"], seeds = 2 },
  { kind = "weights", methods = ["vb"] },
  { kind = "clusters", methods = ["vb"] },
  { kind = "boundaries", methods = ["vb"] },
  { kind = "posterior", methods = ["vb", "gibbs"] },
  { kind = "coclustering", methods = ["gibbs"] },
]`

func parse(t *testing.T, spec string) experiments.Study {
	t.Helper()
	study, err := experiments.Parse([]byte(spec))
	require.NoError(t, err)
	return study
}

func run(t *testing.T, dir string, settings *experiments.Settings, studies ...experiments.Study) *experiments.Results {
	t.Helper()
	results, err := experiments.Run(t.Context(), dir, settings, studies...)
	require.NoError(t, err)
	return results
}

func studyOf(e experiments.Experiment) experiments.Study {
	return experiments.Study{Experiments: []experiments.Experiment{e}}
}

// small returns an experiment on a few random rows.
func small(seeds int, methods ...experiments.Method) experiments.Experiment {
	return experiments.Experiment{
		Seeds: seeds, Methods: methods, Metrics: experiments.Metrics("ari"),
		Data: []experiments.Data{{Params: experiments.Params{"generator": "gaussians", "rows": 30, "test_rows": 10}}},
	}
}

// oracle returns the true labels.
func oracle(_ context.Context, task *experiments.Task) (fit.Result, error) {
	return experiments.Partition(task.Labels), nil
}

// lump puts all the rows in one cluster.
func lump(_ context.Context, task *experiments.Task) (fit.Result, error) {
	return make(experiments.Partition, len(task.Labels)), nil
}

// contents returns every file under dir, the hidden ones too, but for the timings.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != "timings.csv" {
			files[name] = read(t, dir, name)
		}
		return err
	}))
	return files
}

func requireSameFiles(t *testing.T, want, got map[string]string) {
	t.Helper()
	require.Equal(t, len(want), len(got), "the number of files")
	for name, content := range want {
		require.True(t, content == got[name], "%s differs", name)
	}
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readCSV(t *testing.T, dir, name string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, dir, name))).ReadAll()
	require.NoError(t, err)
	return rows
}

func reused(results *experiments.Results) (n int) {
	for _, cell := range results.Cells {
		if cell.Reused {
			n++
		}
	}
	return n
}
