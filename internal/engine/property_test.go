package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// methods are the estimators that run on the engine.
var methods = []string{method.VB, method.DPMM, method.MLE, method.MAP, method.CEM, method.KMeans}

func bayesian(s method.Spec) bool { return s.Name() == method.VB || s.Name() == method.DPMM }

func takes(s method.Spec, option method.Option) bool { return method.Require(s.Name(), option) == nil }

// models returns every method with every structure that it takes.
func models() (specs []method.Spec) {
	for _, name := range methods {
		for _, structure := range append(mixture.Structures(), "") {
			spec := method.Spec{Method: name, Covariance: structure}
			if spec.Check() == nil && (structure != "" || name == method.KMeans) {
				specs = append(specs, spec)
			}
		}
	}
	return specs
}

// eachModel runs a check on every model, each with its own random numbers.
func eachModel(t *testing.T, rounds int, check func(t *testing.T, spec method.Spec, random *rand.Rand)) {
	for round := range rounds {
		for i, spec := range models() {
			t.Run(fmt.Sprint(spec.Method, "/", spec.Covariance.Code(), "/", round), func(t *testing.T) {
				t.Parallel()
				check(t, spec, fittest.NewRand(1000*round+i))
			})
		}
	}
}

func mustFit(t *testing.T, spec method.Spec, x mat.Matrix, weights []float64) fit.Result {
	t.Helper()
	result, err := spec.Fit(t.Context(), x, weights)
	require.NoError(t, err)
	return result
}

// addOptions gives the spec, at random, the options that its method takes.
func addOptions(s *method.Spec, sample synthetic.Sample, random *rand.Rand) {
	_, d := sample.X.Dims()
	sometimes := func(option method.Option) bool { return takes(*s, option) && random.IntN(3) == 0 }
	like := map[string]mixture.Structure{"VI": mixture.Diagonal, "EI": mixture.Diagonal, "II": mixture.Spherical}[s.Covariance.Code()[1:]]
	prior := fittest.RandomPrior(random, like, d)
	if prior.Concentration++; sometimes(method.Prior) {
		s.Prior = prior
	} else if sometimes(method.ConcentrationPrior) {
		s.ConcentrationPrior = &priors.Gamma{Shape: prior.Concentration, Rate: prior.MeanPrecision}
	}
	s.Noise = sometimes(method.Noise)
	if sometimes(method.Labels) {
		for _, label := range sample.Labels {
			s.Labels = append(s.Labels, fittest.Choose(random, -1, -1, -1, label%s.Components))
		}
	}
	if sometimes(method.Fixed) {
		s.Fixed.Means, s.Fixed.Weights = map[int][]float64{0: prior.Mean}, map[int]float64{s.Components - 1: 0.2}
		if code := s.Covariance.Code(); code == "VVV" || code == "EEE" {
			s.Fixed.Covariances = map[int][]float64{0: prior.Scale}
		}
	}
}

// Without a tolerance the engine keeps every plain step, so a wrong update shows in the trace.
func TestTheObjectiveNeverFalls(t *testing.T) {
	eachModel(t, 8, func(t *testing.T, spec method.Spec, random *rand.Rand) {
		sample, k := fittest.Overlapping(random)
		spec.Components = k + random.IntN(2)
		addOptions(&spec, sample, random)
		if spec.Method != method.KMeans && random.IntN(3) == 0 {
			sample.X = fittest.WithGaps(random, sample.X, 0.2)
		}
		if random.IntN(4) == 0 {
			sample.X = fittest.Map(sample.X, func(_ int, v float64) float64 { return math.Round(2*v) / 2 })
		}
		var weights []float64
		for range len(sample.Labels) * random.IntN(2) {
			weights = append(weights, random.ExpFloat64())
		}
		spec.Control = fittest.Steps(30, fit.Start{Method: fittest.Choose(random, fit.KMeans, fit.RandomRows)})
		spec.Seed = random.Uint64()
		for _, features := range []fit.Feature{fit.Floor, fit.Floor | fit.Rounding | fit.LearnedPrior, fit.Textbook &^ fit.MultiStart} {
			spec.Without = fit.Textbook &^ features
			got := mustFit(t, spec, sample.X, weights).Common()
			require.Len(t, got.Trace, 30)
			fittest.NeverFalls(t, got.Trace)
		}
	})
}

// parameters returns all the numbers of a mixture, with column j in units of scale[j] from shift[j].
func parameters(m *mixture.Mixture, shift, scale []float64) (values []float64) {
	for k, weight := range m.Weights() {
		values = append(values, weight)
		for i, mean := range m.ComponentMean(k) {
			values = append(values, (mean-shift[i])/scale[i])
			for j := range scale {
				values = append(values, m.ComponentCovariance(k).At(i, j)/scale[i]/scale[j])
			}
		}
	}
	return values
}

func sameUnits(d int) (shift, scale []float64) {
	return make([]float64, d), slices.Repeat([]float64{1}, d)
}

// unsearched is everything but the search, which may take another path after a rounding error.
const unsearched = fit.Moves | fit.Reseeding | fit.Acceleration

// precision is how closely two fits agree that differ by rounding error. The M-steps that
// iterate, and the learning of a prior, stop on tolerances of their own.
const precision = 1e-6

func TestAWeightEqualsRepeatedRows(t *testing.T) {
	eachModel(t, 2, func(t *testing.T, spec method.Spec, random *rand.Rand) {
		sample, _ := fittest.Overlapping(random)
		if spec.Method != method.KMeans && random.IntN(2) == 0 {
			sample.X = fittest.WithGaps(random, sample.X, 0.1)
		}
		var weights []float64
		var copies [][]float64
		var labels []int
		for i, row := range fittest.Rows(sample.X) {
			weights = append(weights, fittest.Choose(random, 0.0, 1, 1, 2, 4))
			for range int(weights[i]) {
				copies, labels = append(copies, row), append(labels, sample.Labels[i])
			}
		}
		for _, without := range []fit.Feature{fit.Textbook &^ fit.Floor, unsearched} {
			spec.Control = fit.Control{MaxIterations: 8, Tolerance: fit.NoTolerance, Without: without, Start: fit.Start{Labels: labels}}
			want := mustFit(t, spec, fittest.Stack(copies), nil).Common()
			spec.Start.Labels = sample.Labels
			got := mustFit(t, spec, sample.X, weights).Common()
			shift, scale := sameUnits(got.Mixture.Dim())
			fittest.Close(t, want.Trace, got.Trace, precision, "trace")
			fittest.Close(t, parameters(want.Mixture, shift, scale), parameters(got.Mixture, shift, scale), precision, "parameters")
			assert.Equal(t, want.Weight, got.Weight)
		}
	})
}

// randomUnits returns a change of units under which the spec is the same model.
func randomUnits(spec method.Spec, d int, random *rand.Rand) (shift, scale []float64) {
	common := spec.Method == method.KMeans || slices.Contains([]string{"EII", "VII", "EVE", "VVE", "EEV", "VEV"}, spec.Covariance.Code())
	for j := range d {
		if scale = append(scale, math.Pow(10, 8*random.NormFloat64())); common {
			scale[j] = scale[0]
		}
		shift = append(shift, 1e4*random.NormFloat64()*scale[j])
	}
	return shift, scale
}

func TestTheAnswerFollowsAChangeOfUnits(t *testing.T) {
	eachModel(t, 2, func(t *testing.T, spec method.Spec, random *rand.Rand) {
		sample, k := fittest.Overlapping(random)
		n, d := sample.X.Dims()
		shift, scale := randomUnits(spec, d, random)
		changed := fittest.Map(sample.X, func(j int, v float64) float64 { return shift[j] + scale[j]*v })
		spec.Components, spec.Noise = k, takes(spec, method.Noise) && random.IntN(2) == 0
		for _, without := range []fit.Feature{fit.Textbook &^ fit.Floor, unsearched | fit.MultiStart} {
			spec.Control = fit.Control{MaxIterations: 8, Tolerance: fit.NoTolerance, Without: without}
			want, got := mustFit(t, spec, sample.X, nil).Common(), mustFit(t, spec, changed, nil).Common()
			zeros, ones := sameUnits(d)
			fittest.Close(t, parameters(want.Mixture, zeros, ones), parameters(got.Mixture, shift, scale), precision, "parameters")
			var jacobian float64
			for _, s := range scale {
				jacobian += float64(n) * math.Log(s)
			}
			assert.InEpsilon(t, want.LogLikelihood, got.LogLikelihood+jacobian, precision)
			if bayesian(spec) {
				floats.AddConst(jacobian, got.Trace)
				fittest.Close(t, want.Trace, got.Trace, precision, "trace")
			}
		}
	})
}

func TestRowOrderAndUnitsLeaveSeparatedClustersAlone(t *testing.T) {
	eachModel(t, 1, func(t *testing.T, spec method.Spec, random *rand.Rand) {
		sample := fittest.Must(synthetic.Gaussians(synthetic.Design{Columns: 3, Sizes: []int{90, 60, 120}, Separation: 14, Elongation: 1}, random.Uint64()))
		if !bayesian(spec) {
			spec.Components = 3
		}
		shift, scale := randomUnits(spec, 3, random)
		sorted := synthetic.Sample{Labels: slices.Sorted(slices.Values(sample.Labels))}
		sorted.X = fittest.Map(fittest.Stack(slices.Concat(fittest.Groups(sample.X, sample.Labels, 3)...)), func(j int, v float64) float64 { return shift[j] + scale[j]*v })
		for _, s := range []synthetic.Sample{sample, sorted} {
			assert.Equal(t, 1.0, fittest.Must(compare.ARI(s.Labels, fittest.Clusters(t, mustFit(t, spec, s.X, nil), s.X))))
		}
	})
}

func TestSameBitsAtAnyThreadCountAndFromASource(t *testing.T) {
	for i, name := range methods {
		for _, rows := range []int{100, 7000} { // starts side by side; samples and threads within a pass
			t.Run(fmt.Sprint(name, rows), func(t *testing.T) {
				t.Parallel()
				random := fittest.NewRand(i)
				x, weights := fittest.Blobs(i, 3, 4, rows, rows/2, rows/2).X, make([]float64, 2*rows)
				for i := range weights {
					weights[i] = fittest.Choose(random, 0, 0.5, 1, 1, 2)
				}
				if name == method.DPMM || name == method.MAP {
					x = fittest.WithGaps(random, x, 0.03)
				}
				spec := method.Spec{Method: name, Control: fit.Control{Seed: 7, Threads: 1}}
				if !bayesian(spec) {
					spec.Components = 3
				}
				want := mustFit(t, spec, x, weights).Common()
				spec.Threads = 5
				streamed, err := spec.FitSource(t.Context(), fittest.Source{Dense: x, Weights: weights})
				require.NoError(t, err)
				shift, scale := sameUnits(3)
				for _, got := range []*fit.Outcome{mustFit(t, spec, x, weights).Common(), streamed.Common()} {
					assert.Equal(t, want.Trace, got.Trace)
					assert.Equal(t, want.Moves, got.Moves)
					assert.Equal(t, parameters(want.Mixture, shift, scale), parameters(got.Mixture, shift, scale))
				}
			})
		}
	}
}
