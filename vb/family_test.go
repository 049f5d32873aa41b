package vb_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

// heavyRows returns three Student-t groups in turn, in d columns, and then some columns of four
// levels that follow the group 70% of the time.
func heavyRows(seed uint64, n, d, coded int, gap, dof, missing float64) (x *mat.Dense, labels []int) {
	random := rand.New(rand.NewPCG(seed, 7))
	x = mat.NewDense(n, d+coded, nil)
	for i := range n {
		labels = append(labels, i%3)
		u := distuv.Gamma{Alpha: dof / 2, Beta: dof / 2, Src: random}.Rand()
		for j := range d + coded {
			value := gap*float64((i+j)%3) + random.NormFloat64()/math.Sqrt(u)
			if j >= d {
				if value = float64(i % 3); random.Float64() > 0.7 {
					value = float64(random.IntN(4))
				}
			}
			if j > 0 && random.Float64() < missing {
				value = math.NaN()
			}
			x.Set(i, j, value)
		}
	}
	return x, labels
}

func fourLevels(columns int) (levels categorical.Levels) {
	for range columns {
		levels = append(levels, 4)
	}
	return levels
}

func TestOtherFamiliesNeverFall(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		d, coded := 1+random.IntN(4), random.IntN(3)
		x, _ := heavyRows(seed, 40+random.IntN(200), d, coded, 3, 4, 0.15*float64(seed%2))
		structure := []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical}[seed/2%4]
		control := fit.Control{Without: fit.Moves | fit.Acceleration, MaxIterations: 25, Tolerance: fit.NoTolerance, Restarts: 1}
		result, err := vb.Fit(t.Context(), x, nil, &vb.Settings{MaxComponents: 3, Covariance: structure, Family: fit.StudentT, Levels: fourLevels(coded), Control: control})
		require.NoError(t, err, "seed %d", seed)
		fittest.NeverFalls(t, result.Trace)
		e := result.ELBO
		assert.InDelta(t, result.Trace[len(result.Trace)-1], e.Total+e.LogHyperprior, 1e-8)
		assert.InDelta(t, e.Total, e.Likelihood+e.Assignments+e.Entropy+e.Weights+e.Means+e.Precisions+e.Categories, 1e-8)

		byEM, err := mle.Fit(t.Context(), x.Slice(0, x.RawMatrix().Rows, 0, d), nil, &mle.Settings{Components: 2, Covariance: structure, Family: fit.StudentT, Control: control})
		require.NoError(t, err, "seed %d", seed)
		fittest.NeverFalls(t, byEM.Trace)
	}
}

// The bound is recomputed from the posterior alone, with u integrated out by quadrature.
func TestStudentAndCategoryBoundMatchesANaiveOne(t *testing.T) {
	x, labels := heavyRows(1, 60, 2, 1, 4, 4, 0)
	result, err := vb.Fit(t.Context(), x, nil, &vb.Settings{Family: fit.StudentT, Levels: fourLevels(1), Control: fittest.Steps(5, fit.Start{Labels: labels})})
	require.NoError(t, err)
	q := result.Posterior
	want, scores := -q.Weights.KL, make([]float64, 3)
	for k, c := range q.Components {
		want -= c.KL(q.Prior) + q.Categories.Prior[0].Update(q.Categories.Counts[k][0]).KL(q.Categories.Prior[0])
	}
	for i := range 60 {
		row := x.RawRowView(i)
		for k, c := range q.Components {
			y := mat.NewVecDense(2, floats.SubTo(make([]float64, 2), row[:2], c.Mean))
			distance := mat.Inner(y, mat.NewDense(2, 2, c.Precision.Mean()), y) + 2/c.MeanPrecision
			prior := distuv.Gamma{Alpha: q.Dof[k] / 2, Beta: q.Dof[k] / 2}
			mass := quad.Fixed(func(logU float64) float64 {
				u := math.Exp(logU)
				return u * prior.Prob(u) * u * math.Exp(-u*distance/2)
			}, -15, 4, 400, nil, 0)
			level := q.Categories.Prior[0].Update(q.Categories.Counts[k][0]).ExpectedLog()[int(row[2])]
			scores[k] = q.Weights.ExpectedLog[k] + c.ExpectedLogPeak() + 1/c.MeanPrecision + math.Log(mass) + level
		}
		want += floats.LogSumExp(scores)
	}
	assert.InDelta(t, want, result.ELBO.Total, 1e-7)
}

func TestStudentAndCategoryDensityHasMassOne(t *testing.T) {
	x, _ := heavyRows(2, 200, 1, 1, 6, 5, 0)
	result, err := vb.Fit(t.Context(), x, nil, &vb.Settings{Family: fit.StudentT, Levels: fourLevels(1), Weights: priors.StickBreaking{Concentration: 1}})
	require.NoError(t, err)
	var mass float64
	for level := range 4 {
		mass += quad.Fixed(func(s float64) float64 {
			return math.Exp(result.Density().LogProb([]float64{math.Sinh(s), float64(level)})) * math.Cosh(s)
		}, -14, 14, 3000, nil, 0)
	}
	assert.InDelta(t, 1, mass, 1e-6)
}

func TestStudentFitsFindTheGroupsAndTheirTails(t *testing.T) {
	x, labels := heavyRows(3, 3000, 3, 0, 12, 4, 0.05)
	bayes, err := vb.Fit(t.Context(), x, nil, &vb.Settings{Family: fit.StudentT})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{4, 4, 4}, bayes.Posterior.Dof, 1)
	byEM, err := mle.Fit(t.Context(), x, nil, &mle.Settings{Components: 3, Family: fit.StudentT})
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{4, 4, 4}, byEM.Tails.Dof, 1)
	assert.Equal(t, 2+3*(3+6+1), byEM.Parameters)
	prediction, err := byEM.Density().Predict(t.Context(), x)
	require.NoError(t, err)
	assert.InDelta(t, floats.Sum(prediction.LogDensity), byEM.LogLikelihood, 1e-7)
	agreement, err := compare.ARI(labels, prediction.Cluster)
	require.NoError(t, err)
	assert.Greater(t, agreement, 0.98)

	// The same rows again leave a converged fit where it is.
	nextBayes, err := bayes.Update(t.Context(), x, nil, fit.Schedule{Population: 3000, Step: 0.5}, 0)
	require.NoError(t, err)
	assert.InDeltaSlice(t, bayes.Posterior.Dof, nextBayes.Posterior.Dof, 0.01)
	assert.InDelta(t, bayes.ELBO.Total, nextBayes.ELBO.Total, 0.05)
	nextEM, err := byEM.Update(t.Context(), x, nil, fit.Schedule{Population: 3000, Step: 0.5}, 0)
	require.NoError(t, err)
	assert.InDeltaSlice(t, byEM.Tails.Dof, nextEM.Tails.Dof, 0.01)
	assert.InDelta(t, byEM.LogLikelihood, nextEM.LogLikelihood, 0.05)
}

func TestCategoriesFindGroupsThatTheNumbersDoNotShow(t *testing.T) {
	x, labels := heavyRows(4, 600, 2, 6, 0, 100, 0.05)
	result, err := vb.Fit(t.Context(), x, nil, &vb.Settings{Levels: fourLevels(6)})
	require.NoError(t, err)
	prediction, err := result.Density().Predict(t.Context(), x)
	require.NoError(t, err)
	agreement, err := compare.ARI(labels, prediction.Cluster)
	require.NoError(t, err)
	assert.Greater(t, agreement, 0.9)
	next, err := result.Update(t.Context(), x, nil, fit.Schedule{Population: 600, Step: 0.5}, 0)
	require.NoError(t, err)
	assert.InDelta(t, result.ELBO.Total, next.ELBO.Total, 0.05)
}
