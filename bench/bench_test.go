package main

import (
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

func output(t *testing.T, args ...string) (string, error) {
	var out strings.Builder
	err := run(t.Context(), append([]string{"-quick"}, args...), &out, io.Discard)
	return out.String(), err
}

func testBench(t *testing.T) *bench {
	b, err := newBench(t.Context(), options{}, io.Discard)
	require.NoError(t, err)
	t.Cleanup(b.close)
	return b
}

func TestOurSideRunsAlone(t *testing.T) {
	t.Chdir("..")
	text, err := output(t, "-ours", "separated", "csv", "mpi", "hard", "ari", "anomaly")
	require.NoError(t, err, text)
	assert.Contains(t, text, "| Python | left out by -ours |")
	assert.Regexp(t, `\| 150 × 3, K = 3, full \| 1.00 \| – \| – \| [\d.]+ .?s \|`, text)
	assert.Contains(t, text, "| `vb` | 6 of 6 (100.0%) | none |")
	assert.Contains(t, text, "| iris | 3 | 0.")
	// Three totals, eight times a count, a mean and a scatter in two columns, and a flag.
	assert.Contains(t, text, "| 1 | 480 bytes |")
}

func TestWhatIsMissingIsReported(t *testing.T) {
	text, err := output(t, "-peers", t.TempDir(), "csv", "digits")
	require.ErrorContains(t, err, "incomplete")
	assert.Contains(t, text, "| Python | **missing** |")
	assert.Contains(t, text, "**Problem:** the Python peer is missing")
	assert.Contains(t, text, "**Problem:** the data set digits is missing")

	_, err = output(t, "iterations")
	assert.ErrorContains(t, err, `no suite "iterations"`)
}

func TestPeersAreHeldOnlyToAVX2(t *testing.T) {
	base := []string{"HOME=h", "OPENBLAS_CORETYPE=Nehalem", "OPENBLAS_L2_SIZE=512"}
	assert.Equal(t, []string{"HOME=h", "OMP_NUM_THREADS=4", "OPENBLAS_NUM_THREADS=4"}, contender{python, 4, false}.environment(base))
	assert.Contains(t, contender{python, 4, true}.environment(base), "OPENBLAS_CORETYPE=Haswell")
}

func TestSavedDataReadBack(t *testing.T) {
	b := testBench(t)
	p, err := newProblem(shape{40_000, 3, 2, mixture.Tied, overlapping}, 1)
	require.NoError(t, err)
	require.NoError(t, b.saveProblem(p))
	read, err := dataset.Read(t.Context(), b.path(dataFile), nil)
	require.NoError(t, err)
	assert.Equal(t, p.x.RawMatrix().Data, read.X.RawMatrix().Data)
}

func TestSeedDrawsOddShapes(t *testing.T) {
	assert.NotEqual(t, iterationShapes(overlapping, 1), iterationShapes(overlapping, 2))
	for _, s := range iterationShapes(overlapping, 3)[9:] {
		assert.Equal(t, []int{1, 1, 1}, []int{s.n % 2, s.d % 2, s.k % 2}, s)
	}
}

func TestDifferentWorkIsAProblem(t *testing.T) {
	b := testBench(t)
	assert.InDelta(t, 1e-9, b.agree("sum", -1000, math.NaN(), -1000.000001, math.NaN()), 1e-12)
	assert.Empty(t, b.problems)
	b.agree("sum", -1000, -1000, -1001)
	assert.Len(t, b.problems, 1)
}

func TestJudge(t *testing.T) {
	c := synthetic.Case{Name: "control", Sample: synthetic.Sample{Labels: []int{0, 0, 1, 1, synthetic.Outlier}}}
	right, split, mixed := []int{1, 1, 0, 0, 0}, []int{0, 2, 1, 1, 0}, []int{0, 1, 1, 1, 0}
	assert.Empty(t, judge(c, right))
	assert.NotEmpty(t, judge(c, split))
	c.Name = "zero_inflated"
	assert.Empty(t, judge(c, split))
	assert.NotEmpty(t, judge(c, mixed))
}

func TestScorecard(t *testing.T) {
	var card scorecard
	add := func(ours *mle.Result, theirs float64) {
		card.add(cell{structure: mixture.VEV, k: 2, ours: ours}, theirs, 0.5, func(r *mle.Result) float64 { return theirs - r.BIC })
	}
	for _, theirs := range []float64{9, 9.6, 11, math.NaN()} {
		add(&mle.Result{BIC: 10}, theirs)
	}
	add(&mle.Result{BIC: 1, Collapsed: []int{0}}, 10)
	assert.Equal(t, scorecard{compared: 4, ahead: 1, aside: 1, misses: []string{"VEV 2: 1.00 behind", "VEV 2: collapsed"}}, card)
}

func TestCells(t *testing.T) {
	assert.Equal(t, "2.50 ms, **12.0×**", reading{seconds: 0.0025}.beside(reading{seconds: 0.03}))
	assert.Equal(t, "2.50 ms", reading{seconds: 0.0025}.beside(nothing))
	assert.Equal(t, "1.50 s (2)", perIteration(reading{seconds: 1}, reading{seconds: 7, threads: 2}, 4).String())
	assert.Equal(t, absent, perIteration(reading{seconds: 2}, reading{seconds: 1}, 4).String())
	assert.Equal(t, "1,020,003", english.Thousands(1_020_003))
}
