package gibbs

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// blobs returns n rows from three clusters, in which row i is in cluster i%3.
func blobs(n int, change func(i int, row []float64) []float64) *mat.Dense {
	random := rand.New(rand.NewPCG(1, 2))
	var values []float64
	for i := range n {
		row := []float64{9*float64(i%3) + random.NormFloat64(), 9*float64(i%3%2) + random.NormFloat64()}
		if change != nil {
			row = change(i, row)
		}
		values = append(values, row...)
	}
	return mat.NewDense(n, len(values)/n, values)
}

func assertBlobs(t *testing.T, r *Result, from int) {
	t.Helper()
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(r.Labels[from:]))), 3)
	for i := from + 3; i < len(r.Labels); i++ {
		require.Equal(t, r.Labels[i-3], r.Labels[i], "row %d", i)
	}
}

func TestDefaultsFindTheClusters(t *testing.T) {
	for name, change := range map[string]func(int, []float64) []float64{
		"plain":     nil,
		"units":     func(_ int, r []float64) []float64 { return []float64{1e-8 * r[0], 1e9 + r[1]} },
		"constant":  func(_ int, r []float64) []float64 { return append(r, 7) },
		"collinear": func(_ int, r []float64) []float64 { return append(r, r[0]+r[1]) },
		"flag":      func(i int, r []float64) []float64 { return append(r, float64(i%2)) },
		"integers":  func(_ int, r []float64) []float64 { return []float64{math.Round(r[0]), math.Round(r[1])} },
	} {
		for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal} {
			if name == "collinear" && structure == mixture.Diagonal {
				continue // slanted clusters do need several axis-aligned components
			}
			t.Run(name+"/"+structure.String(), func(t *testing.T) {
				r, err := Fit(t.Context(), blobs(240, change), nil, &Settings{Covariance: structure, Sweeps: 100})
				require.NoError(t, err)
				assertBlobs(t, r, 0)
				assert.Equal(t, 3, r.Mixture.Len())
				assert.InDelta(t, 1, floats.Sum(r.ClusterCounts), 1e-12)
				assert.Zero(t, floats.Sum(r.ClusterCounts[:3]))
			})
		}
	}
}

func TestAShortRunIsNotSpoiledByItsStarts(t *testing.T) {
	for seed := range uint64(5) {
		r, err := Fit(t.Context(), blobs(240, nil), nil, &Settings{Sweeps: 5, BurnIn: NoBurnIn, Seed: seed})
		require.NoError(t, err)
		assertBlobs(t, r, 0)
		_, _, covariances := r.Mixture.Parameters()
		assert.Less(t, slices.Max(slices.Concat(covariances...)), 1.5)
	}
}

func TestHardTablesConverge(t *testing.T) {
	far := blobs(92, nil)
	far.SetRow(0, []float64{1e12, -1e12})
	far.SetRow(1, []float64{2e12, 1e12})
	r, err := Fit(t.Context(), far, nil, nil)
	require.NoError(t, err)
	assertBlobs(t, r, 2)

	random := rand.New(rand.NewPCG(1, 2))
	wide := mat.NewDense(8, 10, nil) // of one Gaussian
	wide.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, wide)
	r, err = Fit(t.Context(), wide, nil, &Settings{SweepLimit: 2000})
	require.NoError(t, err)
	assert.Equal(t, fit.Converged, r.Status)
	assert.Greater(t, r.ClusterCounts[1], 0.5)
}

func TestAFarRowLeavesItsCluster(t *testing.T) {
	x, start := blobs(90, nil), make([]int, 90)
	for i := range start {
		start[i] = i % 3
	}
	x.Set(0, 0, 1e6) // taking it out cancels nearly all of the scatter
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical} {
		r, err := Fit(t.Context(), x, nil, &Settings{
			Covariance: structure, Sweeps: 50, Start: fit.Start{Labels: start}, Without: fit.Moves,
			Prior: priors.Spec{Mean: []float64{9, 3}, MeanPrecision: 1e-12, Dof: 4, Scale: []float64{4}},
		})
		require.NoError(t, err, structure)
		assertBlobs(t, r, 1)
		assert.Zero(t, r.Together(0, 3), structure)
	}
}

func TestSplitsLeaveAStartOfOneCluster(t *testing.T) {
	r, err := Fit(t.Context(), blobs(600, nil), nil, &Settings{Sweeps: 40, BurnIn: 40, Start: fit.Start{Labels: make([]int, 600)}})
	require.NoError(t, err)
	assertBlobs(t, r, 0)
	assert.GreaterOrEqual(t, r.Accepted, 2)
}

func TestWeightsAreCopiesAndRunsRepeat(t *testing.T) {
	x, weights := blobs(60, nil), make([]float64, 60)
	var copies []float64
	for i := range weights {
		weights[i] = float64(i % 4)
		copies = append(copies, slices.Repeat(x.RawRowView(i), i%4)...)
	}
	prior := priors.Spec{Concentration: 2, Mean: []float64{9, 3}, MeanPrecision: 0.02, Dof: 4, Scale: []float64{3, 0, 0, 3}}
	run := func(x *mat.Dense, weights []float64, threads int) *Result {
		n, _ := x.Dims()
		r, err := Fit(t.Context(), x, weights, &Settings{
			Prior: prior, Sweeps: 50, Threads: threads, Without: fit.Rounding, Start: fit.Start{Labels: make([]int, n)},
		})
		require.NoError(t, err)
		return r
	}
	weighted, repeated := run(x, weights, 1), run(mat.NewDense(90, 2, copies), nil, 3)
	assert.Equal(t, prior, weighted.Prior)
	assert.Equal(t, repeated.Clusters, weighted.Clusters)
	assert.InDeltaSlice(t, repeated.Trace, weighted.Trace, 1e-9)
	assert.Equal(t, weighted.Trace, run(x, weights, 2).Trace)
	assert.Equal(t, []int{-1, repeated.Labels[0], repeated.Labels[1], repeated.Labels[3]}, weighted.Labels[:4])

	together, err := weighted.CoClustering([]int{5, 0, 2, 7, 1})
	require.NoError(t, err)
	for a, i := range []int{5, 0, 2, 7, 1} {
		for b, j := range []int{5, 0, 2, 7, 1} {
			assert.Equal(t, weighted.Together(i, j), together.At(a, b))
		}
	}
	_, err = weighted.CoClustering([]int{60})
	assert.ErrorContains(t, err, "from 0 to 59")
}

func TestChainsRunOnUntilTheyAgree(t *testing.T) {
	x := blobs(90, func(i int, r []float64) []float64 { return []float64{r[0] - 5.5*float64(i%3), r[1] - 9*float64(i%3%2)} })
	r, err := Fit(t.Context(), x, nil, nil)
	require.NoError(t, err)
	sweeps := len(r.Trace) - r.BurnIn
	assert.Equal(t, fit.Converged, r.Status)
	assert.Greater(t, sweeps, firstSweeps)
	assert.GreaterOrEqual(t, r.Diagnostics.Clusters.Effective, float64(MinEffective))
	assert.Len(t, r.Samples, 200)
	assert.Less(t, r.ClusterCounts[1], 0.9)

	again, err := Fit(t.Context(), x, nil, &Settings{Threads: 1})
	require.NoError(t, err)
	assert.Equal(t, r.Chains, again.Chains)
	assert.Equal(t, r.Samples, again.Samples)

	cut, err := Fit(t.Context(), x, nil, &Settings{SweepLimit: 30})
	require.NoError(t, err)
	assert.Equal(t, fit.IterationLimit, cut.Status)
	assert.Len(t, cut.Trace, 36)
	assert.Equal(t, fit.NotConverged, cut.Warnings[0].Kind)
}

// Without splits and merges, each chain keeps the number of clusters that it began with.
func TestChainsThatKeepToTheirOwnModesHaveNotConverged(t *testing.T) {
	r, err := Fit(t.Context(), blobs(600, nil), nil, &Settings{
		Sweeps: 40, Without: fit.Moves, Prior: priors.Spec{MeanPrecision: 1e-20, Dof: 3, Scale: []float64{3}},
	})
	require.NoError(t, err)
	assert.Equal(t, fit.IterationLimit, r.Status)
	assert.Greater(t, r.Diagnostics.Disagreement, 0.5)
	assert.Contains(t, r.Warnings[0].Text, "disagree on the number of clusters")
}

func TestPredictiveIntegratesToOne(t *testing.T) {
	r, err := Fit(t.Context(), blobs(45, func(_ int, r []float64) []float64 { return r[:1] }), nil, &Settings{Sweeps: 50})
	require.NoError(t, err)
	assert.InDelta(t, 1, quad.Fixed(func(x float64) float64 { return r.Predictive.Prob([]float64{x}) }, math.Inf(-1), math.Inf(1), 4000, nil, 0), 1e-4)
	assert.Equal(t, r.Mixture.Len(), r.Density().Len())
}

func TestSweepsDoNotAllocate(t *testing.T) {
	for _, rounding := range [][]float64{nil, {0.1, 0.1}} {
		c := eightChain(t, eightModel(t, mixture.Full, rounding), []int{0, 1, 2, 3, 4, 5, 6, 7}, 0)
		assert.Zero(t, testing.AllocsPerRun(200, func() { _ = c.sweep(t.Context()) }))
	}
}

func TestErrors(t *testing.T) {
	x, stop := blobs(3, nil), errors.New("stop")
	for want, s := range map[string]Settings{
		"-1 sweeps":                      {Sweeps: -1},
		"burn-in of -2":                  {BurnIn: -2},
		"21 samples":                     {Sweeps: 5, Samples: 21},
		"65 chains":                      {Chains: 65},
		"both fixed and given a limit":   {Sweeps: 5, SweepLimit: 9},
		"discount is 1":                  {Weights: priors.PitmanYor{Concentration: 1, Discount: 1}},
		"only for the Dirichlet process": {Weights: priors.PitmanYor{Concentration: 1}, ConcentrationPrior: &priors.Gamma{Shape: 1, Rate: 1}},
		"mean of the dof":                {Hierarchy: &priors.Hierarchy{Dof: -1}},
		"not supported":                  {Covariance: mixture.VEV},
		"improper":                       {Prior: priors.Spec{Dof: 0.5}},
		"choose one":                     {Prior: priors.Spec{Concentration: 1}, ConcentrationPrior: &priors.Gamma{Shape: 1, Rate: 1}},
		"stop":                           {Hook: func(fit.Progress) error { return stop }},
	} {
		_, err := Fit(t.Context(), x, nil, &s)
		assert.ErrorContains(t, err, want)
	}
	_, err := Fit(t.Context(), x, []float64{1, 0.5, 1}, nil)
	assert.ErrorContains(t, err, "row 2 has the weight 0.5")
	_, err = Fit(t.Context(), x, []float64{1, 1e30, 1}, nil)
	assert.ErrorContains(t, err, "limit")
	_, err = Fit(t.Context(), mat.NewDense(2, 2, []float64{1, 2, 3, math.NaN()}), nil, nil)
	assert.ErrorContains(t, err, "column 2 has missing values")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = Fit(ctx, x, nil, &Settings{Hook: func(p fit.Progress) error {
		cancel()
		_, err := p.Mixture()
		return err
	}})
	assert.ErrorIs(t, err, context.Canceled)
}
