package mixture

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/linalg"
)

func TestStructureNames(t *testing.T) {
	for _, s := range append(Structures(), Full, Tied, Diagonal, Spherical) {
		assert.Equal(t, s, must(ParseStructure(strings.ToLower(s.String()))))
	}
	assert.Equal(t, []string{"VVV", "EEE", "VVI", "VII", ""}, []string{Structure("").Code(), Tied.Code(), Diagonal.Code(), Spherical.Code(), Structure("IVV").Code()})
	assert.ErrorContains(t, errorOf(ParseStructure("round")), `"round"`)
}

func TestParameterCounts(t *testing.T) {
	// Table 1 of Celeux and Govaert, with b the entries of one covariance.
	const k, d, b = 3, 4, 10
	want := []int{
		1, k, d, d + k - 1, k*d - k + 1, k * d,
		b, b + k - 1, b + (k-1)*(d-1), b + (k-1)*d, k*b - (k-1)*d, k*b - (k-1)*(d-1), k*b - (k - 1), k * b,
	}
	for i, s := range Structures() {
		assert.Equal(t, want[i], s.Parameters(k, d), s)
	}
}

// nested reports whether every mixture of the inner structure has the outer one.
func nested(inner, outer Structure) bool {
	for i := range 3 {
		if strings.IndexByte("IEV", inner[i]) > strings.IndexByte("IEV", outer[i]) {
			return false
		}
	}
	return true
}

func TestCovariancesMustHaveTheStructure(t *testing.T) {
	for seed := range 8 {
		rng := seeded(seed)
		for _, truth := range Structures() {
			weights, means, covariances := randomMixture(rng, truth, 3, 3+seed%3, 0).Parameters()
			unit := math.Pow(10, float64(40*(seed-4)))
			for k := range covariances {
				c := linalg.Dense(covariances[k], len(means[k]))
				covariances[k] = c
				for i, v := range c { // in any unit, and as printed to seven digits
					c[i] = must(strconv.ParseFloat(strconv.FormatFloat(v*unit, 'g', 7, 64), 64))
				}
			}
			for _, claimed := range Structures() {
				_, err := New(claimed, weights, means, covariances)
				assert.Equal(t, nested(truth, claimed), err == nil, "%v as %v: %v", truth, claimed, err)
			}
		}
	}
}

func TestSharedAxesAreCheckedPastASphere(t *testing.T) {
	_, err := New(VVE, []float64{0.2, 0.3, 0.5}, [][]float64{{0, 0}, {0, 0}, {0, 0}}, [][]float64{{1, 0, 0, 1}, {2, 0, 0, 1}, {2, 1, 1, 2}})
	assert.ErrorContains(t, err, "orientation")
}

func TestEqualVolumeAllowsForRoundingNearASingularity(t *testing.T) {
	thin := func(angle float64) []float64 {
		s, c := math.Sincos(angle)
		const small = 1e-13
		return []float64{c*c + small*s*s, c * s * (1 - small), c * s * (1 - small), s*s + small*c*c}
	}
	assert.NoError(t, errorOf(New(EEV, []float64{0.5, 0.5}, [][]float64{{0, 0}, {0, 0}}, [][]float64{thin(0.4), thin(1.1)})))
}

func TestBadParameters(t *testing.T) {
	one, origin, identity := []float64{1}, [][]float64{{0, 0}}, [][]float64{{1, 0, 0, 1}}
	covariance := func(c ...float64) error { return errorOf(New(Full, one, origin, [][]float64{c})) }
	noisy := func(n Noise) error { return errorOf(NewWithNoise(Full, []float64{0.5}, origin, identity, n)) }
	student := Student{Mean: []float64{0}, Scale: one, Dof: 1}
	for want, err := range map[string]error{
		"unknown covariance":      errorOf(New("x", one, origin, identity)),
		"at least one component":  errorOf(New(Full, nil, nil, nil)),
		"1 weights, 0 means":      errorOf(New(Full, one, nil, identity)),
		"sum to 0.9":              errorOf(New(Full, []float64{0.9}, origin, identity)),
		"component 0 is -1":       errorOf(New(Full, []float64{-1}, origin, identity)),
		"component 0 is NaN:":     errorOf(New(Full, []float64{nan}, origin, identity)),
		"+Inf in column 2":        errorOf(New(Full, one, [][]float64{{0, math.Inf(1)}}, identity)),
		"1 has 1 columns":         errorOf(New(Full, []float64{1, 0}, [][]float64{{0, 0}, {0}}, append(identity, nil))),
		"has 3 entries":           errorOf(New(Diagonal, one, origin, [][]float64{{1, 1, 1}})),
		"needs 2 × 2":             covariance(1, 1),
		"holds NaN":               covariance(1, nan, 0, 1),
		"not symmetric":           covariance(1e-20, 1e-11, 0, 1),
		"variance of column 2":    covariance(1, 0, 0, 0),
		"not positive definite":   covariance(1, 2, 2, 1),
		"corners of the noise":    noisy(Noise{Weight: 0.5}),
		"from 1 to 1 in column 2": noisy(Noise{Weight: 0.5, Min: []float64{0, 1}, Max: []float64{1, 1}}),
		"weight of the noise":     noisy(Noise{Weight: nan}),
		"2 listed":                errorOf(NewPredictive(one, []Student{student}, 2)),
		"0 degrees of freedom":    errorOf(NewPredictive(one, []Student{{Mean: one, Scale: one}}, 1)),
		"every listed":            errorOf(NewPredictive([]float64{0, 1}, []Student{student, student}, 1)),
		"differ in Independent":   errorOf(NewPredictive([]float64{1, 0}, []Student{student, {Mean: one, Scale: one, Dof: 1, Independent: true}}, 1)),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestParametersAreCopied(t *testing.T) {
	weights, means, covariances := []float64{1}, [][]float64{{0.1, 0.2}}, [][]float64{{2, 3}}
	m := must(New(Diagonal, weights, means, covariances))
	weights[0], means[0][0], covariances[0][0] = 9, 9, 9
	for range 2 {
		weights, means, covariances = m.Parameters()
		assert.Equal(t, [][]float64{{1}, {0.1, 0.2}, {2, 3}}, [][]float64{weights, means[0], covariances[0]})
		weights[0], means[0][0], covariances[0][0] = 9, 9, 9
	}
}

func TestUnitsOnlyShiftTheLogDensity(t *testing.T) {
	m, units := randomMixture(seeded(1), Full, 2, 3, 0), []float64{1e-100, 1, 1e100}
	weights, means, covariances := m.Parameters()
	for k := range means {
		for i, unit := range units {
			means[k][i] *= unit
			for j, other := range units {
				covariances[k][3*i+j] *= unit * other
			}
		}
	}
	assert.InDelta(t, m.LogProb([]float64{1, 1, 1}), must(New(Full, weights, means, covariances)).LogProb(units), 1e-11)
}

func TestSamplesHaveTheMoments(t *testing.T) {
	for _, s := range []Structure{Full, Tied, Diagonal} {
		m := randomMixture(seeded(2), s, 3, 3, 0.1)
		x, labels := m.Sample(200_000, seeded(3))
		var got, want mat.SymDense
		stat.CovarianceMatrix(&got, x, nil)
		m.CovarianceMatrix(&want)
		assert.True(t, mat.EqualApprox(&got, &want, 0.04), s)
		for j, mean := range m.Mean(nil) {
			assert.InDelta(t, mean, stat.Mean(mat.Col(nil, j, x), nil), 0.02)
		}
		shares := make([]float64, 4)
		for _, k := range labels {
			shares[k+1] += 1 / float64(len(labels))
		}
		assert.InDeltaSlice(t, append([]float64{0.1}, m.Weights()...), shares, 0.005)
	}
}

func TestSamplingInBlocks(t *testing.T) {
	for _, d := range []Density{randomMixture(seeded(1), Full, 3, 2, 0.1), randomPredictive(seeded(1), 2, false)} {
		whole, _ := d.Sample(10, seeded(5))
		src := seeded(5)
		head, _ := d.Sample(3, src)
		none, _ := d.Sample(0, src)
		rest, _ := d.Sample(7, src)
		var stacked mat.Dense
		stacked.Stack(head, rest)
		assert.True(t, mat.Equal(whole, &stacked))
		assert.True(t, none.IsEmpty())
	}
}

func TestRand(t *testing.T) {
	at := func(mean float64) *Mixture {
		return must(New(Full, []float64{1}, [][]float64{{mean}}, [][]float64{{1}}))
	}
	m := at(0)
	first := m.Rand(nil)
	assert.NotEqual(t, first, m.Rand(nil))
	assert.Equal(t, first, at(0).Rand(nil))
	assert.Greater(t, math.Abs(at(1).Rand(nil)[0]-1-first[0]), 1e-9, "different models share their random numbers")

	x, _ := m.Sample(1, seeded(9))
	require.Equal(t, x.RawRowView(0), m.WithSource(seeded(9)).Rand(nil))
}

func BenchmarkNew(b *testing.B) {
	for _, s := range []Structure{VVV, EEE, VEV, EVE} {
		weights, means, covariances := randomMixture(seeded(1), s, 3, 4, 0).Parameters()
		b.Run(s.String(), func(b *testing.B) {
			for b.Loop() {
				must(New(s, weights, means, covariances))
			}
		})
	}
}

func TestAxisAlignedCovariancesAreKeptAsVariances(t *testing.T) {
	m := must(New(Diagonal, []float64{0.5, 0.5}, [][]float64{{0, 0}, {1, 1}}, [][]float64{{2, 0, 0, 3}, {4, 5}}))
	_, _, covariances := m.Parameters()
	assert.Equal(t, [][]float64{{2, 3}, {4, 5}}, covariances)
}
