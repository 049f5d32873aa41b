package kmeans_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/kmeans"
)

// lloyd makes one step, and returns the centres of the labels and the inertia about them. It
// then relabels the rows.
func lloyd(rows [][]float64, labels []int, k int) (centres [][]float64, inertia float64) {
	for _, group := range fittest.Groups(fittest.Stack(rows), labels, k) {
		centre := make([]float64, len(rows[0]))
		for _, row := range group {
			floats.AddScaled(centre, 1/float64(len(group)), row)
		}
		centres = append(centres, centre)
	}
	for i, row := range rows {
		nearest := math.Inf(1)
		for c, centre := range centres {
			if distance := floats.Distance(row, centre, 2); distance < nearest {
				nearest, labels[i] = distance, c
			}
		}
		inertia += nearest * nearest
	}
	return centres, inertia
}

func TestTextbookIsLloydsAlgorithm(t *testing.T) {
	for seed := range 10 {
		sample, k := fittest.Overlapping(fittest.NewRand(seed))
		got, err := kmeans.Fit(t.Context(), sample.X, nil, &kmeans.Settings{Control: fittest.Steps(6, fit.Start{Labels: sample.Labels})})
		require.NoError(t, err)
		var centres [][]float64
		var inertia float64
		for step := range 6 {
			centres, inertia = lloyd(fittest.Rows(sample.X), sample.Labels, k)
			assert.InEpsilon(t, -inertia, got.Trace[step], 1e-12)
		}
		_, means, _ := got.Mixture.Parameters()
		fittest.Close(t, slices.Concat(centres...), slices.Concat(means...), 1e-12, "centres")
		assert.InEpsilon(t, inertia, got.Inertia, 1e-12)
		assert.Equal(t, sample.Labels, fittest.Clusters(t, got, sample.X))
		for c, group := range fittest.Groups(sample.X, sample.Labels, k) {
			assert.Equal(t, float64(len(group)), got.Sizes[c])
		}

		resumed := fittest.Must(kmeans.Fit(t.Context(), sample.X, nil, &kmeans.Settings{Control: fittest.Steps(1, fit.Start{Model: got.Mixture})}))
		_, inertia = lloyd(fittest.Rows(sample.X), sample.Labels, k)
		assert.InEpsilon(t, inertia, resumed.Inertia, 1e-12)
	}
}

// The values are those of scikit-learn's KMeans(k, n_init=200, tol=0).
func TestElbowOfIris(t *testing.T) {
	got, err := kmeans.Elbow(t.Context(), fittest.Bundled("iris").X, nil, &kmeans.Settings{Components: 5, Control: fit.Control{Restarts: 200}})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{681.3706, 152.3480, 78.8514, 57.2285, 46.4462}, got, 1e-4)
}

func TestMovesFindEveryOneOfManyClusters(t *testing.T) {
	sample := fittest.Blobs(1, 2, 12, slices.Repeat([]int{30}, 40)...)
	got, err := kmeans.Fit(t.Context(), sample.X, nil, &kmeans.Settings{Components: 40, Control: fit.Control{Restarts: 1, Start: fit.Start{Method: fit.RandomRows}}})
	require.NoError(t, err)
	_, truth := lloyd(fittest.Rows(sample.X), sample.Labels, 40)
	assert.LessOrEqual(t, got.Inertia, truth*(1+1e-9))
	assert.NotEmpty(t, got.Moves)
}

func TestARareFarGroupInLargeDataGetsACentre(t *testing.T) {
	for seed := range 3 {
		sample := fittest.Blobs(seed, 2, 10, 40_000, 40_000)
		for i := range 3 {
			sample.X.SetRow(1000*i, []float64{2000, 2000 + float64(i)})
		}
		result, err := kmeans.Fit(t.Context(), sample.X, nil, &kmeans.Settings{Components: 3})
		require.NoError(t, err)
		assert.Equal(t, 3.0, result.Sizes[2])
	}
}
