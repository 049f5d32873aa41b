package infer_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/family/gaussian"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/infer"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/rows"
)

// blobs returns rows from three groups in turn, with the given share of gaps.
func blobs(n int, gaps float64) (x *mat.Dense, labels []int) {
	random := rand.New(rand.NewPCG(1, 2))
	x = mat.NewDense(n, 3, nil)
	for i := range n {
		labels = append(labels, i%3)
		for j := range 3 {
			if x.Set(i, j, random.NormFloat64()+float64(8*((i+j)%3))); j > 0 && random.Float64() < gaps {
				x.Set(i, j, math.NaN())
			}
		}
	}
	return x, labels
}

func em(moments []rows.Moments, _ *infer.Model) (*infer.Model, error) {
	return &infer.Model{Weights: infer.Counts(moments), Components: gaussian.Estimate(moments)}, nil
}

// opaque hides that its components are Gaussian, and counts the tiles that it scores.
type opaque struct {
	family.Components
	tiles *atomic.Int64
}

func (o opaque) Score(t *family.Tile) {
	o.tiles.Add(1)
	o.Components.Score(t)
}

// penalised is EM for opaque Gaussians, with the penalty of BIC.
func penalised(tiles *atomic.Int64) infer.RuleFunc {
	return func(moments []rows.Moments, _ *infer.Model) (*infer.Model, error) {
		counts := infer.Counts(moments)
		if floats.Min(counts) < 10 {
			return nil, errors.New("too few rows")
		}
		return &infer.Model{Weights: counts, Components: opaque{gaussian.Estimate(moments), tiles}, Penalty: 5 * math.Log(600) * float64(len(counts))}, nil
	}
}

func TestGaussianRuleIsEM(t *testing.T) {
	x, labels := blobs(300, 0.2)
	control := fittest.Steps(8, fit.Start{Labels: labels})
	want, err := mle.Fit(t.Context(), x, nil, &mle.Settings{Control: control})
	require.NoError(t, err)
	got, err := infer.Fit(t.Context(), infer.RuleFunc(em), x, nil, &infer.Settings{Control: control})
	require.NoError(t, err)
	fittest.Close(t, want.Trace, got.Trace, 1e-12, "trace")
}

func TestAFamilyScoresAsTheFusedPassDoes(t *testing.T) {
	x, labels := blobs(300, 0.2)
	result, err := infer.Fit(t.Context(), penalised(new(atomic.Int64)), x, nil, &infer.Settings{Control: fittest.Steps(3, fit.Start{Labels: labels})})
	require.NoError(t, err)
	plain, err := infer.Fit(t.Context(), infer.RuleFunc(func([]rows.Moments, *infer.Model) (*infer.Model, error) {
		return &infer.Model{Weights: result.Model.Weights, Components: result.Model.Components.(opaque).Components}, nil
	}), x, nil, &infer.Settings{Control: fittest.Steps(1, fit.Start{Labels: labels})})
	require.NoError(t, err)
	assert.InDelta(t, plain.LogLikelihood, result.LogLikelihood, 1e-9)
	for i := range 20 {
		assert.InDelta(t, plain.Density().LogProb(x.RawRowView(i)), result.Density().LogProb(x.RawRowView(i)), 1e-11)
	}
	drawn, from := result.Density().Sample(200, rand.NewPCG(1, 1))
	prediction, err := result.Density().Predict(t.Context(), drawn)
	require.NoError(t, err)
	assert.Equal(t, from, prediction.Cluster)
}

func TestAFamilyGetsMovesThreadsAndCheckpoints(t *testing.T) {
	x, _ := blobs(600, 0)
	path := filepath.Join(t.TempDir(), "checkpoint")
	run := func(threads int, checkpoint string) (*infer.Result, int64) {
		var tiles atomic.Int64
		control := fit.Control{Start: fit.Start{Components: 1}, Threads: threads, Checkpoint: checkpoint}
		result, err := infer.Fit(t.Context(), penalised(&tiles), x, nil, &infer.Settings{Control: control})
		require.NoError(t, err)
		return result, tiles.Load()
	}
	want, all := run(1, "")
	assert.Equal(t, 3, want.Density().Len())
	fittest.NeverFalls(t, want.Trace)
	first, _ := run(3, path)
	again, fewer := run(2, path)
	assert.Equal(t, want.Trace, first.Trace)
	assert.Equal(t, want.Trace, again.Trace)
	assert.Less(t, fewer, all)
}

func TestFaultsOfARuleAreNamed(t *testing.T) {
	x, _ := blobs(60, 0)
	for want, spoil := range map[string]func(*infer.Model){
		"no components":     func(m *infer.Model) { m.Components = nil },
		"a weight for each": func(m *infer.Model) { m.Weights = m.Weights[1:] },
		"not negative":      func(m *infer.Model) { m.Weights[0] = -1 },
		"a penalty of NaN":  func(m *infer.Model) { m.Penalty = math.NaN() },
		"a score of NaN":    func(m *infer.Model) { m.Reweigh = func(t *family.Tile) { t.Line(0)[0] = math.NaN() } },
		"collapsed":         func(m *infer.Model) { clear(m.Components.(*gaussian.Components).Covariances[0]) },
	} {
		_, err := infer.Fit(t.Context(), infer.RuleFunc(func(moments []rows.Moments, _ *infer.Model) (*infer.Model, error) {
			m, _ := em(moments, nil)
			spoil(m)
			return m, nil
		}), x, nil, &infer.Settings{Components: 2, Exact: true})
		assert.ErrorContains(t, err, want)
	}
}
