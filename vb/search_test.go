package vb_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/vb"
)

func TestACoarseSearchFindsClustersAndLeavesShapes(t *testing.T) {
	fromOne := func(x mat.Matrix, coarse bool) *vb.Result {
		return fittest.Must(vb.Fit(t.Context(), x, nil, &vb.Settings{Control: fit.Control{Coarse: coarse, Start: fit.Start{Components: 1}}}))
	}
	sample := fittest.Blobs(1, 3, 8, 100, 100, 100, 100, 100)
	fittest.Recovers(t, fromOne(sample.X, true), sample)

	skewed := fittest.Map(fittest.Blobs(1, 2, 1, 2000).X, func(_ int, v float64) float64 { return math.Exp(v / 2) })
	assert.Equal(t, 1, fromOne(skewed, true).Mixture.Len())
	assert.Greater(t, fromOne(skewed, false).Mixture.Len(), 2)
}
