package mle_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
)

func mustFit(t *testing.T, x mat.Matrix, settings mle.Settings) *mle.Result {
	t.Helper()
	result, err := mle.Fit(t.Context(), x, nil, &settings)
	require.NoError(t, err)
	return result
}

func TestAgreesWithScikitLearn(t *testing.T) {
	var cases []struct {
		Structure                      mixture.Structure
		Iterations                     int
		Ridge, LogLikelihood, AIC, BIC float64
		Weights, Means, Covariances    []float64
	}
	require.NoError(t, json.Unmarshal(fittest.Must(os.ReadFile("testdata/em.json")), &cases))
	require.Len(t, cases, 12)
	x := fittest.Bundled("iris").X
	start := fittest.Must(mixture.New(mixture.Spherical, []float64{0.2, 0.3, 0.5},
		[][]float64{x.RawRowView(0), x.RawRowView(50), x.RawRowView(100)}, slices.Repeat([][]float64{{1, 1, 1, 1}}, 3)))
	for _, c := range cases {
		t.Run(fmt.Sprint(c.Structure, c.Iterations), func(t *testing.T) {
			got := mustFit(t, x, mle.Settings{Covariance: c.Structure, Ridge: c.Ridge, Control: fittest.Steps(c.Iterations, fit.Start{Model: start})})
			weights, means, covariances := got.Mixture.Parameters()
			want := slices.Concat([]float64{c.LogLikelihood, c.LogLikelihood, c.AIC, c.BIC}, c.Weights, c.Means, c.Covariances)
			require.Len(t, got.Trace, c.Iterations)
			assert.InDeltaSlice(t, want, slices.Concat([]float64{got.LogLikelihood, got.Trace[c.Iterations-1], got.AIC, got.BIC},
				weights, slices.Concat(means...), slices.Concat(covariances...)), 1e-9)
		})
	}
}

// The values are those of mclust 6.1.3 at the tolerance 1e-12, with the signs of BIC and ICL turned.
func TestAgreesWithMclust(t *testing.T) {
	for _, c := range []struct {
		data                    string
		k, parameters           int
		structure               mixture.Structure
		logLikelihood, bic, icl float64
	}{
		{"faithful", 2, 11, mixture.VVV, -1130.2640, 2322.1917, 2322.7047},
		{"faithful", 3, 11, mixture.EEE, -1126.3159, 2314.2957, 2358.3888},
		{"iris", 3, 44, mixture.VVV, -180.1855, 580.8389, 584.0455},
		{"iris", 2, 26, mixture.VEV, -215.7260, 561.7285, 561.7289},
	} {
		t.Run(fmt.Sprint(c.data, c.structure), func(t *testing.T) {
			got := mustFit(t, fittest.Bundled(c.data).X, mle.Settings{Components: c.k, Covariance: c.structure})
			assert.Equal(t, c.parameters, got.Parameters)
			assert.InDeltaSlice(t, []float64{c.logLikelihood, c.bic}, []float64{got.LogLikelihood, got.BIC}, 1e-4)
			assert.InDelta(t, c.icl, got.ICL, 0.02, "unlike the likelihood, ICL is not flat at the maximum")
		})
	}
}

// One step with every option must be the textbook's: responsibilities, then weighted moments.
func TestOneStepIsTheTextbooks(t *testing.T) {
	for seed := range 32 {
		random := fittest.NewRand(seed)
		sample, k := fittest.Overlapping(random)
		n, d := sample.X.Dims()
		s := mle.Settings{Hard: seed&1 != 0, Noise: seed&2 != 0, Control: fittest.Steps(1, fit.Start{Labels: sample.Labels})}
		start := mustFit(t, sample.X, s).Mixture
		if s.Start = (fit.Start{Model: start}); seed&4 != 0 {
			for _, label := range sample.Labels {
				s.Labels = append(s.Labels, fittest.Choose(random, -1, -1, label))
			}
			s.Labels[1] = -1
		}
		if s.Noise {
			floats.AddConst(30, sample.X.RawRowView(1)) // so that it takes a row under hard EM too
		}
		if seed&8 != 0 {
			s.Fixed = mle.Fixed{Weights: map[int]float64{0: 0.3}, Means: map[int][]float64{1: sample.X.RawRowView(0)}}
		}
		if seed&16 != 0 {
			s.Fixed.Covariances = map[int][]float64{0: fittest.RandomPrior(random, mixture.Full, d).Scale}
		}
		expect := func(m *mixture.Mixture) (responsibilities *mat.Dense, objective float64) {
			responsibilities = mat.NewDense(k+1, n, nil)
			for i, row := range fittest.Rows(sample.X) {
				scores := fittest.LogJoint(m, row)
				for c := range scores {
					if s.Labels != nil && s.Labels[i] >= 0 && c != s.Labels[i] {
						scores[c] = math.Inf(-1)
					}
				}
				total := floats.LogSumExp(scores)
				for c, score := range scores {
					if !s.Hard {
						responsibilities.Set(c, i, math.Exp(score-total))
					} else if c == floats.MaxIdx(scores) {
						responsibilities.Set(c, i, 1)
						total = score
					}
				}
				objective += total
			}
			return responsibilities, objective
		}

		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			got := mustFit(t, sample.X, s)
			weights, means, covariances := got.Mixture.Parameters()
			r, _ := expect(start)
			for c := range k {
				count, sum, scatter := floats.Sum(r.RawRowView(c)), mat.NewVecDense(d, nil), mat.NewSymDense(d, nil)
				sum.MulVec(sample.X.T(), r.RowView(c))
				weight, mean := count/float64(n), floats.ScaleTo(make([]float64, d), 1/count, sum.RawVector().Data)
				if s.Fixed.Weights != nil {
					if weight = 0.7 * count / (float64(n) - floats.Sum(r.RawRowView(0))); c == 0 {
						weight = 0.3
					} else if c == 1 {
						mean = s.Fixed.Means[1]
					}
				}
				for i, row := range fittest.Rows(sample.X) {
					scatter.SymRankOne(scatter, r.At(c, i)/count, mat.NewVecDense(d, floats.SubTo(row, row, mean)))
				}
				covariance, fixed := s.Fixed.Covariances[c]
				if !fixed {
					covariance = fittest.Flat(scatter)
				}
				fittest.Close(t, slices.Concat([]float64{weight}, mean, covariance), slices.Concat(weights[c:c+1], means[c], covariances[c]), 1e-10, "parameters")
			}
			_, objective := expect(got.Mixture)
			assert.InDelta(t, objective, got.Trace[0], 1e-8)
			// Less one for the sum of the weights; noise adds its weight and its volume.
			free := k*(1+d+d*(d+1)/2) - 1 + seed&2 - len(s.Fixed.Weights) - d*len(s.Fixed.Means) - d*(d+1)/2*len(s.Fixed.Covariances)
			assert.Equal(t, free, got.Parameters)
		})
	}
}

// The modes are those of Fraley and Raftery (2007), with the density taken over covariances.
func TestMAPStepIsTheClosedForm(t *testing.T) {
	for seed := range 12 {
		random, structure := fittest.NewRand(seed), fittest.Conjugate[seed%4]
		sample, k := fittest.Overlapping(random)
		n, d := sample.X.Dims()
		prior := fittest.RandomPrior(random, structure, d)
		prior.Concentration++
		got := mustFit(t, sample.X, mle.Settings{Covariance: structure, Prior: &prior, Control: fittest.Steps(1, fit.Start{Labels: sample.Labels})})

		groups, dim := fittest.Groups(sample.X, sample.Labels, k), float64(d)
		form, _, _ := priors.FormOf(structure)
		precisions := fittest.NewPrecision(fittest.Must(priors.NewWishart(form, d, prior.Dof, prior.Scale)), d, nil)
		logPrior := fittest.LogGamma(float64(k)*prior.Concentration) - float64(k)*fittest.LogGamma(prior.Concentration)
		for c, group := range groups {
			count := float64(len(group))
			means, scale := fittest.Posterior(prior, group)
			variances, jacobian := make([]float64, d), dim+1 // dΛ = |Σ|^(-jacobian) dΣ
			switch structure {
			case mixture.Full:
				scale.ScaleSym(1/(prior.Dof+count+dim+2), scale)
			case mixture.Tied:
				_, scale = fittest.Posterior(prior, groups...)
				scale.ScaleSym(1/(prior.Dof+float64(n+k)+dim+1), scale)
			case mixture.Diagonal:
				for j := range variances {
					variances[j] = scale.At(j, j) / (prior.Dof + count + 3)
				}
				scale, jacobian = fittest.Sym(variances, d), 2
			case mixture.Spherical:
				floats.AddConst(scale.Trace()/((prior.Dof+count+1)*dim+2), variances)
				scale, jacobian = fittest.Sym(variances, d), 2/dim
			}
			weight := (count + prior.Concentration - 1) / (float64(n) + float64(k)*(prior.Concentration-1))
			assert.InDelta(t, weight, got.Mixture.Weights()[c], 1e-12)
			fittest.Close(t, means[0], got.Mixture.ComponentMean(c), 1e-11, "mean")
			fittest.Close(t, fittest.Flat(scale), fittest.Flat(got.Mixture.ComponentCovariance(c)), 1e-11, structure.String())

			precision := fittest.Inverse(scale)
			logPrior += (prior.Concentration-1)*math.Log(weight) + fittest.Normal(prior.Mean, prior.MeanPrecision, precision, nil).LogProb(means[0])
			if c == 0 || structure != mixture.Tied {
				logPrior += precisions.LogProb(precision) - jacobian*math.Log(mat.Det(scale))
			}
		}
		assert.InDelta(t, fittest.LogLikelihood(got.Mixture, sample.X)+logPrior, got.Trace[0], 1e-8, structure)
	}
}

func TestMAPDefaultPrior(t *testing.T) {
	x := fittest.Bundled("iris").X
	got := mustFit(t, x, mle.Settings{Components: 3, Prior: &priors.Spec{}})
	var scale mat.SymDense
	stat.CovarianceMatrix(&scale, x, nil)
	scale.ScaleSym(1/math.Sqrt(3), &scale)
	fittest.Close(t, fittest.Flat(&scale), got.Prior.Scale, 1e-12, "scale")
	assert.Equal(t, []float64{1, 0.01, 6}, []float64{got.Prior.Concentration, got.Prior.MeanPrecision, got.Prior.Dof})
	assert.Equal(t, "map", got.Method)
}

func TestMAPDefaultPriorIsProperWhereTheDataAreSingular(t *testing.T) {
	for seed := range 20 {
		settings := &mle.Settings{Components: 1, Prior: &priors.Spec{}}
		_, err := mle.Fit(t.Context(), fittest.Amounts(seed, 7), nil, settings)
		assert.NoError(t, err)
		_, err = mle.Fit(t.Context(), fittest.Blobs(seed, 3, 5, 2).X, []float64{1e9, 1e9}, settings)
		assert.NoError(t, err, "two heavy rows in three columns")
	}
}

// The likelihood factorises into that of x on all rows, and of y given x on the complete ones.
func TestOneIncompleteColumnGivesTheRegression(t *testing.T) {
	data := fittest.Bundled("faithful").X
	all := mat.Col(nil, 0, data)
	var xs, ys []float64
	for i, x := range all {
		if x > 4 && i%3 != 0 || i%5 == 0 { // missing at random, but not completely so
			data.Set(i, 1, math.NaN())
		} else {
			xs, ys = append(xs, x), append(ys, data.At(i, 1))
		}
	}
	mean, variance := stat.PopMeanVariance(all, nil)
	intercept, slope := stat.LinearRegression(xs, ys, nil, false)
	residual := stat.PopVariance(floats.AddScaledTo(make([]float64, len(ys)), ys, -slope, xs), nil)
	want := []float64{mean, intercept + slope*mean, variance, slope * variance, slope * variance, residual + slope*slope*variance}

	for tolerance, control := range map[float64]fit.Control{1e-10: fittest.Steps(300, fit.Start{}), 1e-3: {}} {
		got := mustFit(t, data, mle.Settings{Components: 1, Control: control})
		fittest.Close(t, want, append(got.Mixture.ComponentMean(0), fittest.Flat(got.Mixture.ComponentCovariance(0))...), tolerance, "parameters")
		assert.InDelta(t, fittest.LogLikelihood(got.Mixture, data), got.LogLikelihood, 1e-9)
		assert.Contains(t, fittest.Warning(got, fit.MissingValues).Text, fmt.Sprint(len(all)-len(xs)))
	}
}

func TestProportions(t *testing.T) {
	// With one ball from each urn, the share of red is 0.3 π + 0.7 (1 - π): 0.46 at π = 0.6.
	ball := fittest.Map(mat.NewDense(2, 2, []float64{0.3, 0.7, 0.7, 0.3}), func(_ int, p float64) float64 { return math.Log(p) })
	got, err := mle.Proportions(t.Context(), ball, []float64{46, 54}, nil)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{0.6, 0.4}, got.Weights, 1e-6)
	assert.InDelta(t, 46*math.Log(0.46)+54*math.Log(0.54), got.LogLikelihood, 1e-9)
	assert.Equal(t, fit.Converged, got.Status)

	for seed := range 20 {
		random := fittest.NewRand(seed)
		logs := fittest.Map(mat.NewDense(1+seed*3, 1+seed%6, nil), func(j int, _ float64) float64 {
			if j > 0 && random.IntN(4) == 0 {
				return math.Inf(-1)
			}
			return 3*random.NormFloat64() - 2000
		})
		got, err := mle.Proportions(t.Context(), logs, nil, &mle.ProportionsSettings{MaxIterations: 50, Tolerance: fit.NoTolerance})
		require.NoError(t, err)
		assert.Len(t, got.Trace, 50)
		fittest.NeverFalls(t, got.Trace)
	}

	for want, c := range map[string]struct {
		logs    mat.Matrix
		weights []float64
	}{
		"no rows":                {},
		"no rows of positive":    {ball, []float64{0, 0}},
		"has the weight -1":      {ball, []float64{1, -1}},
		"1 weights for 2 rows":   {ball, []float64{1}},
		"NaN":                    {mat.NewDense(1, 2, []float64{0, math.NaN()}), nil},
		"impossible under every": {mat.NewDense(1, 1, []float64{math.Inf(-1)}), nil},
	} {
		_, err := mle.Proportions(t.Context(), c.logs, c.weights, nil)
		assert.ErrorContains(t, err, want)
	}
	for _, empty := range []*mat.Dense{{}, nil} {
		_, err = mle.Proportions(t.Context(), empty, nil, nil)
		assert.ErrorContains(t, err, "no rows")
	}
}
