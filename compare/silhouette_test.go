package compare

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func silhouetteOf(t *testing.T, x mat.Matrix, weights []float64, labels []int, settings *SilhouetteSettings) float64 {
	t.Helper()
	s, err := NewSilhouette(t.Context(), x, weights, settings)
	require.NoError(t, err)
	score, err := s.Score(labels)
	require.NoError(t, err)
	return score
}

// sortedBlobs returns n rows in three clusters, one cluster after another.
func sortedBlobs(n int) (*mat.Dense, []int) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, labels := mat.NewDense(n, 4, nil), make([]int, n)
	x.Apply(func(i, _ int, _ float64) float64 {
		labels[i] = 3 * i / n
		return rng.NormFloat64() + float64(2*labels[i])
	}, x)
	return x, labels
}

func TestSilhouetteOfASample(t *testing.T) {
	x, labels := sortedBlobs(1500)
	sampled := silhouetteOf(t, x, nil, labels, &SilhouetteSettings{MaxRows: 400, Threads: 1})
	assert.InDelta(t, silhouetteOf(t, x, nil, labels, nil), sampled, 0.03)

	s, err := NewSilhouette(t.Context(), x, nil, &SilhouetteSettings{MaxRows: 400, Threads: 3})
	require.NoError(t, err)
	var few []int
	for _, row := range s.Rows() {
		few = append(few, labels[row])
	}
	require.Len(t, few, 400)
	again, err := s.Score(few)
	require.NoError(t, err)
	assert.InDelta(t, sampled, again, 0)
}

func TestSilhouetteOfRowsWithNothingInCommon(t *testing.T) {
	// Each cluster has width 2, so that is also the distance between them.
	nan := math.NaN()
	x := mat.NewDense(4, 2, []float64{0, nan, math.Sqrt2, nan, nan, 0, nan, math.Sqrt2})
	assert.InDelta(t, 0, silhouetteOf(t, x, nil, []int{0, 0, 1, 1}, nil), 1e-15)
}

func TestSilhouetteErrors(t *testing.T) {
	x := mat.NewDense(2, 1, []float64{0, 1})
	s, err := NewSilhouette(t.Context(), x, nil, nil)
	require.NoError(t, err)
	_, err = s.Score([]int{4, 4})
	require.ErrorIs(t, err, ErrOneCluster)
	_, err = s.Score([]int{4})
	require.ErrorContains(t, err, "1 labels were given for 2 rows")
	_, err = NewSilhouette(t.Context(), x, []float64{0, 0}, nil)
	require.ErrorContains(t, err, "all weights are zero")
	_, err = NewSilhouette(t.Context(), (*mat.Dense)(nil), nil, nil)
	require.ErrorContains(t, err, "no rows")
	_, err = NewSilhouette(t.Context(), x, nil, &SilhouetteSettings{MaxRows: 1e6})
	require.ErrorContains(t, err, "MaxRows")
	x.Set(1, 0, math.Inf(1))
	_, err = NewSilhouette(t.Context(), x, nil, nil)
	require.ErrorContains(t, err, "row 2, column 1")
}

func BenchmarkSilhouette(b *testing.B) {
	x, labels := sortedBlobs(3000)
	var s *Silhouette
	b.Run("New", func(b *testing.B) {
		for b.Loop() {
			s, _ = NewSilhouette(b.Context(), x, nil, nil)
		}
	})
	b.Run("Score", func(b *testing.B) {
		for b.Loop() {
			_, _ = s.Score(labels)
		}
	})
}

func ExampleSilhouette() {
	x := mat.NewDense(4, 1, []float64{0, 1, 10, 11})
	s, err := NewSilhouette(context.Background(), x, nil, nil)
	if err != nil {
		panic(err)
	}
	good, _ := s.Score([]int{0, 0, 1, 1})
	bad, _ := s.Score([]int{0, 1, 0, 1})
	fmt.Printf("%.2f %.2f\n", good, bad)
	// Output: 0.90 -0.45
}
