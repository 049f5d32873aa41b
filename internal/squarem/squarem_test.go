package squarem_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/squarem"
)

func TestALeapLandsOnTheLimitOfAGeometricSequence(t *testing.T) {
	const limit, rate = 7, 0.99
	points := []float64{limit + 1, limit + rate, limit + rate*rate}
	var path squarem.Path
	path.Add(3, points[0], points[1], points[2])
	assert.InDelta(t, 1/(1-rate), path.Length(), 1e-6)
	factors := squarem.Factors(path.Length())
	assert.InDelta(t, limit, floats.Dot(factors[:], points), 1e-8)
}

func TestTheReachFollowsTheOutcomes(t *testing.T) {
	var reach squarem.Reach
	assert.Equal(t, []float64{4, 2.5, 1.75}, slices.Collect(squarem.Lengths(reach.Limit())))
	for _, step := range []struct {
		length float64
		kept   bool
	}{{4, true}, {16, true}, {64, false}, {16, true}} {
		assert.Equal(t, step.length, reach.Limit())
		reach.Judge(step.length, step.kept)
	}
}
