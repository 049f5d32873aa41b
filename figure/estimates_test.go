package figure

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyTheLargestGroupsOfRanksAreJoined(t *testing.T) {
	assert.Equal(t, [][2]int{{0, 2}, {2, 3}}, alikeGroups([]float64{1.2, 1.5, 2, 2.9, 5}, 1))
	assert.Empty(t, alikeGroups([]float64{1, 2}, 1))
	_, err := CriticalDifference([]string{"a", "b"}, []float64{1, math.NaN()}, 1)
	assert.Error(t, err)
}

func TestAnEstimateWithoutAValueKeepsItsLine(t *testing.T) {
	f, err := Estimates(Axis{Log: true}, []Estimate{{Name: "first", Value: 2, Low: -1, High: 3}, {Name: "second", Value: math.NaN()}})
	require.NoError(t, err)
	var svg strings.Builder
	require.NoError(t, f.Encode(&svg, SVG))
	assert.Contains(t, svg.String(), ">second<")
	assert.NotContains(t, svg.String(), "NaN")
}
