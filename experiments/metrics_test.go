package experiments_test

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

// measure returns the cells of a study, without writing a report.
func measure(t *testing.T, study experiments.Study) []experiments.Cell {
	t.Helper()
	cells := run(t, t.TempDir(), &experiments.Settings{Shard: 1, Shards: 1}, study).Cells
	for _, cell := range cells {
		require.Empty(t, cell.Error)
	}
	return cells
}

func TestMetricsOfAGivenMixture(t *testing.T) {
	// The columns' variances are 25 and 1. The last component wins no row.
	sample := &experiments.Sample{
		X: mat.NewDense(4, 2, []float64{0, -1, 0, 1, 10, -1, 10, 1}), Labels: []int{0, 0, 1, 1}, Components: 2,
		Test: mat.NewDense(1, 2, []float64{0, 0}), TestLogDensity: []float64{-1},
	}
	given, err := mixture.New(mixture.Diagonal, []float64{0.25, 0.25, 0.5}, [][]float64{{0, 0}, {10, 0}, {99, 99}}, [][]float64{{1, 1}, {1, 1}, {1, 1}})
	require.NoError(t, err)
	atMean := math.Log(0.25 / (2 * math.Pi))
	want := map[string]float64{
		"clusters": 2, "true_k": 1, "ari": 1, "nmi": 1, "pair_brier": 0, "failed": 0, "collapsed": 0,
		"log_likelihood": 4 * (atMean - 0.5), "held_out": atMean, "held_out_loss": -1 - atMean, "smallest_eigenvalue": 1.0 / 25,
		"objective": -3, "iterations": 2, "converged": 0, "bic": math.NaN(), "elbo": math.NaN(),
		// Against one cluster of all the rows, in which four of the six pairs differ.
		"baseline_ari": 0, "baseline_pair_error": 4.0 / 6, "baseline_k_probability": 0, "baseline_distance": math.NaN(), "baseline_held_out_loss": math.NaN(),
	}
	e := experiments.Experiment{
		Seeds: 1, Baseline: "lump",
		Data: []experiments.Data{{Generate: func(context.Context, experiments.Params, uint64) (*experiments.Sample, error) { return sample, nil }}},
		Methods: []experiments.Method{{Fit: func(context.Context, *experiments.Task) (fit.Result, error) {
			return &fit.Outcome{Mixture: given, Trace: []float64{-5, -3}, Status: fit.IterationLimit}, nil
		}}, {Name: "lump", Fit: lump}},
	}
	for name := range want {
		e.Metrics = append(e.Metrics, experiments.Metric{Name: name})
	}
	for name, got := range measure(t, studyOf(e))[0].Values {
		assert.InDelta(t, want[name], got, 1e-12, name)
	}
}

func TestTheTrueDensityFollowsTheTrouble(t *testing.T) {
	cells := measure(t, parse(t, `
[[experiment]]
seeds = 1
metrics = ["held_out_loss"]
data = [{ generator = "gaussians", rows = 5000, components = 1, collinear = 0.01, grid.unit = [1e-6, 1e6] }]
methods = [{ method = "mle", textbook = true, k = 1 }]`))
	assert.InDelta(t, 0, cells[0].Values["held_out_loss"], 0.01)
	assert.InDelta(t, cells[0].Values["held_out_loss"], cells[1].Values["held_out_loss"], 1e-6)
}

func TestAHoldoutSplitsTheRows(t *testing.T) {
	e := small(2, experiments.Method{Fit: oracle})
	e.Data[0].Params = experiments.Params{"generator": "iris", "holdout": 0.2}
	e.Metrics = []experiments.Metric{
		{Name: "fitted", Measure: func(_ context.Context, trial *experiments.Trial) (float64, error) { return mat.Sum(trial.X), nil }},
		{Name: "held", Measure: func(_ context.Context, trial *experiments.Trial) (float64, error) {
			assert.Equal(t, 30, trial.Test.RawMatrix().Rows)
			return mat.Sum(trial.Test), nil
		}},
	}
	cells := measure(t, studyOf(e))
	for _, cell := range cells {
		assert.InDelta(t, 2078.7, cell.Values["fitted"]+cell.Values["held"], 1e-9) // the sum of all the measurements
	}
	assert.NotEqual(t, cells[0].Values["held"], cells[1].Values["held"])
}

func TestEMWithATinyVarianceIsLloydsAlgorithm(t *testing.T) {
	cells := measure(t, parse(t, `
[[experiment]]
seeds = 3
baseline = "kmeans"
metrics = ["baseline_distance"]
data = [{ generator = "gaussians", separation = 2 }]
methods = [
  { method = "mle", textbook = true, k = 3, start = "rows", equal_weights = true, grid.variance = [1e-9, 1] },
  { method = "kmeans", textbook = true, k = 3, start = "rows", tol = 1e-12 },
]`))
	for i := 0; i < len(cells); i += 3 {
		assert.Less(t, cells[i].Values["baseline_distance"], 1e-9)
		assert.Greater(t, cells[i+1].Values["baseline_distance"], 0.01)
	}
}

func TestARidgeDoesNotHideACollapse(t *testing.T) {
	cells := run(t, t.TempDir(), nil, parse(t, `
[[experiment]]
seeds = 1
metrics = ["collapsed"]
data = [{ generator = "gaussians", rows = 20, components = 1, grid.columns = [2, 30] }]
methods = [{ method = "mle", textbook = true, k = 1, ridge = 1e-6 }]`)).Cells
	for i, cell := range cells {
		assert.Empty(t, cell.Error)
		assert.Equal(t, float64(i), cell.Values["collapsed"], cell.DataPoint)
	}
}

// An outsider is a result that has a density of its own, and no Gaussians.
type outsider struct {
	fit.Outcome
	density mixture.Density
}

func (o *outsider) Density() mixture.Density { return struct{ mixture.Density }{o.density} }

func TestAnyDensityIsMeasured(t *testing.T) {
	study := parse(t, everyView)
	e := &study.Experiments[0]
	e.Seeds, e.Baseline, e.Data[0].Grid = 1, "plain", nil
	plain := func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
		return mle.Fit(ctx, task.X, nil, &mle.Settings{Components: 2})
	}
	e.Methods = []experiments.Method{{Name: "plain", Fit: plain}, {Name: "outsider", Fit: func(ctx context.Context, task *experiments.Task) (fit.Result, error) {
		result, err := plain(ctx, task)
		return &outsider{density: result.Density()}, err
	}}}
	same, blank := strings.Fields("clusters true_k ari pair_brier log_likelihood held_out held_out_loss collapsed"), strings.Fields("smallest_eigenvalue baseline_distance bic objective")
	e.Metrics, e.Views = experiments.Metrics(append(same, blank...)...), nil
	for _, kind := range strings.Fields("trace weights clusters boundaries posterior coclustering") {
		e.Views = append(e.Views, experiments.View{Kind: experiments.Kind(kind), Methods: []string{"outsider"}})
	}
	cells := run(t, t.TempDir(), nil, study).Cells
	require.Empty(t, cells[1].Error)
	for _, name := range same {
		assert.Equal(t, cells[0].Values[name], cells[1].Values[name], name)
	}
	for _, name := range blank {
		assert.True(t, math.IsNaN(cells[1].Values[name]), name)
	}
}

func TestTheOptionsOfEveryMethodAreKeys(t *testing.T) {
	cells := measure(t, parse(t, `
[[experiment]]
seeds = 1
metrics = ["ari", "held_out", "elbo"]
data = [{ generator = "mixed", rows = 60, components = 2, columns = 3, categories = 1, separation = 9, test_rows = 20 }]
methods = [
  { method = "auto", clusters = 2, transform = "none" },
  { name = "t", method = "vb", family = "t" },
  { name = "low rank", method = "vb", covariance = "low-rank", rank = 1 },
  { method = "gibbs", chains = 2, sweeps = 10 },
]`))
	assert.InDelta(t, 1, cells[0].Values["ari"], 0)
	assert.Less(t, cells[0].Values["elbo"], 0.0)
	for _, cell := range cells {
		assert.Less(t, cell.Values["held_out"], 0.0, cell.Method)
	}
}

func TestAutoIsToldWhichColumnsAreCategories(t *testing.T) {
	e := small(1, experiments.Method{Params: experiments.Params{"method": "auto"}})
	e.Data[0].Params["generator"] = "mixed"
	e.Metrics = []experiments.Metric{{Name: "coded", Measure: func(_ context.Context, trial *experiments.Trial) (float64, error) {
		return float64(len(trial.Result.Density().(*mixture.Composite).Parts().Encoding.Codes())), nil
	}}}
	assert.InDelta(t, 3, measure(t, studyOf(e))[0].Values["coded"], 0)
}
