package mixture

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/lists"
)

func TestConditionalAgreesWithGonum(t *testing.T) {
	for seed, s := range Structures() {
		rng := seeded(seed)
		m := randomMixture(rng, s, 1, 5, 0)
		given := rng.Perm(5)[:1+seed%4]
		values := normals(rng, len(given), 1)
		want, _ := gonumNormal(m, 0).ConditionNormal(given, values, nil)
		got := must(m.Conditional(given, values))
		var covariance mat.SymDense
		want.CovarianceMatrix(&covariance)
		assert.InDeltaSlice(t, want.Mean(nil), got.ComponentMean(0), 1e-12)
		assert.True(t, mat.EqualApprox(&covariance, got.ComponentCovariance(0), 1e-12), s)
	}
}

func TestJointIsMarginalTimesConditional(t *testing.T) {
	for seed, s := range Structures() {
		for _, noise := range []float64{0, 0.3} {
			rng := seeded(seed)
			m, x := randomMixture(rng, s, 3, 5, noise), normals(rng, 5, 2)
			marginal, conditional := must(m.Marginal(3, 0)), must(m.Conditional([]int{3, 4, 0}, []float64{x[3], nan, x[0]}))
			x[4] = nan
			assert.InDelta(t, m.LogProb(x), marginal.LogProb([]float64{x[3], x[0]})+conditional.LogProb(x[1:3]), 1e-11, s)
			assert.Equal(t, []Structure{s.ofSubset(), s.ofSubset()}, []Structure{marginal.Structure(), conditional.Structure()})
		}
	}
}

func TestRegressionAgreesWithIntegration(t *testing.T) {
	for seed, s := range []Structure{Full, Diagonal, Full, EII} {
		noise, reach := 0.0, 25.0
		if seed >= 2 {
			noise, reach = 0.2, 8 // the edge of the box
		}
		m := randomMixture(seeded(seed), s, 3, 3, noise)
		x := mat.NewDense(3, 2, []float64{0.5, -1, nan, 1, nan, nan})
		r := must(m.Regress(t.Context(), x, []int{2, 0}, []int{1}, 0.9))
		for i := range 3 {
			joint := func(y float64) float64 { return m.Prob([]float64{x.At(i, 1), y, x.At(i, 0)}) }
			total, mean := integrate(joint, -reach, reach), r.Mean.At(i, 0)
			moment := func(power float64) float64 {
				return integrate(func(y float64) float64 { return math.Pow(y-mean, power) * joint(y) }, -reach, reach) / total
			}
			tolerance := 1e-10 + 1e-3*noise // the components reach a little past the box
			assert.InDelta(t, 0, moment(1), tolerance)
			assert.InEpsilon(t, math.Sqrt(moment(2)), r.StdDev.At(i, 0), tolerance)
			assert.InDelta(t, 0.05, integrate(joint, -reach, r.Lower.At(i, 0))/total, tolerance)
			assert.InDelta(t, 0.05, integrate(joint, r.Upper.At(i, 0), reach)/total, tolerance)
		}
	}
}

func TestIntervalsCoverAtTheirLevel(t *testing.T) {
	const n = 20_000
	m := randomMixture(seeded(1), Full, 4, 5, 0.05)
	all, _ := m.Sample(n, seeded(2))
	x := withHoles(seeded(3), all.Slice(0, n, 0, 3).(*mat.Dense), 0.2)
	r := must(m.Regress(t.Context(), x, []int{0, 1, 2}, []int{4, 3}, 0.8))
	serial := m.WithThreads(1).(*Mixture)
	require.True(t, mat.Equal(r.Upper, must(serial.Regress(t.Context(), x, []int{0, 1, 2}, []int{4, 3}, 0.8)).Upper))
	for j, target := range []int{4, 3} {
		covered := 0.0
		for i := range n {
			if y := all.At(i, target); y > r.Lower.At(i, j) && y < r.Upper.At(i, j) {
				covered++
			}
		}
		assert.InDelta(t, 0.8, covered/n, 0.01)
	}
}

func TestQuantilesOfFarApartComponents(t *testing.T) {
	m := must(New(Full, []float64{0.3, 0.7}, [][]float64{{0}, {1e9}}, [][]float64{{1e-12}, {4}}))
	normal := distuv.UnitNormal.Quantile
	assert.InEpsilon(t, 1e-6*normal(1e-12/0.3), must(m.Quantile(0, 1e-12)), 1e-10)
	assert.InEpsilon(t, 1e-6*normal(0.2/0.3), must(m.Quantile(0, 0.2)), 1e-10)
	assert.InDelta(t, 1e9+2*normal(0.6/0.7), must(m.Quantile(0, 0.9)), 1e-6)
	assert.InDelta(t, 1e9-2*normal(0x1p-40/0.7), must(m.Quantile(0, 1-0x1p-40)), 1e-6)
}

func TestImputeGivesConditionalMeans(t *testing.T) {
	for seed, s := range []Structure{Full, Tied, Spherical} {
		m := randomMixture(seeded(seed), s, 3, 4, 0.1*float64(seed))
		x, _ := m.Sample(200, nil)
		x = withHoles(seeded(1), x, 0.45)
		filled := must(m.Impute(t.Context(), x))
		for i := range 200 {
			row := x.RawRowView(i)
			observed, missing := splitMissing(row)
			require.Equal(t, lists.Pick(row, observed), lists.Pick(filled.RawRowView(i), observed))
			if len(missing) > 0 {
				require.InDeltaSlice(t, must(m.Conditional(observed, lists.Pick(row, observed))).Mean(nil), lists.Pick(filled.RawRowView(i), missing), 1e-12)
			}
		}
		assert.True(t, slices.ContainsFunc(x.RawMatrix().Data, math.IsNaN), "the input was changed")
	}
}

func TestRandomImputationKeepsTheCovariance(t *testing.T) {
	for _, s := range []Structure{Full, Diagonal} {
		m := randomMixture(seeded(1), s, 3, 3, 0.05)
		x, _ := m.Sample(100_000, nil)
		x = withHoles(seeded(2), x, 0.5)
		filled := must(m.ImputeRandom(t.Context(), x, seeded(3)))
		require.True(t, mat.Equal(filled, must(m.WithThreads(1).(*Mixture).ImputeRandom(t.Context(), x, seeded(3)))))
		var got, want mat.SymDense
		stat.CovarianceMatrix(&got, filled, nil)
		m.CovarianceMatrix(&want)
		assert.True(t, mat.EqualApprox(&got, &want, 0.05))
	}
}

func TestConditioningOnAFarValue(t *testing.T) {
	m := must(New(Diagonal, []float64{0.5, 0.5}, [][]float64{{0, 1}, {0, 2}}, [][]float64{{1e-100, 1}, {1e-90, 1}}))
	assert.Equal(t, []float64{0, 1}, must(m.Conditional([]int{0}, []float64{1e150})).Weights())
}

func TestBadQuestions(t *testing.T) {
	ctx, m, x := t.Context(), randomMixture(seeded(1), Full, 2, 2, 0), mat.NewDense(1, 1, nil)
	for want, err := range map[string]error{
		"at least one column":   errorOf(m.Marginal()),
		"no column of index 2":  errorOf(m.Marginal(2)),
		"0 values for 1":        errorOf(m.Conditional([]int{0}, nil)),
		"every column is given": errorOf(m.Conditional([]int{0, 1}, []float64{0, 0})),
		"holds +Inf":            errorOf(m.Conditional([]int{0}, []float64{math.Inf(1)})),
		"named twice":           errorOf(m.Regress(ctx, x, []int{0}, []int{0}, 0.9)),
		"intervals is 95":       errorOf(m.Regress(ctx, x, []int{0}, []int{1}, 95)),
		"one predictor":         errorOf(m.Regress(ctx, x, nil, []int{1}, 0.9)),
		"1 columns, want 2":     errorOf(m.Impute(ctx, x)),
		"row 2, column 1":       errorOf(m.Impute(ctx, mat.NewDense(2, 2, []float64{0, 0, 1e200, 0}))),
		"quantile at 1":         errorOf(m.Quantile(0, 1)),
		"alarm rate is 5":       errorOf(Calibrate(ctx, m, x, 5)),
		"it needs at least 19":  errorOf(Calibrate(ctx, m, mat.NewDense(18, 2, nil), 0.05)),
		"the density is nil":    errorOf(Calibrate(ctx, nil, x, 0.05)),
		"0 held-out rows":       errorOf(Calibrate(ctx, m, &mat.Dense{}, 0.05)),
	} {
		assert.ErrorContains(t, err, want)
	}
}

// BenchmarkImpute has a different pattern of missing values in nearly every row.
func BenchmarkImpute(b *testing.B) {
	m := randomMixture(seeded(1), Full, 8, 30, 0)
	x, _ := m.Sample(5000, nil)
	x = withHoles(seeded(2), x, 0.1)
	for b.Loop() {
		must(m.Impute(b.Context(), x))
	}
}

// The third column is the sum of the others to five digits, and the units lie far apart.
func TestImputingNearlyCollinearColumns(t *testing.T) {
	units, covariance := []float64{1e-80, 1, 1e80}, []float64{1, 0, 1, 0, 1, 1, 1, 1, 2 + 1e-10}
	for i := range covariance {
		covariance[i] *= units[i/3] * units[i%3]
	}
	m := must(New(Full, []float64{1}, [][]float64{{0, 0, 0}}, [][]float64{covariance}))
	filled := must(m.Impute(t.Context(), mat.NewDense(3, 3, []float64{nan, 2, 3e80, 1e-80, 2, nan, nan, nan, 3e80})))
	for i, want := range []float64{1, 2, 3, 1, 2, 3, 1.5, 1.5, 3} {
		assert.InEpsilon(t, want*units[i%3], filled.At(i/3, i%3), 1e-9)
	}
}
