package modelfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

const minimal = `{"covariance": "diag", "weights": [0.25, 0.75], "means": [[0, 1], [5, -2]], "covariances": [[1, 4], [9, 1]]}`

// twoClusters has columns in very different units, and a second cluster twice the first.
func twoClusters(d int) *mat.Dense {
	random := rand.New(rand.NewPCG(1, uint64(d)))
	x := mat.NewDense(90, d, nil)
	x.Apply(func(i, j int, _ float64) float64 {
		return (random.NormFloat64() + 8*float64(min(i%3, 1))) * math.Pow(30, float64(j-1))
	}, x)
	return x
}

func encoded(t testing.TB, m *Model) []byte {
	t.Helper()
	var text bytes.Buffer
	require.NoError(t, m.Write(&text))
	return text.Bytes()
}

// roundTrip checks what must hold of any model, and returns it as loaded.
func roundTrip(t *testing.T, saved *Model, x *mat.Dense) *Model {
	t.Helper()
	text := encoded(t, saved)
	loaded, err := Read(bytes.NewReader(text))
	require.NoError(t, err)
	assert.Equal(t, string(text), string(encoded(t, loaded)))
	assert.IsType(t, saved.Result, loaded.Result)

	incomplete := mat.DenseCopyOf(x)
	incomplete.Set(3, 0, math.NaN())
	want, err := saved.Density().Predict(t.Context(), incomplete)
	require.NoError(t, err)
	got, err := loaded.Density().Predict(t.Context(), incomplete)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	return loaded
}

func TestEveryResultSurvives(t *testing.T) {
	var specs []method.Spec
	for _, structure := range mixture.Structures() {
		specs = append(specs, method.Spec{Method: method.MLE, Components: 2, Covariance: structure})
	}
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical, mixture.VVI} {
		for _, spec := range []method.Spec{
			{Method: method.VB},
			{Method: method.VB, Components: 5},
			{Method: method.DPMM, ConcentrationPrior: &priors.Gamma{Shape: 2, Rate: 3}},
			{Method: method.DPMM, Components: 4, Control: fit.Control{Without: fit.Textbook, MaxIterations: 3}},
			{Method: method.MAP, Components: 2, Noise: true},
			{Method: method.CEM, Components: 2},
			{Method: method.Gibbs, Options: map[string]any{"sweeps": 8}, ConcentrationPrior: &priors.Gamma{Shape: 1, Rate: 1}},
		} {
			spec.Covariance = structure
			specs = append(specs, spec)
		}
	}
	for _, spec := range append(specs, method.Spec{Method: method.KMeans, Components: 3}) {
		for _, d := range []int{1, 3} {
			t.Run(fmt.Sprintf("%s/%v/k=%d/d=%d", spec.Method, spec.Covariance, spec.Components, d), func(t *testing.T) {
				x := twoClusters(d)
				spec.Restarts = min(spec.Components, 1)
				result, err := spec.Fit(t.Context(), x, nil)
				require.NoError(t, err)
				saved := &Model{Result: result, Columns: []string{`<b>&_%$`, "=1+1", "größe \"\n"}[:d]}
				loaded := roundTrip(t, saved, x)
				assert.Equal(t, saved.Columns, loaded.Columns)

				want, got := *saved.Common(), *loaded.Common()
				want.Mixture, got.Mixture = nil, nil
				assert.Equal(t, fmt.Sprint(want), fmt.Sprint(got))
				switch r := result.(type) {
				case *vb.Result:
					back := loaded.Result.(*vb.Result)
					assert.Equal(t, []any{r.ELBO, r.Prior, r.Rounding, r.Posterior.Weights, r.Posterior.Counts},
						[]any{back.ELBO, back.Prior, back.Rounding, back.Posterior.Weights, back.Posterior.Counts})
					weights, err := back.Weights.Posterior(back.Posterior.Counts)
					require.NoError(t, err)
					assert.Equal(t, r.Posterior.Weights, weights, "the prior on the weights is the same one")
				case *mle.Result:
					back := loaded.Result.(*mle.Result)
					assert.Equal(t, []any{r.Parameters, r.BIC, r.AIC, r.ICL, r.Prior}, []any{back.Parameters, back.BIC, back.AIC, back.ICL, back.Prior})
				}
			})
		}
	}
}

// otherWeights is a prior that the format cannot name.
type otherWeights struct{ priors.StickBreaking }

func TestResultWithAPriorOfTheUsers(t *testing.T) {
	x := twoClusters(2)
	result, err := vb.Fit(t.Context(), x, nil, &vb.Settings{Weights: otherWeights{priors.StickBreaking{Concentration: 2}}})
	require.NoError(t, err)
	assert.Nil(t, roundTrip(t, &Model{Result: result}, x).Result.(*vb.Result).Weights)
}

func TestAwkwardNumbersKeepTheirBits(t *testing.T) {
	means := [][]float64{{math.Copysign(0, -1), 5e-324, 1e21, -1.0000000000000002e-7}}
	m, err := mixture.New(mixture.Diagonal, []float64{1}, means, [][]float64{{1e-200, 0.1, 1e200, 1.0 / 3}})
	require.NoError(t, err)
	loaded := roundTrip(t, &Model{Result: &fit.Outcome{Mixture: m}}, mat.NewDense(4, 4, nil))
	for j, got := range loaded.Common().Mixture.ComponentMean(0) {
		assert.Equal(t, math.Float64bits(means[0][j]), math.Float64bits(got))
	}
}

func TestParametersFromAnotherTool(t *testing.T) {
	want := math.Log(0.25/(2*math.Pi*2) + 0.75/(2*math.Pi*3)*math.Exp(-(25.0/9+9)/2))
	for name, text := range map[string]string{
		"four keys":       minimal,
		"byte-order mark": "\ufeff" + minimal,
		"its own keys":    `{"method": "sklearn", "log_likelihood": -3, "n_iter": [null], ` + minimal[1:],
	} {
		m, err := Read(strings.NewReader(text))
		require.NoError(t, err, name)
		assert.InDelta(t, want, m.Density().LogProb([]float64{0, 1}), 1e-13, name)
		assert.Nil(t, m.Columns)
		roundTrip(t, m, twoClusters(2))
	}
}

// The files in testdata were written by the first release of format 1. They must open in every
// later one, so never write them again. densities.py scores them with SciPy alone.
func TestFormat1StillOpens(t *testing.T) {
	text, err := os.ReadFile("testdata/densities.json")
	require.NoError(t, err)
	var expected struct {
		Rows      [][]float64
		Densities map[string][]float64
	}
	require.NoError(t, json.Unmarshal(text, &expected))
	for _, name := range goldenNames {
		m, err := Load(goldenPath(name))
		require.NoError(t, err)
		assert.Equal(t, strings.Replace(name, "updated", method.MLE, 1), m.Common().Method)
		assert.Equal(t, string(golden(t, name)), string(encoded(t, m)))
		for i, row := range expected.Rows {
			assert.InEpsilon(t, expected.Densities[name][i], m.Density().LogProb(row), 1e-11, name)
		}
	}
}

// goldenNames are the methods, and a model after online updates.
var goldenNames = strings.Fields("vb dpmm mle map cem kmeans gibbs updated")

func goldenPath(name string) string { return filepath.Join("testdata", "format1", name+".json") }

func golden(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(goldenPath(name))
	require.NoError(t, err)
	return text
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.json")
	m, err := Load(goldenPath("mle"))
	require.NoError(t, err)
	require.NoError(t, m.Save(path))

	m.Common().Trace[0] = math.NaN()
	assert.ErrorContains(t, m.Save(path), `"trace"`)
	m.Columns = m.Columns[:1]
	assert.ErrorContains(t, m.Save(path), "1 names")
	assert.ErrorContains(t, Model{}.Save(path), "no model")

	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, golden(t, "mle"), kept)
}

func TestModelInsideAnotherDocument(t *testing.T) {
	m, err := Load(goldenPath("dpmm"))
	require.NoError(t, err)
	text, err := json.Marshal(map[string]Model{"setosa": *m})
	require.NoError(t, err)
	var back map[string]*Model
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, golden(t, "dpmm"), encoded(t, back["setosa"]))
}

func TestReadPrior(t *testing.T) {
	for text, want := range map[string]priors.Spec{
		`{}`:                            {},
		`{"scale": 2, "dof": 3.5}`:      {Scale: []float64{2}, Dof: 3.5},
		`{"scale": [2, 3]}`:             {Scale: []float64{2, 3}},
		`{"scale": [[2, -1], [-1, 3]]}`: {Scale: []float64{2, -1, -1, 3}},
		`{"mean": [0, 0], "mean_precision": 0.5, "concentration": 1e-3}`: {Mean: []float64{0, 0}, MeanPrecision: 0.5, Concentration: 1e-3},
	} {
		got, err := ReadPrior(strings.NewReader(text), 2)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, want := range map[string]string{
		`{"mean_precison": 1}`:        `"mean_precison" is not a key of a prior`,
		`{"concentration": 0}`:        `"concentration" is 0, but must be positive`,
		`{"mean_precision": -1}`:      `"mean_precision" is -1`,
		`{"dof": 0}`:                  `"dof" is 0`,
		`{"dof": null}`:               `"dof" holds null`,
		`{"dof": 3, "dof": 4}`:        `"dof" is given twice`,
		`{"mean": []}`:                `"mean" is a list of 0, but must be a list of 2`,
		`{"scale": 0}`:                `"scale" has 0 on its diagonal`,
		`{"scale": [[1, 0], [0, 0]]}`: `"scale" has 0 on its diagonal`,
		`{"scale": [1, 0, 0, 1]}`:     `"scale" is a list of 4`,
		`{"scale": [[1, 1]]}`:         `"scale" is 1 × 2, but must be 2 × 2`,
	} {
		_, err := ReadPrior(strings.NewReader(text), 2)
		assert.ErrorContains(t, err, want, text)
	}
}
