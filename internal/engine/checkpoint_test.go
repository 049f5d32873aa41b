package engine_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// A meteredSource counts the values that are read from it.
type meteredSource struct {
	*mat.Dense
	read atomic.Int64
}

func (s *meteredSource) ReadRows(dst []float64, first int) error {
	s.read.Add(int64(copy(dst, s.RawMatrix().Data[first*s.RawMatrix().Cols:])))
	return nil
}

func checkpointData(t *testing.T, n int) *mat.Dense {
	data, err := synthetic.Gaussians(synthetic.Design{Columns: 3, Components: 3, Rows: n, Separation: 3}, 1)
	require.NoError(t, err)
	return data.X
}

func assertSameFit(t *testing.T, want, got fit.Result) {
	t.Helper()
	_, wantMeans, wantCovariances := want.Common().Mixture.Parameters()
	_, means, covariances := got.Common().Mixture.Parameters()
	assert.Equal(t, []any{wantMeans, wantCovariances, want.Common().Trace}, []any{means, covariances, got.Common().Trace})
}

func readFile(t *testing.T, path string) []byte {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

func TestCheckpointResumesToTheSameBits(t *testing.T) {
	for name, spec := range map[string]method.Spec{
		"vb": {}, "dpmm": {Method: method.DPMM, Covariance: mixture.Diagonal}, "kmeans": {Method: method.KMeans, Components: 3},
		"mle": {Method: method.MLE, Components: 3, Noise: true}, "mle without K": {Method: method.MLE, Covariance: mixture.Tied},
	} {
		t.Run(name, func(t *testing.T) {
			x := checkpointData(t, 300)
			if name != "kmeans" {
				x.Set(5, 1, math.NaN())
			}
			want, err := spec.Fit(t.Context(), x, nil)
			require.NoError(t, err)

			spec.Checkpoint = filepath.Join(t.TempDir(), "checkpoint")
			calls, stop := 0, errors.New("stop")
			spec.Hook = func(fit.Progress) error {
				if calls++; calls >= 4 {
					return stop
				}
				return nil
			}
			_, err = spec.Fit(t.Context(), x, nil)
			require.ErrorIs(t, err, stop)
			spec.Hook = nil
			var sizes []int
			for _, spec.Threads = range []int{3, 1} {
				got, err := spec.Fit(t.Context(), x, nil)
				require.NoError(t, err)
				assertSameFit(t, want, got)
				sizes = append(sizes, len(readFile(t, spec.Checkpoint)))
			}
			assert.Greater(t, sizes[0], 500)
			assert.Equal(t, sizes[0], sizes[1], "a finished fit makes no pass again")
		})
	}
}

func TestCheckpointSavesThePassesAndSurvivesDamage(t *testing.T) {
	const n, iterations = 5000, 40
	src := &meteredSource{Dense: checkpointData(t, n)}
	spec := method.Spec{Method: method.MLE, Components: 3, Control: fit.Control{
		Without: fit.Textbook, MaxIterations: iterations, Tolerance: fit.NoTolerance, Checkpoint: filepath.Join(t.TempDir(), "checkpoint"),
	}}
	run := func() (result fit.Result, passes float64) {
		result, err := spec.FitSource(t.Context(), src)
		require.NoError(t, err)
		return result, float64(src.read.Swap(0)) / (3 * n)
	}
	want, afresh := run()
	whole := readFile(t, spec.Checkpoint)
	flipped := slices.Clone(whole)
	flipped[len(whole)/2] ^= 1
	for _, c := range []struct {
		content []byte
		saved   float64
	}{
		{whole, iterations}, {whole[:len(whole)-1], iterations - 1}, {append(slices.Clone(whole), make([]byte, 500)...), iterations},
		{flipped, iterations / 2}, {whole[:40], 0}, {whole[:5], 0}, {nil, 0},
	} {
		require.NoError(t, os.WriteFile(spec.Checkpoint, c.content, 0o600))
		got, passes := run()
		assertSameFit(t, want, got)
		assert.InDelta(t, c.saved, afresh-passes, 1.01)
		assert.Equal(t, whole, readFile(t, spec.Checkpoint))
	}
}

// A mirroredShard is one of two processes that hold the same rows.
type mirroredShard struct{ *meteredSource }

func (s mirroredShard) Group() rows.Group { return s }
func (mirroredShard) Rank() int           { return 0 }
func (mirroredShard) AllGather(values []float64) ([][]float64, error) {
	return [][]float64{slices.Clone(values), slices.Clone(values)}, nil
}

func TestCheckpointOfAnythingElseIsRefused(t *testing.T) {
	x, path := checkpointData(t, 100), filepath.Join(t.TempDir(), "checkpoint")
	base := method.Spec{Control: fit.Control{Checkpoint: path}}
	first, err := base.Fit(t.Context(), x, nil)
	require.NoError(t, err)
	content := readFile(t, path)

	for _, change := range []func(*method.Spec){
		func(s *method.Spec) { s.Seed = 1 },
		func(s *method.Spec) { s.Method = method.DPMM },
		func(s *method.Spec) { s.Prior = priors.Spec{Dof: 9} },
		func(s *method.Spec) { s.Start.Model = first.Common().Mixture },
	} {
		spec := base
		change(&spec)
		_, err = spec.Fit(t.Context(), x, nil)
		assert.ErrorContains(t, err, "other settings")
	}
	_, err = base.Fit(t.Context(), x, slices.Repeat([]float64{2}, 100))
	assert.ErrorContains(t, err, "other data")
	x.Set(99, 2, math.Nextafter(x.At(99, 2), 0))
	_, err = base.Fit(t.Context(), x, nil)
	assert.ErrorContains(t, err, "other data")
	_, err = base.FitSource(t.Context(), mirroredShard{&meteredSource{Dense: x}})
	assert.ErrorContains(t, err, "not supported under MPI")
	assert.Equal(t, content, readFile(t, path))

	require.NoError(t, os.WriteFile(path, []byte("notes\n"), 0o600))
	_, err = base.Fit(t.Context(), x, nil)
	assert.ErrorContains(t, err, "not a checkpoint")
	assert.Equal(t, "notes\n", string(readFile(t, path)))
	base.Checkpoint = t.TempDir()
	_, err = base.Fit(t.Context(), x, nil)
	assert.ErrorContains(t, err, "not a regular file")
}

// A summary from a checkpoint lies elsewhere in memory than one from a pass, and the rounding
// of a vector sum depends on that.
func TestReplayedKMeansHasTheSameBitsInAnyNumberOfColumns(t *testing.T) {
	for d := 4; d < 24; d++ {
		x := fittest.Blobs(d, d, 3, 30, 40, 50).X
		spec := method.Spec{Method: method.KMeans, Components: 2 + (d+1)%2}
		spec.Checkpoint = filepath.Join(t.TempDir(), "checkpoint")
		assertSameFit(t, fittest.Must(spec.Fit(t.Context(), x, nil)), fittest.Must(spec.Fit(t.Context(), x, nil)))
	}
}
