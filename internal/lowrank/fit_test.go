package lowrank_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

func factors(n, d, k, rank int, shared bool) synthetic.Sample {
	return fittest.Must(synthetic.Factors(synthetic.FactorDesign{Rows: n, Columns: d, Components: k, Separation: 1, Rank: rank, Shared: shared}, 1))
}

func requireClusters(t *testing.T, result fit.Result, sample synthetic.Sample) {
	t.Helper()
	require.NotNil(t, result.Common().LowRank)
	ari, _ := fittest.Score(t, result, sample)
	require.Greater(t, ari, 0.98)
}

// The values are scikit-learn's, from testdata/factors.py.
func TestOneComponentIsFactorAnalysis(t *testing.T) {
	for i, want := range []float64{-3624.1217906, -3477.0425590, -3414.1359636} {
		result, err := mle.Fit(t.Context(), fittest.Bundled("wine").X, nil, &mle.Settings{Components: 1, Rank: i + 1, Control: fit.Control{Tolerance: 1e-10}})
		require.NoError(t, err)
		assert.InDelta(t, want, result.LogLikelihood, 1e-4)
		assert.Equal(t, 13*(i+3)-i*(i+1)/2, result.Parameters)
	}
}

func TestDefaultFitsFindTheClustersAndTheirStructure(t *testing.T) {
	for _, shared := range []bool{true, false} {
		sample := factors(300, 120, 3, 2, shared)
		for _, result := range []fit.Result{
			fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil)), fittest.Must(dpmm.Fit(t.Context(), sample.X, nil, nil)),
			fittest.Must(mle.Fit(t.Context(), sample.X, nil, nil)), fittest.Must(mle.Fit(t.Context(), sample.X, nil, &mle.Settings{Components: 3})),
		} {
			requireClusters(t, result, sample)
			o := result.Common()
			_, c := o.LowRank.Density.Parameters()
			assert.Equal(t, shared, slices.Equal(c[0].Loadings, c[1].Loadings) && slices.Equal(c[0].Loadings, c[2].Loadings))
			assert.Equal(t, []int{2, 2, 2}, o.LowRank.Density.Ranks())
			assert.InEpsilon(t, floats.Sum(fittest.Must(result.Density().Predict(t.Context(), sample.X)).LogDensity), o.LogLikelihood, 1e-10)
			fittest.NeverFalls(t, o.Trace)
			if r, ok := result.(*vb.Result); ok {
				e := r.ELBO
				assert.InEpsilon(t, o.Trace[len(o.Trace)-1], e.Likelihood+e.Assignments+e.Entropy+e.Weights+e.Means+e.Precisions, 1e-12)
			}
		}
	}
}

func TestOneClusterStaysOne(t *testing.T) {
	for _, rank := range []int{0, 4} {
		result := fittest.Must(vb.Fit(t.Context(), factors(80, 400, 1, rank, true).X, nil, nil))
		assert.Equal(t, []int{rank}, result.LowRank.Density.Ranks())
	}
}

func TestUnitsGapsAndHeavyTailsDoNotHideTheClusters(t *testing.T) {
	sample, random := factors(200, 100, 3, 2, true), fittest.NewRand(1)
	plain := sample.X
	sample.X = fittest.Map(plain, func(j int, v float64) float64 { return math.Pow(10, float64(j%9-4)) * (v + 1e6) })
	requireClusters(t, fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil)), sample)

	sample.X = fittest.WithGaps(random, plain, 0.2)
	requireClusters(t, fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil)), sample)

	const dof = 5
	_, components := fittest.Must(mle.Fit(t.Context(), plain, nil, nil)).LowRank.Density.Parameters()
	for k := range components {
		components[k].Dof = dof
	}
	sample.X, sample.Labels = fittest.Must(mixture.NewLowRank([]float64{0.3, 0.3, 0.4}, components, 3)).Sample(450, random)
	result := fittest.Must(mle.Fit(t.Context(), sample.X, nil, &mle.Settings{Family: fit.StudentT}))
	requireClusters(t, result, sample)
	_, components = result.LowRank.Density.Parameters()
	for _, c := range components {
		assert.InDelta(t, dof, c.Dof, 1.5)
	}
}

func TestThreadsStreamsAndCheckpointsChangeNothing(t *testing.T) {
	x, weights := factors(400, 70, 3, 1, false).X, slices.Repeat([]float64{1, 2, 0, 1}, 100)
	want := fittest.Must(vb.Fit(t.Context(), x, weights, &vb.Settings{Control: fit.Control{Threads: 1}}))
	settings := &vb.Settings{Control: fit.Control{Threads: 3, Checkpoint: filepath.Join(t.TempDir(), "checkpoint")}}
	for range 2 {
		got := fittest.Must(vb.FitSource(t.Context(), fittest.Source{Dense: x, Weights: weights}, settings))
		assert.Equal(t, want.Trace, got.Trace)
		assert.Equal(t, want.LowRank.Sums, got.LowRank.Sums)
	}
}

func TestUpdatesComeNearTheFitOfAllRows(t *testing.T) {
	x := factors(1500, 80, 2, 2, false).X
	part := func(from, to int) mat.Matrix { return x.Slice(from, to, 0, 80) }
	heldOut := func(r fit.Result) float64 {
		return floats.Sum(fittest.Must(r.Density().Predict(t.Context(), part(1000, 1500))).LogDensity)
	}
	result := fittest.Must(vb.Fit(t.Context(), part(0, 100), nil, nil))
	first, all := heldOut(result), heldOut(fittest.Must(vb.Fit(t.Context(), part(0, 1000), nil, nil)))
	for from := 100; from < 1000; from += 100 {
		result = fittest.Must(result.Update(t.Context(), part(from, from+100), nil, fit.Schedule{Decay: 1}, 0))
	}
	assert.Less(t, all-heldOut(result), (all-first)/10)
}

func TestWhatTheSettingsDecide(t *testing.T) {
	wide, narrow := factors(60, 70, 2, 0, true).X, fittest.Bundled("iris").X
	assert.Nil(t, fittest.Must(vb.Fit(t.Context(), narrow, nil, nil)).LowRank)
	assert.Nil(t, fittest.Must(vb.Fit(t.Context(), wide, nil, &vb.Settings{Covariance: mixture.Full, MaxComponents: 1})).LowRank)
	assert.Equal(t, []int{3, 3}, fittest.Must(vb.Fit(t.Context(), wide, nil, &vb.Settings{Rank: 3})).LowRank.Density.Ranks())
	assert.Equal(t, 5, fittest.Must(mle.Fit(t.Context(), wide, nil, &mle.Settings{Components: 5})).Mixture.Len())
	for want, settings := range map[string]mle.Settings{
		"not supported with a noise component": {Covariance: mixture.LowRankStructure, Noise: true},
		"only low-rank covariances have a":     {Covariance: mixture.Diagonal, Rank: 2},
		"must be from 1 to 59":                 {Rank: 60},
		"more than the 60 rows":                {Components: 61},
	} {
		_, err := mle.Fit(t.Context(), wide, nil, &settings)
		assert.ErrorContains(t, err, want)
	}
	_, err := vb.Fit(t.Context(), mat.NewDense(8, 20_000, nil), nil, &vb.Settings{Covariance: mixture.Full})
	assert.ErrorContains(t, err, "use low-rank")
	_, err = mle.Fit(t.Context(), factors(40, 600, 2, 0, true).X, nil, &mle.Settings{Components: 2, Noise: true})
	assert.ErrorContains(t, err, "not supported with a noise component; ask for diag")
}

func TestNastyTablesGiveAFiniteFitOrACause(t *testing.T) {
	for seed := range 150 {
		random := fittest.NewRand(seed)
		n, d := fittest.Choose(random, 1, 2, 3, 7, 30), fittest.Choose(random, 1, 2, 5, 70)
		x := factors(n, d, 2, 1, true).X
		change := fittest.Choose(random,
			func(_ int, v float64) float64 { return v }, func(int, float64) float64 { return 3 },
			func(j int, v float64) float64 { return v * float64(j%2) }, func(_ int, v float64) float64 { return max(0, math.Round(v-2)) },
			func(_ int, v float64) float64 { return v * 1e100 }, func(_ int, v float64) float64 { return v * 1e-100 })
		if x = fittest.Map(x, change); random.IntN(3) == 0 {
			x.Set(0, 0, x.At(0, 0)*1e9)
		}
		if n > 3 && random.IntN(3) == 0 {
			x.SetRow(1, slices.Repeat([]float64{math.NaN()}, d))
			x.SetRow(2, x.RawRowView(3))
		}
		family := fittest.Choose(random, fit.Gaussian, fit.StudentT)
		bayes, err := vb.Fit(t.Context(), x, nil, &vb.Settings{Covariance: mixture.LowRankStructure, Family: family})
		require.NoError(t, err, "seed %d", seed)
		fittest.NeverFalls(t, bayes.Trace)
		em, err := mle.Fit(t.Context(), x, nil, &mle.Settings{Covariance: mixture.LowRankStructure, Family: family, Components: 1 + random.IntN(min(n, 3))})
		if err != nil {
			require.ErrorContains(t, err, "ask for fewer", "seed %d", seed)
			continue
		}
		require.False(t, math.IsNaN(em.BIC) || math.IsInf(em.BIC, 0), "seed %d", seed)
	}
}

func TestClustersThatTheFirstAxesMiss(t *testing.T) {
	behindFactors := fittest.Must(synthetic.Factors(synthetic.FactorDesign{Rows: 120, Columns: 300, Components: 3, Separation: 0.6, Rank: 14, Shared: true}, 1))
	inUnevenUnits := fittest.Must(synthetic.Factors(synthetic.FactorDesign{Rows: 300, Columns: 300, Components: 3, Separation: 0.35}, 1))
	inUnevenUnits.X = fittest.Map(inUnevenUnits.X, func(j int, v float64) float64 { return v * math.Exp(math.Sin(float64(j))) })
	for _, sample := range []synthetic.Sample{behindFactors, inUnevenUnits} {
		requireClusters(t, fittest.Must(auto.Fit(t.Context(), sample.X, nil, nil)), sample)
	}
}

func TestAutoAllowsForRowsOfUnevenScale(t *testing.T) {
	sample, random := factors(300, 100, 3, 1, true), fittest.NewRand(1)
	assert.False(t, fittest.Must(auto.Fit(t.Context(), sample.X, nil, nil)).LowRank.Student)
	for i := range sample.Labels {
		floats.Scale(math.Exp(random.NormFloat64()/2), sample.X.RawRowView(i))
	}
	assert.True(t, fittest.Must(auto.Fit(t.Context(), sample.X, nil, nil)).LowRank.Student)
}

// Each class is a curved sheet, which Gaussian components would tile.
func TestCurvedClassesAreKeptWhole(t *testing.T) {
	const n, d, classes = 600, 130, 3
	random := fittest.NewRand(1)
	normals := func(rows, columns int) *mat.Dense {
		return fittest.Map(mat.NewDense(rows, columns, nil), func(int, float64) float64 { return random.NormFloat64() })
	}
	sample := synthetic.Sample{X: normals(n, d), Labels: make([]int, n)}
	places, bends := normals(classes, d), normals(6*classes, d)
	for i := range n {
		class, u, v := i%classes, random.NormFloat64(), random.NormFloat64()
		sample.Labels[i] = class
		floats.AddScaled(sample.X.RawRowView(i), 3, places.RawRowView(class))
		for l, value := range []float64{u, v, u * v, math.Abs(u), math.Sin(2 * v), math.Cos(2 * u)} {
			floats.AddScaled(sample.X.RawRowView(i), value, bends.RawRowView(6*class+l))
		}
	}
	result := fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil))
	assert.Equal(t, fit.IterationLimit, result.Status)
	assert.Len(t, result.Trace, 1)
	ari, _ := fittest.Score(t, result, sample)
	assert.Greater(t, ari, 0.7)
	assert.LessOrEqual(t, result.Mixture.Len(), 6)

	free := fittest.Must(vb.Fit(t.Context(), sample.X, nil, &vb.Settings{Control: fit.Control{Tolerance: 1e-4}}))
	assert.Greater(t, free.ELBO.Total, result.ELBO.Total)
}

// Gaussian components would tile these classes, and so would communities.
func TestSkewedClassesAreKeptWhole(t *testing.T) {
	sample := factors(800, 130, 2, 3, true)
	sample.X = fittest.Map(sample.X, func(_ int, v float64) float64 { return math.Exp(v / 4) })
	result := fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil))
	assert.Equal(t, fit.IterationLimit, result.Status)
	assert.Contains(t, fittest.Warning(result, fit.NotConverged).Text, "not Gaussian")
	assert.Len(t, result.Trace, 1)
	requireClusters(t, result, sample)

	free := fittest.Must(vb.Fit(t.Context(), sample.X, nil, &vb.Settings{Control: fit.Control{Tolerance: 1e-4}}))
	assert.Greater(t, free.ELBO.Total, result.ELBO.Total)
}

func TestCountsAndRepeatedRowsGiveOneFit(t *testing.T) {
	x := fittest.Must(synthetic.Factors(synthetic.FactorDesign{Rows: 60, Columns: 80, Components: 3, Separation: 0.3, Rank: 3}, 1)).X
	counts := slices.Repeat([]float64{1, 3, 2, 1}, 15)
	counts[7] = 40
	var repeated [][]float64
	for i, count := range counts {
		repeated = append(repeated, slices.Repeat([][]float64{x.RawRowView(i)}, int(count))...)
	}
	for k := 2; k <= 4; k++ {
		settings := &mle.Settings{Components: k, Covariance: mixture.LowRankStructure}
		want := fittest.Must(mle.Fit(t.Context(), fittest.Stack(repeated), nil, settings))
		got := fittest.Must(mle.Fit(t.Context(), x, counts, settings))
		assert.InEpsilon(t, want.LogLikelihood, got.LogLikelihood, 1e-6)
		assert.InDeltaSlice(t, want.Mixture.Weights(), got.Mixture.Weights(), 1e-6)
	}
}

func TestCommunitiesDoNotCutUpOneGaussian(t *testing.T) {
	assert.Equal(t, 1, fittest.Must(vb.Fit(t.Context(), factors(2000, 80, 1, 1, true).X, nil, nil)).Mixture.Len())
}

func TestClassesThatCrossStayApart(t *testing.T) {
	sample := fittest.Must(synthetic.Factors(synthetic.FactorDesign{Rows: 1000, Columns: 100, Components: 7, Separation: 0.01, Rank: 16}, 1))
	requireClusters(t, fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil)), sample)
}
