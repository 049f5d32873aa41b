package lowrank_test

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

func TestAFitReadsItsRowsInPlace(t *testing.T) {
	const n, d = 2000, 1000
	x := factors(n, d, 2, 1, true).X
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	fittest.Must(auto.Fit(t.Context(), x, nil, &auto.Settings{Control: fit.Control{Threads: 1}}))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2*8*n*d), "all that is allocated, garbage included")
}

func TestNoFitChangesItsRowsOrDependsOnTheirLayout(t *testing.T) {
	const n, d = 600, 70
	plain := factors(n, d+1, 2, 1, true).X
	for _, roomy := range []*mat.Dense{plain, fittest.WithGaps(fittest.NewRand(1), plain, 0.01)} {
		strided := roomy.Slice(0, n, 0, d)
		x := mat.DenseCopyOf(strided)
		for _, method := range []func(mat.Matrix) (fit.Result, error){
			func(x mat.Matrix) (fit.Result, error) { return auto.Fit(t.Context(), x, nil, nil) },
			func(x mat.Matrix) (fit.Result, error) { return vb.Fit(t.Context(), x, nil, nil) },
			func(x mat.Matrix) (fit.Result, error) {
				return mle.Fit(t.Context(), x, nil, &mle.Settings{Components: 2})
			},
			func(x mat.Matrix) (fit.Result, error) { // which rules a low rank out
				return mle.Fit(t.Context(), x, nil, &mle.Settings{Components: 1, Ridge: 0.1})
			},
		} {
			result := fittest.Must(method(x))
			require.True(t, floats.Same(mat.DenseCopyOf(strided).RawMatrix().Data, x.RawMatrix().Data))
			assert.Equal(t, fittest.Must(method(strided)).Common().Trace, result.Common().Trace)
			assert.Equal(t, fittest.Must(result.Density().Predict(t.Context(), strided)), fittest.Must(result.Density().Predict(t.Context(), x)))
		}
	}
}

func TestAnOffsetCostsNoClusters(t *testing.T) {
	sample := factors(600, 100, 3, 2, true)
	plain := sample.X
	for _, offset := range []float64{1e7, 1e14} {
		sample.X = fittest.Map(plain, func(j int, v float64) float64 { return offset + v*float64(min(j, 1)) })
		requireClusters(t, fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil)), sample)
	}
}

func TestAFarComponentKeepsItsDigits(t *testing.T) {
	const d, far = 500, 1 << 30
	near := mixture.FactorAnalyser{Mean: make([]float64, d), Loadings: make([]float64, d), Noise: make([]float64, d)}
	x := mat.NewDense(2, d, nil)
	for j := range d {
		near.Noise[j] = 1 + float64(j%7)/3
		x.Set(0, j, float64(j%5-2))
		x.Set(1, j, float64(j%5-2)+far)
	}
	other := near
	other.Mean = floats.SubTo(make([]float64, d), x.RawRowView(1), x.RawRowView(0))
	density := fittest.Must(mixture.NewLowRank([]float64{0.5, 0.5}, []mixture.FactorAnalyser{near, other}, 2))
	got := fittest.Must(density.Predict(t.Context(), x)).LogDensity
	assert.InDelta(t, got[0], got[1], 1e-9)

	x.Set(1, d-1, math.Inf(1))
	_, err := density.Predict(t.Context(), x)
	assert.ErrorContains(t, err, "row 2, column 500")
}

func TestAShortStudentFitHasTheScaleOfALongOne(t *testing.T) {
	const n, d, dof = 400, 200, 6
	_, components := fittest.Must(mle.Fit(t.Context(), factors(n, d, 1, 2, true).X, nil, nil)).LowRank.Density.Parameters()
	components[0].Dof = dof
	x, _ := fittest.Must(mixture.NewLowRank([]float64{1}, components, 1)).Sample(n, fittest.NewRand(1))
	after := func(iterations int) mixture.FactorAnalyser {
		settings := &mle.Settings{Components: 1, Family: fit.StudentT, Control: fit.Control{MaxIterations: iterations}}
		_, fitted := fittest.Must(mle.Fit(t.Context(), x, nil, settings)).LowRank.Density.Parameters()
		return fitted[0]
	}
	assert.InEpsilon(t, floats.Sum(components[0].Noise), floats.Sum(after(2).Noise), 0.1)
	assert.InDelta(t, dof, after(2).Dof, 1)
}
