package engine_test

import (
	"context"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/method"
)

var nastyTables = flag.Int("nasty", 600, "how many nasty tables to fit")

// Causes that a fit may give up for: at any settings, and only with features switched off.
const (
	ofTheData     = `large whole numbers|has no values|all weights are zero|too few distinct rows|k-means does not support|noise component took every row`
	ofTheSettings = `collapsed in iteration|a covariance has collapsed|covariance of the data, is singular|give a larger prior scale|not supported with labelled rows`
)

// nastyTable returns a few rows with some of: constant, copied and two-valued columns, extreme
// units, copied rows, gaps and extreme weights.
func nastyTable(random *rand.Rand) (x *mat.Dense, weights []float64) {
	n, d := fittest.Choose(random, 1, 2, 2, 3, 4, 5, 8, 13, 30), fittest.Choose(random, 1, 1, 2, 3, 6)
	x = mat.NewDense(n, d, nil)
	unit, mixed := fittest.Choose(random, 1, 1, 1, 1e-100, 1e100), random.IntN(6) == 0
	for j := range d {
		if mixed {
			unit = fittest.Choose(random, 1, 1e-8, 1e8, 1e-100, 1e100)
		}
		kind, offset := random.IntN(8), fittest.Choose(random, 0, 0, 0, 1, 1e9)
		for i := range n {
			value := random.NormFloat64()
			switch kind {
			case 0:
				value = 0
			case 1:
				value = float64(random.IntN(2))
			case 2:
				value = math.Exp(5 * value)
			}
			if x.Set(i, j, unit*(offset+value)); kind == 3 && j > 0 {
				x.Set(i, j, 3*x.At(i, j-1))
			}
		}
	}
	for range n * fittest.Choose(random, 0, 0, 0, 1, 3) {
		x.SetRow(random.IntN(n), x.RawRowView(random.IntN(n)))
	}
	levels := fittest.Choose(random, nil, nil, nil, nil, []float64{0, 1}, []float64{1e-12}, []float64{1e12}, []float64{1 / float64(n)}, []float64{0, 1e-9, 1, 1e9})
	for i := 0; i < n && levels != nil; i++ {
		weights = append(weights, fittest.Choose(random, levels...))
	}
	return fittest.WithGaps(random, x, fittest.Choose(random, 0, 0, 0, 0.2, 0.7)), weights
}

// nastySpec returns any model: half of the time at its defaults, and otherwise with any options.
func nastySpec(random *rand.Rand, x *mat.Dense) method.Spec {
	n, _ := x.Dims()
	spec := fittest.Choose(random, models()...)
	if random.IntN(2) == 0 {
		spec = method.Spec{Method: fittest.Choose(random, methods...)}
	}
	spec.Components = min(n, fittest.Choose(random, 1, 2, 3, 8))
	if random.IntN(2) == 0 {
		if bayesian(spec) {
			spec.Components = 0
		}
		return spec
	}
	spec.Without = fittest.Choose(random, 0, fit.Textbook, fit.Feature(random.Uint32())&fit.Textbook)
	spec.Noise = takes(spec, method.Noise) && random.IntN(3) == 0
	sample := synthetic.Sample{X: x, Labels: make([]int, n)}
	for i := range sample.Labels {
		sample.Labels[i] = random.IntN(spec.Components)
	}
	sample.Labels[0] = spec.Components - 1
	spec.Start = fittest.Choose(random, fit.Start{}, fit.Start{Method: fit.KMeans}, fit.Start{Method: fit.RandomRows}, fit.Start{Method: fit.Ward}, fit.Start{Labels: sample.Labels})
	if takes(spec, method.Labels) && spec.Start.Labels == nil && random.IntN(4) == 0 {
		for _, label := range sample.Labels {
			spec.Labels = append(spec.Labels, fittest.Choose(random, -1, label))
		}
	}
	return spec
}

func TestNastyTablesGiveAResultOrACause(t *testing.T) {
	for seed := range *nastyTables {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := fittest.NewRand(seed)
			x, weights := nastyTable(random)
			spec := nastySpec(random, x)
			t.Logf("%s %s, K %d, noise %t, labels %v, start %v, without %q, weights %v\n%.4g",
				spec.Method, spec.Covariance, spec.Components, spec.Noise, spec.Labels, spec.Start, spec.Without, weights, mat.Formatted(x))
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second) // only to end a hang
			defer cancel()
			var result fit.Result
			var err error
			require.NotPanics(t, func() { result, err = spec.Fit(ctx, x, weights) })
			if err != nil {
				causes := ofTheData
				if spec.Without != 0 || spec.Labels != nil {
					causes += "|" + ofTheSettings
				}
				require.Regexp(t, causes, err.Error())
				return
			}
			got := result.Common()
			fittest.NeverFalls(t, got.Trace)
			prediction, err := result.Density().Predict(ctx, x)
			require.NoError(t, err)
			require.False(t, floats.HasNaN(prediction.LogDensity) || floats.HasNaN(prediction.Probability), "prediction")
			require.Less(t, math.Abs(got.LogLikelihood), math.Inf(1), "log-likelihood")
		})
	}
}
