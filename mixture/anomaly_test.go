package mixture

import (
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func TestFalseAlarmRateHoldsForAWrongModel(t *testing.T) {
	const n, trials = 400_000, 400
	truth := randomMixture(seeded(99), Full, 4, 2, 0)
	fresh, _ := truth.Sample(n, seeded(-1))
	for _, model := range densities()[1:3] {
		scores := must(new(Detector).score(t.Context(), model, fresh))
		slices.Sort(scores)
		var mean, within float64
		for seed := range trials {
			heldOut, _ := truth.Sample(2000, seeded(seed))
			threshold := must(Calibrate(t.Context(), model, heldOut, 0.05)).Threshold()
			rate := 1 - float64(sort.SearchFloat64s(scores, threshold))/n
			mean += rate / trials
			if rate >= 0.04 && rate <= 0.06 {
				within += 1.0 / trials
			}
		}
		t.Logf("mean rate %.4f, from 4%% to 6%% in %.3f of trials", mean, within)
		// The rate is Beta(100, 1901), which is within a point of 5% with probability 0.96.
		assert.InDelta(t, 0.96, within, 0.03)
		assert.InDelta(t, 0.05, mean, 0.0015)
	}
}

func TestThresholdIsTheConformalQuantile(t *testing.T) {
	m := must(New(Full, []float64{1}, [][]float64{{0}}, [][]float64{{1}}))
	heldOut := mat.NewDense(99, 1, nil)
	for i := range 99 {
		heldOut.Set(i, 0, float64(99-i))
	}
	detector := must(Calibrate(t.Context(), m, heldOut, 0.29))
	assert.InEpsilon(t, -m.LogProb([]float64{71}), detector.Threshold(), 1e-14)
	found := must(detector.Detect(t.Context(), mat.NewDense(4, 1, []float64{0, 71, 71.5, 1000})))
	assert.Equal(t, []float64{1, 0.30, 0.29, 0.01}, found.PValue)
	assert.Equal(t, []bool{false, false, true, true}, found.Anomalous)
}

func TestThresholdOnTheNoiseFloorIsRefused(t *testing.T) {
	m := must(NewWithNoise(Full, []float64{0.9}, [][]float64{{0}}, [][]float64{{1}}, Noise{Weight: 0.1, Min: []float64{-1000}, Max: []float64{1000}}))
	heldOut, _ := m.Sample(2000, seeded(1))
	require.ErrorContains(t, errorOf(Calibrate(t.Context(), m, heldOut, 0.05)), "no row could be flagged")
	found := must(must(Calibrate(t.Context(), m, heldOut, 0.15)).Detect(t.Context(), mat.NewDense(2, 1, []float64{0, 1e6})))
	assert.Equal(t, []bool{false, true}, found.Anomalous)
}
