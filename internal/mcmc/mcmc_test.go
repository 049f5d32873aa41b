package mcmc

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAgreesWithThePackagePosterior(t *testing.T) {
	text, err := os.ReadFile("testdata/reference.json")
	require.NoError(t, err)
	var cases map[string]struct {
		RHat, Effective, StdErr float64
		Chains                  [][]float64
	}
	require.NoError(t, json.Unmarshal(text, &cases))
	require.Len(t, cases, 4)
	for name, want := range cases {
		rHat, effective := Rank(want.Chains)
		_, stdErr := Mean(want.Chains)
		assert.InDelta(t, want.RHat, rHat, 1e-9, name)

		// It treats the last few lags, where the sum is cut off, a little differently.
		assert.InEpsilon(t, want.Effective, effective, 0.05, name)
		assert.InEpsilon(t, want.StdErr, stdErr, 0.025, name)
	}
}

func TestChainsThatNeverMove(t *testing.T) {
	at := func(value float64) []float64 { return slices.Repeat([]float64{value}, 101) }
	rHat, effective := Rank([][]float64{at(0.1), at(0.1)})
	assert.Equal(t, []float64{1, 200}, []float64{rHat, effective})

	rHat, effective = Rank([][]float64{at(2), at(3)})
	assert.Equal(t, float64(worstReduction), rHat)
	assert.Less(t, effective, 3.0)
}
