package pass

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

// collect returns a visitor that stores each row's responsibilities and then its log normaliser.
func collect(dst *mat.Dense) func(*Tile) {
	_, columns := dst.Dims()
	return func(tile *Tile) {
		for i, logNormalizer := range tile.LogNormalizer {
			for k := range columns - 1 {
				dst.Set(tile.First+i, k, tile.Resp[k*tile.Stride+i])
			}
			dst.Set(tile.First+i, columns-1, logNormalizer)
		}
	}
}

func (p *problem) checkScores(t *testing.T) {
	n, _ := p.x.Dims()
	p.labels = nil
	want, scores := make([]expectation, n), make([]float64, p.scores())
	for i := range want {
		want[i] = p.expect(i)
		if i < 10 {
			near(t, want[i].logNormalizer, p.ScoreRow(scores, p.x.RawRowView(i)), 1+math.Abs(want[i].logNormalizer), "a row's log normaliser")
			for k, score := range want[i].scores {
				near(t, score, scores[k], 1+math.Abs(score), "a row's score")
			}
		}
	}
	eachKernel(t, func(t *testing.T) {
		scanned, scored := mat.NewDense(n, p.scores()+1, nil), mat.NewDense(n, p.scores()+1, nil)
		require.NoError(t, p.load(t).Scan(background, p.Scorer, 0, collect(scanned)))
		require.NoError(t, Score(background, p.x, p.Scorer, 3, collect(scored)))
		require.True(t, mat.Equal(scanned, scored))
		for i, e := range want {
			for k, r := range e.resp {
				near(t, r, scored.At(i, k), 1, "a responsibility")
			}
			near(t, e.logNormalizer, scored.At(i, len(e.resp)), 1+math.Abs(e.logNormalizer), "a log normaliser")
		}
	})
}

func TestScoresAgreeWithTheReference(t *testing.T) {
	for seed := range uint64(150) {
		p := randomProblem(1000 + seed)
		p.Tails = Tails(seed % 3)
		if slices.ContainsFunc(p.Components, func(c Component) bool { return !c.diagonal() }) {
			p.Tails = min(p.Tails, Student)
		}
		t.Run(fmt.Sprint(seed), p.checkScores)
	}
}

func TestProductOfManyTailsDoesNotOverflow(t *testing.T) {
	p := newProblem(1, 40, 400, 3, diagonal, 500)
	p.Tails = IndependentStudent
	p.x.Set(3, 7, 1e120)
	p.checkScores(t)
}

func TestStudentOfHugeDofIsGaussian(t *testing.T) {
	p := newProblem(2, 20, 4, 2, diagonal, 2).withHoles(rand.New(rand.NewPCG(1, 1)), 0.3)
	want, got := mat.NewDense(20, 3, nil), mat.NewDense(20, 3, nil)
	require.NoError(t, Score(background, p.x, p.Scorer, 1, collect(want)))
	p.Components[0].Dof, p.Components[1].Dof = 1e15, 1e16
	for _, p.Tails = range []Tails{Student, IndependentStudent} {
		require.NoError(t, Score(background, p.x, p.Scorer, 1, collect(got)))
		assert.True(t, mat.EqualApprox(want, got, 1e-12))
	}
}

func TestLogIntegralOnBothSidesOfItsSeries(t *testing.T) {
	for _, dof := range []float64{0.01, 3, 55, 59, 61, 200} {
		assert.InDelta(t, logKernelMass(Student, dof, 3)-logKernelMass(Student, dof, 2), logIntegral(Student, &Component{Dof: dof}, 3), 2e-13)
	}
}

func TestScanGivesWeights(t *testing.T) {
	p := newProblem(3, 300, 2, 2, full, 2).weighted(rand.New(rand.NewPCG(1, 1)))
	var weights []float64
	require.NoError(t, p.load(t).Scan(background, p.Scorer, 1, func(tile *Tile) { weights = append(weights, tile.Weight...) }))
	assert.Equal(t, p.weights, weights)
}

func TestScoreChecksItsRows(t *testing.T) {
	p := newProblem(4, 300, 2, 2, full, 2)
	p.x.Set(280, 1, math.Inf(1))
	assert.ErrorContains(t, Score(background, p.x, p.Scorer, 1, func(*Tile) {}), "row 281, column 2")
	assert.ErrorContains(t, Score(background, p.x.T(), p.Scorer, 1, nil), "the data have 300")
	assert.NoError(t, Score(background, &mat.Dense{}, p.Scorer, 1, nil))
}

func TestCompleteRowAllocatesNothing(t *testing.T) {
	p, scores := newProblem(5, 1, 6, 4, diagonal, 2), make([]float64, 4)
	for _, p.Tails = range []Tails{Gaussian, Student, IndependentStudent} {
		assert.Zero(t, testing.AllocsPerRun(10, func() { p.ScoreRow(scores, p.x.RawRowView(0)) }))
	}
}
