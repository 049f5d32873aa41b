package vb_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

// withColumn returns the sample with one more column, made from each row.
func withColumn(sample synthetic.Sample, value func(row []float64) float64) synthetic.Sample {
	rows := fittest.Rows(sample.X)
	for i, row := range rows {
		rows[i] = append(slices.Clone(row), value(row))
	}
	sample.X = fittest.Stack(rows)
	return sample
}

func TestSurveyWeightsAndSharesGiveTheClustersOfTheRows(t *testing.T) {
	random := fittest.NewRand(1)
	for name, weight := range map[string]func(cluster int) float64{
		"shares":           func(int) float64 { return (0.5 + random.Float64()) / 600 },
		"whole":            func(int) float64 { return math.Round(3000 * math.Exp(random.NormFloat64()/3)) },
		"heavy tail":       func(int) float64 { return math.Exp(3 * random.NormFloat64()) },
		"whole heavy tail": func(int) float64 { return math.Round(100 / random.Float64()) },
		"by stratum":       func(k int) float64 { return []float64{1.5, 300, 300}[k] },
	} {
		for _, d := range []int{1, 2, 5} {
			for _, rounded := range []bool{false, true} {
				sample := fittest.Blobs(d, d, 9, 200, 200, 200)
				if rounded {
					sample.X = fittest.Map(sample.X, func(_ int, v float64) float64 { return math.Round(2 * v) })
				}
				var weights []float64
				for _, k := range sample.Labels {
					weights = append(weights, weight(k))
				}
				got, err := vb.Fit(t.Context(), sample.X, weights, nil)
				if d == 1 && rounded && err != nil { // too few cells lie at an edge to tell
					require.ErrorIs(t, err, fit.ErrAmbiguousWeights)
					got, err = vb.Fit(t.Context(), sample.X, weights, &vb.Settings{Control: fit.Control{Weighting: fit.Survey}})
				}
				require.NoError(t, err, "%s, %d columns, rounded %v", name, d, rounded)
				ari, _ := fittest.Score(t, got, sample)
				assert.Equal(t, 3, got.Mixture.Len(), "%s, %d columns, rounded %v", name, d, rounded)
				assert.Greater(t, ari, 0.95, "%s, %d columns, rounded %v", name, d, rounded)
			}
		}
	}
}

func TestSurveyWeightsGetAMeanOfOne(t *testing.T) {
	x := fittest.Blobs(1, 2, 8, 50, 50, 50).X
	for _, c := range []struct {
		kind         fit.Weighting
		weight, want float64
	}{{"", 0.001, 149}, {"", 0.5, 74.5}, {"", 7, 1043}, {fit.Survey, 7, 149}, {fit.Counts, 0.1, 14.9}} {
		weights, control := append(slices.Repeat([]float64{c.weight}, 149), 0), fit.Control{Weighting: c.kind}
		assert.InEpsilon(t, c.want, fittest.Must(vb.Fit(t.Context(), x, weights, &vb.Settings{Control: control})).Weight, 1e-12, "%+v", c)
		got := fittest.Must(mle.Fit(t.Context(), x, weights, &mle.Settings{Control: control}))
		assert.InEpsilon(t, c.want, got.Weight, 1e-12, "%+v", c)
		assert.True(t, c.kind == fit.Counts || got.Mixture.Len() == 3, "%+v", c)
	}
	_, err := vb.Fit(t.Context(), x, nil, &vb.Settings{Control: fit.Control{Weighting: "votes"}})
	assert.ErrorContains(t, err, "votes")
}

func TestWeightsThatHoldTheShapeAreKept(t *testing.T) {
	density := func(x, y float64) float64 { return math.Exp(-(x*x+y*y)/2) + math.Exp(-((x-6)*(x-6)+y*y)/2) }
	random := fittest.NewRand(1)
	for name, at := range map[string]func(i int) (x, y float64){
		"histogram":         func(i int) (x, y float64) { return float64(i%56)/4 - 4, float64(i/56)/4 - 4 },
		"importance sample": func(int) (x, y float64) { return 14*random.Float64() - 4, 8*random.Float64() - 4 },
	} {
		points, weights := mat.NewDense(56*32, 2, nil), make([]float64, 56*32)
		for i := range weights {
			x, y := at(i)
			points.SetRow(i, []float64{x, y})
			weights[i] = density(x, y)
		}
		floats.Scale(1/floats.Sum(weights), weights)
		assert.Equal(t, 2, fittest.Must(vb.Fit(t.Context(), points, weights, nil)).Mixture.Len(), name)
	}
}

func TestAnUnrelatedColumnOfCodesSplitsNothing(t *testing.T) {
	random := fittest.NewRand(1)
	for i, codes := range [][]float64{{0, 1, 5, 20}, {0, 1, 2, 5, 10, 20, 50, 100}, {1, 2, 3, 4, 99}, {0.5, 1.3, 7}} {
		sample := withColumn(fittest.Blobs(i, 3, 10, 200, 200, 200), func([]float64) float64 { return fittest.Choose(random, codes...) })
		fittest.Recovers(t, fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil)), sample)
		fittest.Recovers(t, fittest.Must(mle.Fit(t.Context(), sample.X, nil, &mle.Settings{Components: 3})), sample)
	}
}

func TestANearlyCollinearColumnKeepsItsPrecision(t *testing.T) {
	base, random := fittest.Blobs(1, 4, 10, 200, 200, 200), fittest.NewRand(1)
	for _, deviation := range []float64{1e-4, 1e-5, 2e-6} {
		sample := withColumn(base, func(row []float64) float64 { return row[0] + row[1] + deviation*random.NormFloat64() })
		added := -math.Log(2*math.Pi*math.E*deviation*deviation) / 2 // the entropy of the error, negated
		without := fittest.Must(mle.Fit(t.Context(), base.X, nil, &mle.Settings{Components: 3})).LogLikelihood
		likeliest := fittest.Must(mle.Fit(t.Context(), sample.X, nil, &mle.Settings{Components: 3}))
		assert.InDelta(t, added, (likeliest.LogLikelihood-without)/600, 0.1)
		assert.Empty(t, likeliest.Collapsed)
		assert.InDelta(t, added, (fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil)).LogLikelihood-without)/600, 0.1)
	}
}

func TestEnormousOutliersLeaveTheClusters(t *testing.T) {
	for i, size := range []float64{1e20, 9.97e36, 9e149} {
		sample := fittest.Blobs(i, 3, 8, 100, 100, 100)
		for row := range 1 + i {
			sample.X.SetRow(row, []float64{size, size, -size / float64(1+row)})
			sample.Labels[row] = synthetic.Outlier
		}
		got := fittest.Must(vb.Fit(t.Context(), sample.X, nil, nil))
		fittest.Recovers(t, got, sample)
		assert.Nil(t, fittest.Warning(got, fit.CollinearColumn))
		_, err := vb.Fit(t.Context(), sample.X, nil, &vb.Settings{Control: fit.Control{Without: fit.LearnedPrior}})
		assert.ErrorContains(t, err, "has outliers so far out")
	}
}
