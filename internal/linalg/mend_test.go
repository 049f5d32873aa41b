package linalg

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhitenMendedChangesOnlyWhatWasLost(t *testing.T) {
	w, sound := make([]float64, 4), []float64{2e20, 1e10, 1e10, 2}
	logDet, ok := WhitenMended(w, sound, 2)
	require.True(t, ok)
	assert.InDelta(t, math.Log(3e20), logDet, 1e-12)
	assert.Equal(t, []float64{2e20, 1e10, 1e10, 2}, sound)

	for _, far := range []float64{1e15, 1e40} { // the identity is nearly lost, and wholly
		lost := []float64{far + 1, far, far, far + 1}
		logDet, ok = WhitenMended(w, lost, 2)
		require.True(t, ok)
		assert.InDelta(t, math.Log(2*far*(1+leastResidual*far)), logDet, 0.05)
	}

	_, ok = WhitenMended(w, []float64{1, 2, 2, 1}, 2)
	assert.False(t, ok)
}
