package paired_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/experiments/internal/paired"
)

func TestAgainstR(t *testing.T) {
	var r struct {
		Tests []struct {
			Differences, T []float64
			Sign           float64
		}
		P, Holm []float64
		Ranks   []struct {
			Scores [][]float64
			paired.Ranking
		}
	}
	text, err := os.ReadFile("testdata/r.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &r))
	require.NotEmpty(t, r.Tests)

	for _, c := range r.Tests {
		d := paired.Mean(c.Differences)
		assert.InEpsilonSlice(t, c.T, []float64{d.Value, d.Low, d.High, d.P}, 1e-10)
		assert.InEpsilon(t, c.Sign, paired.Median(c.Differences).P, 1e-10)
	}
	adjusted := paired.Holm(append(r.P, math.NaN()))
	assert.InEpsilonSlice(t, r.Holm, adjusted[:len(r.P)], 1e-10)
	assert.True(t, math.IsNaN(adjusted[len(r.P)]))
	for _, c := range r.Ranks {
		got := paired.Rank(c.Scores)
		assert.InEpsilonSlice(t, c.Mean, got.Mean, 1e-10)
		assert.InEpsilon(t, c.P, got.P, 1e-10)
		assert.InEpsilon(t, c.Critical, got.Critical, 1e-7) // the accuracy of R's ptukey
	}
}

func TestWhereStudentsTIsNotDefined(t *testing.T) {
	constant := paired.Mean([]float64{2, 2, 2, 2})
	assert.Equal(t, paired.Sign, constant.Test)
	assert.InDelta(t, 2.0/16, constant.P, 1e-15)
	assert.InDelta(t, 1, paired.Mean([]float64{0, 0, 0}).P, 0)
	assert.True(t, math.IsNaN(paired.Mean([]float64{1, math.NaN()}).P))

	failures := paired.Mean([]float64{math.Inf(-1), math.Inf(-1), math.Inf(-1), 1, 3, math.NaN()})
	assert.Equal(t, []any{paired.Sign, -1, 2.0, 2}, []any{failures.Test, failures.Side, failures.Value, failures.N})
}

func TestTheIntervalOfAShareCovers(t *testing.T) {
	const trials = 4000
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range [][2]float64{{0.4, 0.02}, {0.2, 0.2}, {0.1, 0.6}} { // the chances of +1 and of -1
		var covered float64
		for range trials {
			differences := make([]float64, 30)
			for i := range differences {
				if u := random.Float64(); u < c[0] {
					differences[i] = 1
				} else if u < c[0]+c[1] {
					differences[i] = -1
				}
			}
			if d := paired.Share(differences); d.Low <= c[0]-c[1] && c[0]-c[1] <= d.High {
				covered++
			}
		}
		assert.InDelta(t, 0.95, covered/trials, 0.02, c)
	}
}
