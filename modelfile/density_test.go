package modelfile_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/transform"
)

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// richDensities returns a density of each kind that needs format 2.
func richDensities() map[string]mixture.Density {
	weights, means := []float64{0.5, 0.3, 0.2}, [][]float64{{0, 1}, {2, -1}, {1, 1.0 / 3}}
	full := []float64{1, 0.3, 0.3, 2}
	gaussians := got(mixture.NewWithNoise(mixture.Tied, []float64{0.4, 0.3, 0.2}, means, [][]float64{full, full, full},
		mixture.Noise{Weight: 0.1, Min: []float64{-5, -5}, Max: []float64{5, 5}}))
	students := got(mixture.NewPredictive(weights, []mixture.Student{
		{Mean: means[0], Scale: full, Dof: 4}, {Mean: means[1], Scale: []float64{1, 2}, Dof: 9}, {Mean: means[2], Scale: full, Dof: 1},
	}, 2))
	lowRank := got(mixture.NewLowRank(weights, []mixture.FactorAnalyser{
		{Mean: means[0], Loadings: []float64{1, 2}, Noise: []float64{1, 0.1}}, {Mean: means[1], Loadings: []float64{1, 2}, Noise: []float64{1, 0.1}, Dof: 5},
		{Mean: means[2], Noise: []float64{2, 3}},
	}, 3))
	log := transform.Map{Kind: transform.Log, Scale: 1, Low: 1e-3, High: 1e3}
	category := mixture.Column{Levels: []string{"a", `"b", é`}}
	mixed := got(mixture.NewEncoding([]mixture.Column{{}, category, {Transform: log, Piles: []float64{0}}}, nil))
	tables := [][][]float64{{{0.1, 0.9}, {0.7, 0.3}}, {{1, 0}, {0.6, 0.4}}, {{0.5, 0.5}, {0.9, 0.1}}, {{0.5, 0.5}, {0.5, 0.5}}}
	shares := got(mixture.NewEncoding(make([]mixture.Column, 3), &transform.LogRatios{Columns: []int{0, 2, 1}, Total: 100, Log: log}))
	classes := got(mixture.NewEncoding([]mixture.Column{category, {Values: []float64{-1, 0.5}}}, nil))
	densities := map[string]mixture.Density{"low rank": lowRank}
	for name, parts := range map[string]mixture.Parts{
		"grouped":        {Numeric: gaussians, Clusters: []int{1, 0, 1}},
		"t":              {Numeric: students},
		"mixed":          {Encoding: mixed, Numeric: gaussians, Tables: tables, Clusters: []int{0, 1, 0}},
		"mixed t":        {Encoding: mixed, Numeric: students, Tables: tables[:3]},
		"mixed low rank": {Encoding: mixed, Numeric: lowRank, Tables: tables[:3], Clusters: []int{0, 0, 1}},
		"shares":         {Encoding: shares, Numeric: students},
		"latent classes": {Encoding: classes, Weights: weights, Tables: tables[:3], Clusters: []int{0, 1}},
	} {
		densities[name] = got(mixture.NewComposite(parts))
	}
	return densities
}

func textOf(density mixture.Density) []byte {
	return got(got(modelfile.Of(density, nil)).MarshalJSON())
}

func TestFormat2SurvivesBitForBit(t *testing.T) {
	for name, density := range richDensities() {
		text := textOf(density)
		require.Contains(t, string(text), `"format": 2`, name)
		loaded, err := modelfile.Read(bytes.NewReader(text))
		require.NoError(t, err, name)
		x, _ := density.Sample(50, rand.NewPCG(1, 2))
		x.Set(0, 0, math.NaN())
		assert.Equal(t, got(density.Predict(t.Context(), x)), got(loaded.Density().Predict(t.Context(), x)), name)
		assert.Equal(t, string(text), string(got(loaded.MarshalJSON())), name)
	}
}

func TestFormat2StillOpens(t *testing.T) {
	model, err := modelfile.Load("testdata/format2/mixed.json")
	require.NoError(t, err)
	// Level "a" and the pile at 0, under each component and the noise.
	normal := func(z float64) float64 { return math.Exp(-z*z/2) / math.Sqrt(2*math.Pi) }
	want := 0.4*0.1*0.3*normal(1) + 0.3*1*0.4*normal(1) + 0.2*0.5*0.1*normal(0) + 0.1*0.5*0.5/10
	assert.InDelta(t, math.Log(want), model.Density().LogProb([]float64{1, 0, 0}), 1e-12)
}

func TestWhatFormat1CanExpressIsFormat1(t *testing.T) {
	m := got(mixture.New(mixture.Full, []float64{1}, [][]float64{{0}}, [][]float64{{1}}))
	wrapped := modelfile.Model{Result: &modelfile.Parameters{Outcome: *got(modelfile.Of(m, nil)).Common(), Model: got(mixture.Compose(m))}}
	assert.Contains(t, string(got(wrapped.MarshalJSON())), `"format": 1`)
}

// Whatever is done to one value, the file is refused or is a density: nothing panics.
func TestDamageToADensityIsAnError(t *testing.T) {
	for name, density := range richDensities() {
		var document map[string]any
		require.NoError(t, json.Unmarshal(textOf(density), &document))
		var damage func(path string, value any, set func(any))
		damage = func(path string, value any, set func(any)) {
			for _, wrong := range []any{nil, "x", -1.5, []any{}, []any{7.0}, map[string]any{}} {
				set(wrong)
				model, err := modelfile.Read(bytes.NewReader(got(json.Marshal(document))))
				if err == nil {
					require.True(t, wrong != nil || strings.Contains(path, "levels"), "%s: %s is null", name, path)
					model.Density().Sample(3, nil)
				}
			}
			set(value)
			switch v := value.(type) {
			case map[string]any:
				for key, inner := range v {
					damage(path+"."+key, inner, func(x any) { v[key] = x })
				}
			case []any:
				damage(path+"[]", v[len(v)-1], func(x any) { v[len(v)-1] = x })
			}
		}
		damage("density", document["density"], func(x any) { document["density"] = x })

		delete(document, "density")
		_, err := modelfile.Read(bytes.NewReader(got(json.Marshal(document))))
		require.ErrorContains(t, err, `"density" is missing`)
	}
}

func TestACalibrationIsSavedWithItsGaps(t *testing.T) {
	model := got(modelfile.Of(richDensities()["t"], nil))
	model.Calibration = &modelfile.Calibration{HeldOut: mat.NewDense(2, 2, []float64{0, math.NaN(), 0.1, 3}), Rate: 0.4}
	loaded := got(modelfile.Read(bytes.NewReader(got(model.MarshalJSON())))).Calibration
	assert.InDeltaSlice(t, model.Calibration.HeldOut.RawMatrix().Data, loaded.HeldOut.RawMatrix().Data, 0)
	assert.InDelta(t, 0.4, loaded.Rate, 0)
}
