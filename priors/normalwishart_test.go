package priors_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// A setup is a random prior with groups of rows that share a precision: several if tied.
type setup struct {
	random    *rand.Rand
	structure mixture.Structure
	spec      priors.Spec
	prior     priors.NormalWishart
	groups    [][][]float64
	posterior priors.Tied
}

func eachSetup(t *testing.T, dims []int, check func(t *testing.T, s setup, d int)) {
	for i, structure := range fittest.Conjugate {
		for _, d := range dims {
			t.Run(fmt.Sprint(structure, d), func(t *testing.T) {
				form, tied, err := priors.FormOf(structure)
				require.NoError(t, err)
				s := setup{random: fittest.NewRand(10*d + i), structure: structure}
				s.spec = fittest.RandomPrior(s.random, structure, d)
				s.prior = fittest.Must(s.spec.NormalWishart(form, d))
				sample := fittest.Blobs(d, d, 2, 7, 3)
				if s.groups = fittest.Groups(sample.X, sample.Labels, 2); !tied {
					s.groups = s.groups[:1]
				}
				s.posterior = fittest.Must(s.prior.UpdateTied(momentsOf(s.groups)))
				check(t, s, d)
			})
		}
	}
}

func momentsOf(groups [][][]float64) (moments []rows.Moments) {
	for _, group := range groups {
		n, mean := float64(len(group)), make([]float64, len(group[0]))
		for _, row := range group {
			floats.AddScaled(mean, 1/n, row)
		}
		moments = append(moments, rows.Moments{Count: n, Mean: mean, Scatter: fittest.Flat(fittest.Scatter(group, mean))})
	}
	return moments
}

func TestUpdate(t *testing.T) {
	eachSetup(t, []int{1, 2, 5}, func(t *testing.T, s setup, d int) {
		means, scale := fittest.Posterior(s.spec, s.groups...)
		want, dof := fittest.Flat(scale), s.spec.Dof
		if s.structure.AxisAligned() {
			want = want[:d]
			for j := range want {
				if want[j] = scale.At(j, j); s.structure == mixture.Spherical {
					want[j] = scale.Trace() / float64(d)
				}
			}
		}
		for k, q := range s.posterior {
			fittest.Close(t, means[k], q.Mean, 1e-13, "mean")
			fittest.Close(t, want, q.Precision.Scale(), 1e-13, "scale")
			assert.InDelta(t, s.spec.MeanPrecision+float64(len(s.groups[k])), q.MeanPrecision, 1e-13)
			dof += float64(len(s.groups[k]))
		}
		assert.InDelta(t, dof, s.posterior[0].Precision.Dof(), 1e-13)
	})
}

func TestEvidenceIsTheClosedFormAndTheChainOfPredictives(t *testing.T) {
	eachSetup(t, []int{1, 2, 5}, func(t *testing.T, s setup, _ int) {
		want := fittest.LogEvidence(s.structure, s.spec, s.groups...)
		assert.InDelta(t, want, s.posterior.LogEvidence(s.prior), 1e-10)
		assert.InDelta(t, fittest.LogEvidence(s.structure, s.spec, s.groups[0]), fittest.Must(s.prior.LogEvidence(momentsOf(s.groups)[0])), 1e-10)

		chain, q := 0.0, s.prior
		for _, group := range s.groups {
			q.Mean, q.MeanPrecision = s.prior.Mean, s.prior.MeanPrecision // a new mean, with the precision so far
			for _, row := range group {
				chain += q.Predictive().LogProb(row)
				q = fittest.Must(q.Update(rows.MomentsOf(row, 1, s.structure.AxisAligned())))
			}
		}
		assert.InDelta(t, want, chain, 1e-10)
	})
}

// The same expectations must come out under gonum's samplers and under Rand.
func TestExpectationsAndKLAgreeWithSampling(t *testing.T) {
	eachSetup(t, []int{3}, func(t *testing.T, s setup, d int) {
		q, point := s.posterior[0], s.groups[0][0]
		before, after := fittest.NewPrecision(s.prior.Precision, d, nil), fittest.NewPrecision(q.Precision, d, s.random)
		byGonum := func(rand.Source) (means [][]float64, precision *mat.SymDense) {
			precision = after.Rand()
			for _, c := range s.posterior {
				means = append(means, fittest.Normal(c.Mean, c.MeanPrecision, precision, s.random).Rand(nil))
			}
			return means, precision
		}
		mean, offset := fittest.Sym(q.Precision.Mean(), d), mat.NewVecDense(d, floats.SubTo(make([]float64, d), point, q.Mean))
		want := map[string]float64{
			"first": mean.At(0, 0), "last": mean.At(2, 2), "corner": mean.At(0, 2), "log det": q.Precision.ExpectedLogDet(),
			"log density": q.ExpectedLogPeak() - mat.Inner(offset, mean, offset)/2, "predictive": 1,
			"KL of precision": q.Precision.KL(s.prior.Precision), "KL": s.posterior.KL(s.prior),
		}
		for _, draw := range []func(rand.Source) ([][]float64, *mat.SymDense){byGonum, s.posterior.Rand} {
			draws := fittest.Estimates{}
			for range 5000 {
				means, precision := draw(s.random)
				kl := after.LogProb(precision) - before.LogProb(precision)
				draws.Add("KL of precision", kl)
				for k, c := range s.posterior {
					kl += fittest.Normal(c.Mean, c.MeanPrecision, precision, nil).LogProb(means[k]) -
						fittest.Normal(s.prior.Mean, s.prior.MeanPrecision, precision, nil).LogProb(means[k])
				}
				logDensity := fittest.LogNormal(point, means[0], fittest.Inverse(precision))
				for name, v := range map[string]float64{
					"KL": kl, "first": precision.At(0, 0), "last": precision.At(2, 2), "corner": precision.At(0, 2),
					"log det": math.Log(mat.Det(precision)), "log density": logDensity, "predictive": math.Exp(logDensity - q.Predictive().LogProb(point)),
				} {
					draws.Add(name, v)
				}
			}
			draws.Agree(t, want, 0.08)
		}
	})
}

func TestImproveNeverLosesAndEndsAtAMaximum(t *testing.T) {
	eachSetup(t, []int{1, 2, 4}, func(t *testing.T, s setup, d int) {
		h := priors.Hyperprior{MeanPrecision: 0.5, Scale: true, Dof: 5, Decorrelation: float64(d)}
		sample := fittest.Blobs(d, d, 4, 20, 9, 14)
		groups := fittest.Groups(sample.X, sample.Labels, 3)
		measure := func(p priors.Spec) float64 {
			scale := fittest.Sym(p.Scale, d)
			logCorrelation := math.Log(mat.Det(scale))
			for j := range d {
				logCorrelation -= math.Log(scale.At(j, j))
			}
			return fittest.LogEvidence(s.structure, p, groups...) - p.MeanPrecision/h.MeanPrecision - p.Dof/h.Dof + h.Decorrelation*logCorrelation
		}
		p, trace := s.prior, []float64(nil)
		for range 600 {
			factors := []priors.Tied{fittest.Must(p.UpdateTied(momentsOf(groups)))}
			if s.structure != mixture.Tied {
				factors = nil
				for _, m := range momentsOf(groups) {
					factors = append(factors, priors.Tied{fittest.Must(p.Update(m))})
				}
			}
			trace = append(trace, measure(p.Spec(0)))
			require.InDelta(t, trace[len(trace)-1], fittest.LogEvidence(s.structure, p.Spec(0), groups...)+h.LogProb(p), 1e-9)
			require.Equal(t, p, priors.Hyperprior{}.Improve(p, factors), "nothing is to be learned")
			require.Equal(t, p.Precision.Dof(), priors.Hyperprior{Scale: true}.Improve(p, factors).Precision.Dof())
			p = h.Improve(p, factors)
		}
		fittest.NeverFalls(t, trace)
		for _, factor := range []float64{0.98, 1.02} {
			for _, nudged := range []priors.Spec{
				{MeanPrecision: factor * p.MeanPrecision}, {Dof: factor * p.Precision.Dof()},
				{Scale: floats.ScaleTo(make([]float64, len(p.Precision.Scale())), factor, p.Precision.Scale())},
			} {
				assert.Less(t, measure(nudged.Or(p.Spec(0))), measure(p.Spec(0)), "%+v", nudged)
			}
		}
	})
}

func TestImproperNormalWishart(t *testing.T) {
	proper := priors.Spec{Mean: []float64{0, 0}, MeanPrecision: 1, Dof: 2, Scale: []float64{1}}
	for _, c := range []struct {
		form priors.Form
		spec priors.Spec
		want string
	}{
		{priors.Full, priors.Spec{Dof: 1}, "dof is 1"},
		{priors.Diagonal, priors.Spec{Dof: math.Inf(1)}, "dof is +Inf"},
		{priors.Full, priors.Spec{MeanPrecision: -1}, "mean_precision is -1"},
		{priors.Full, priors.Spec{Mean: []float64{0, math.NaN()}}, "mean is NaN"},
		{priors.Full, priors.Spec{Mean: []float64{0}}, "mean has 1 entries"},
		{priors.Full, priors.Spec{Scale: []float64{1, 2, 3}}, "scale has 3 entries"},
		{priors.Full, priors.Spec{Scale: []float64{}}, "scale has 0 entries"},
		{priors.Full, priors.Spec{Scale: []float64{1, 2, 2, 1}}, "not positive definite"},
		{priors.Full, priors.Spec{Scale: []float64{1, 0.5, 0, 1}}, "not symmetric"},
		{priors.Diagonal, priors.Spec{Scale: []float64{1, 0.5, 0.5, 1}}, "must be diagonal"},
		{priors.Diagonal, priors.Spec{Scale: []float64{1, 0}}, "not positive definite"},
		{priors.Spherical, priors.Spec{Scale: []float64{1, 2}}, "multiple of the identity"},
		{priors.Spherical, priors.Spec{Scale: []float64{-1}}, "not positive definite"},
		{priors.Full, priors.Spec{Scale: []float64{math.Inf(1)}}, "not positive definite"},
	} {
		_, err := c.spec.Or(proper).NormalWishart(c.form, 2)
		assert.ErrorContains(t, err, c.want)
	}
	_, err := fittest.Must(proper.NormalWishart(priors.Full, 2)).Update(rows.MomentsOf([]float64{1, 2, 3}, 1, false))
	assert.ErrorContains(t, err, "do not fit a prior on 2 columns")
}
