package mixture

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// inUnits returns m with every column multiplied by a factor.
func inUnits(m *Mixture, factor float64) *Mixture {
	weights, means, covariances := m.Parameters()
	for k := range means {
		floats.Scale(factor, means[k])
		floats.Scale(factor*factor, covariances[k])
	}
	return must(New(m.Structure(), weights, means, covariances))
}

func without(x *mat.Dense, columns ...int) *mat.Dense {
	masked := mat.DenseCopyOf(x)
	for _, j := range columns {
		masked.SetCol(j, slices.Repeat([]float64{nan}, x.RawMatrix().Rows))
	}
	return masked
}

func flaggedShare(t *testing.T, d *Detector, x *mat.Dense) (share float64) {
	found := must(d.Detect(t.Context(), x))
	for i, anomalous := range found.Anomalous {
		require.Equal(t, found.PValue[i] <= d.rate, anomalous)
		if anomalous {
			share += 1 / float64(len(found.Anomalous))
		}
	}
	return share
}

// foreign is a Density that this package knows nothing about.
type foreign struct{ Density }

func TestFalseAlarmRateHoldsForEveryPatternInAnyUnits(t *testing.T) {
	for _, unit := range []float64{1e-3, 1e3} {
		truth, wrong := inUnits(randomMixture(seeded(1), Full, 3, 5, 0), unit), inUnits(randomMixture(seeded(2), Diagonal, 2, 5, 0), unit)
		heldOut, _ := truth.Sample(6000, seeded(3))
		fresh, _ := truth.Sample(4000, seeded(4))
		for _, c := range []struct {
			model Density
			gaps  float64
		}{{truth, 0}, {wrong, 0.15}, {foreign{wrong}, 0.15}, {truth, 0.7}} {
			detector := must(Calibrate(t.Context(), c.model, withHoles(seeded(5), heldOut, c.gaps), 0.05))
			for _, columns := range [][]int{nil, {0}, {1, 3}, {0, 1, 2, 4}} {
				assert.InDelta(t, 0.05, flaggedShare(t, detector, without(fresh, columns...)), 0.015, "%T, gaps %g, without %v", c.model, c.gaps, columns)
			}
			assert.Zero(t, flaggedShare(t, detector, without(fresh, 0, 1, 2, 3, 4)))
		}
	}
}

func TestRateHoldsWhereOneKindOfRowHasTheGaps(t *testing.T) {
	m := must(New(Diagonal, []float64{0.5, 0.5}, [][]float64{{0, 0}, {50, 0}}, [][]float64{{0.01, 1}, {9, 1}}))
	x, clusters := m.Sample(12_000, seeded(1))
	var gapped []float64
	for i, k := range clusters {
		if k == 1 {
			x.Set(i, 1, nan)
			gapped = append(gapped, 50+3*seeded(i).NormFloat64(), nan)
		}
	}
	assert.InDelta(t, 0.05, flaggedShare(t, must(Calibrate(t.Context(), m, x, 0.05)), mat.NewDense(len(gapped)/2, 2, gapped)), 0.015)
}

// counting is a Density that counts the rows that it scores.
type counting struct {
	Density
	rows *atomic.Int64
}

func (c counting) Predict(ctx context.Context, x mat.Matrix) (*Prediction, error) {
	n, _ := x.Dims()
	c.rows.Add(int64(n))
	return c.Density.Predict(ctx, x)
}

func TestPlainlyOrdinaryRowsAreRankedAmongFew(t *testing.T) {
	const n, rate = 300, 0.05
	m := randomMixture(seeded(1), Full, 2, 16, 0)
	heldOut, _ := m.Sample(4000, seeded(2))
	fresh, _ := m.Sample(n, seeded(3))
	fresh = withHoles(seeded(4), fresh, 0.3) // nearly every row has a pattern of its own
	scorer := counting{m, new(atomic.Int64)}
	found := must(must(Calibrate(t.Context(), scorer, heldOut, rate)).Detect(t.Context(), fresh))
	assert.Less(t, scorer.rows.Load(), int64(n*4000/4))

	for i := range n {
		_, gaps := splitMissing(fresh.RawRowView(i))
		reference := must(m.Predict(t.Context(), without(heldOut, gaps...))).LogDensity
		p := float64(1+floats.Count(func(l float64) bool { return -l >= found.Score[i] }, reference)) / 4001
		if assert.Equal(t, p <= rate, found.Anomalous[i]); p <= rate {
			assert.InDelta(t, p, found.PValue[i], 1e-12)
		}
		assert.InDelta(t, p, found.PValue[i], 0.25)
	}
}

func TestAForeignDensityNeedsRowsWithTheColumns(t *testing.T) {
	m := randomMixture(seeded(1), Full, 2, 2, 0)
	x, _ := m.Sample(100, nil)
	require.ErrorContains(t, errorOf(Calibrate(t.Context(), foreign{m}, without(x, 0), 0.05)), "only 0 held-out rows")
}

func TestFlagsOfPiledRowsDoNotDependOnUnits(t *testing.T) {
	var flags [][]bool
	for _, unit := range []float64{1e-4, 1e4} {
		c := must(NewComposite(Parts{
			Encoding: must(NewEncoding([]Column{{Piles: []float64{0}}, {}}, nil)),
			Numeric:  inUnits(randomMixture(seeded(1), Full, 2, 2, 0), unit), Tables: [][][]float64{{{0.7, 0.3}}, {{0.5, 0.5}}},
		}))
		heldOut, _ := c.Sample(500, seeded(1))
		fresh, _ := c.Sample(500, seeded(2))
		flags = append(flags, must(must(Calibrate(t.Context(), c, heldOut, 0.1)).Detect(t.Context(), fresh)).Anomalous)
	}
	assert.Equal(t, flags[0], flags[1])
}

func TestRegressionOfAFarRowIsFiniteOrAnError(t *testing.T) {
	x := mat.NewDense(1, 1, []float64{1e150})
	steep := func(slope float64) []float64 { return []float64{1, slope, slope, 2 * slope * slope} }
	m := must(New(Full, []float64{0.5, 0.5}, [][]float64{{0, 0}, {0, 0}}, [][]float64{steep(1e10), steep(-1e10)}))
	assert.InEpsilon(t, 1e160, must(m.Regress(t.Context(), x, []int{0}, []int{1}, 0.9)).StdDev.At(0, 0), 1e-12)

	m = must(New(Full, []float64{1}, [][]float64{{0, 0}}, [][]float64{{1e-200, 0.5, 0.5, 1e200}}))
	require.ErrorContains(t, errorOf(m.Regress(t.Context(), x, []int{0}, []int{1}, 0.9)), "overflows")
	require.ErrorContains(t, errorOf(m.Impute(t.Context(), mat.NewDense(1, 2, []float64{1e150, math.NaN()}))), "overflows")
}
