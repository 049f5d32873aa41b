package fittest

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
)

// Steps returns the control for exactly n iterations of a published algorithm.
func Steps(n int, start fit.Start) fit.Control {
	return fit.Control{MaxIterations: n, Tolerance: fit.NoTolerance, Without: fit.Textbook, Start: start}
}

// Close checks that the values agree to the tolerance: relative above 1, and absolute below.
func Close(t *testing.T, want, got []float64, tolerance float64, what string) {
	t.Helper()
	require.Len(t, got, len(want), what)
	for i := range want {
		require.InDelta(t, want[i], got[i], tolerance*max(1, math.Abs(want[i])), "%s, entry %d", what, i)
	}
}

// NeverFalls checks that a trace is finite and loses no more than rounding error.
func NeverFalls(t *testing.T, trace []float64) {
	t.Helper()
	require.NotEmpty(t, trace)
	for i, value := range trace {
		require.False(t, math.IsNaN(value) || math.IsInf(value, 0), "iteration %d gives %g", i, value)
		require.GreaterOrEqual(t, value, trace[max(i-1, 0)]-1e-11*(100+math.Abs(value)), "iteration %d", i)
	}
}

// Estimates gathers Monte Carlo draws of named quantities.
type Estimates map[string][]float64

// Add records one draw.
func (e Estimates) Add(name string, value float64) { e[name] = append(e[name], value) }

// Agree checks that each mean is within 4.5 standard errors of the wanted value, and that
// the standard error is small enough for that to tell.
func (e Estimates) Agree(t *testing.T, want map[string]float64, largestError float64) {
	t.Helper()
	require.ElementsMatch(t, slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(e)))
	for name, draws := range e {
		mean, deviation := stat.MeanStdDev(draws, nil)
		standardError := deviation / math.Sqrt(float64(len(draws)))
		assert.Less(t, standardError, largestError, name)
		assert.InDelta(t, mean, want[name], 4.5*standardError+1e-9, name)
	}
}

// Clusters returns the cluster of each row.
func Clusters(t *testing.T, result fit.Result, x mat.Matrix) []int {
	t.Helper()
	prediction, err := result.Density().Predict(t.Context(), x)
	require.NoError(t, err)
	return prediction.Cluster
}

// Score returns, over the rows that are not outliers, the adjusted Rand index and the share
// of rows that belong to the majority of their component.
func Score(t *testing.T, result fit.Result, sample synthetic.Sample) (ari, purity float64) {
	t.Helper()
	var truth, found []int
	counts, majority := map[[2]int]int{}, map[int]int{}
	for i, cluster := range Clusters(t, result, sample.X) {
		if label := sample.Labels[i]; label != synthetic.Outlier {
			truth, found = append(truth, label), append(found, cluster)
			counts[[2]int{cluster, label}]++
			majority[cluster] = max(majority[cluster], counts[[2]int{cluster, label}])
		}
	}
	for _, count := range majority {
		purity += float64(count)
	}
	return Must(compare.ARI(truth, found)), purity / float64(len(truth))
}

// Recovers checks that a fit has the true clusters.
func Recovers(t *testing.T, result fit.Result, sample synthetic.Sample) {
	t.Helper()
	ari, _ := Score(t, result, sample)
	assert.GreaterOrEqual(t, ari, 0.95, "adjusted Rand index, with the weights %.3f", result.Common().Mixture.Weights())
	NeverFalls(t, result.Common().Trace)
}

// HardCases checks a method on two seeds of the hard cases, and on one of the slow "wide". A
// cluster that is not Gaussian may have several components, provided that none mixes clusters.
func HardCases(t *testing.T, method func(*testing.T, synthetic.Case) (fit.Result, error)) {
	again := slices.DeleteFunc(synthetic.HardCases(102), func(c synthetic.Case) bool { return c.Name == "wide" })
	for _, c := range append(synthetic.HardCases(101), again...) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			result, err := method(t, c)
			require.NoError(t, err)
			if c.Name == "duplicate_rows" || strings.HasPrefix(c.Name, "zero_") {
				_, purity := Score(t, result, c.Sample)
				assert.Equal(t, 1.0, purity)
			} else {
				Recovers(t, result, c.Sample)
			}
		})
	}
}

// HardCase returns the hard case of that name.
func HardCase(name string) synthetic.Case {
	cases := synthetic.HardCases(101)
	return cases[slices.IndexFunc(cases, func(c synthetic.Case) bool { return c.Name == name })]
}

// Warning returns the result's warning of that kind, or nil.
func Warning(result fit.Result, kind fit.WarningKind) *fit.Warning {
	for _, warning := range result.Common().Warnings {
		if warning.Kind == kind {
			return &warning
		}
	}
	return nil
}
