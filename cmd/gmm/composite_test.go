package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/transform"
)

// shoppers saves a model of three components in two clusters, with a category, a skewed column
// that has a pile at 0, and a plain one.
func shoppers(t *testing.T) string {
	t.Helper()
	encoding, err := mixture.NewEncoding([]mixture.Column{
		{Levels: []string{"<=50K", "north, upper", "south"}},
		{Transform: transform.Map{Kind: transform.Log, Scale: 1, Low: 1e-4, High: 1e5}, Piles: []float64{0}}, {},
	}, nil)
	require.NoError(t, err)
	shape := []float64{0.16, 1, 1, 16}
	numeric, err := mixture.New(mixture.Full, []float64{0.4, 0.3, 0.3}, [][]float64{{2, 30}, {4, 70}, {2.5, 38}}, [][]float64{shape, shape, shape})
	require.NoError(t, err)
	young, old := [][]float64{{0.1, 0.85, 0.05}, {0.7, 0.3}}, [][]float64{{0.1, 0.001, 0.899}, {1, 0}}
	density, err := mixture.NewComposite(mixture.Parts{Encoding: encoding, Numeric: numeric, Tables: [][][]float64{young, old, young}, Clusters: []int{0, 1, 0}})
	require.NoError(t, err)
	model, err := modelfile.Of(density, []string{"region", "spend", "age"})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "shoppers.json")
	require.NoError(t, model.Save(path))
	return path
}

func cellsOf(t *testing.T, args ...string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(succeed(t, args...).stdout)).ReadAll()
	require.NoError(t, err)
	return records
}

func assertCell(t *testing.T, want float64, cell string) {
	t.Helper()
	got, err := strconv.ParseFloat(cell, 64)
	require.NoError(t, err)
	assert.InEpsilon(t, want, got, 1e-6)
}

func TestACompositeIsSampledAndPredictedInItsOwnUnits(t *testing.T) {
	model := shoppers(t)
	drawn := succeed(t, "sample", model, "-n", "300", "--cluster").stdout
	assert.Contains(t, drawn, "\n\"north, upper\",0,")
	predicted := cellsOf(t, "predict", model, tempFile(t, "drawn.csv", drawn), "--keep", "cluster")
	assert.Equal(t, []string{"cluster", "probability", "log_density", "component", "cluster.1"}, predicted[0])
	for _, row := range predicted[1:] {
		require.Equal(t, row[4], row[0])
		require.Equal(t, row[0] == "1", row[3] == "1")
	}

	// An unseen level is integrated out, and the Jacobian of the log is 1/spend.
	row := cellsOf(t, "predict", model, tempFile(t, "new.csv", fmt.Sprintf("age,spend,region\n70,%v,west\n", math.Exp(4))))[1]
	assertCell(t, math.Log(0.3/(2*math.Pi*math.Sqrt(0.16*16-1)))-4, row[2])
	refuse(t, exitFailure, "not single Gaussians", "sample", model, "-n", "1", "--point")
}

func TestACompositeIsConditionedInItsOwnUnits(t *testing.T) {
	model := shoppers(t)
	data := tempFile(t, "new.csv", "id,region,spend,age\n007,south,,70\n008,,55,70\n009,west,,70\n")
	variance := 0.16 - 1.0/16 // of the log, given the age
	mean := math.Exp(4 + variance/2)

	regressed := cellsOf(t, "regress", model, data, "--target", "spend,region")
	assert.Equal(t, "spend_mean spend_sd spend_lower spend_upper region_level region_probability", strings.Join(regressed[0], " "))
	for j, want := range []float64{mean, mean * math.Sqrt(math.Expm1(variance)), math.Exp(4 - 1.959963985*math.Sqrt(variance))} {
		assertCell(t, want, regressed[1][j])
	}
	assert.Equal(t, "south", regressed[1][4])
	assertCell(t, 0.899, regressed[1][5])

	filled := cellsOf(t, "impute", model, data)
	assertCell(t, mean, filled[1][2])
	assert.Equal(t, []string{"008", "south", "55", "70"}, filled[2])
	assert.Equal(t, "west", filled[3][1])

	given := tempFile(t, "given.json", succeed(t, "conditional", model, "--given", "age=70,region=<=50K").stdout)
	conditional, err := modelfile.Load(given)
	require.NoError(t, err)
	assert.InEpsilon(t, mean, conditional.Common().Mixture.ComponentMean(1)[0], 1e-6)
	refuse(t, exitFailure, `no level "west"`, "conditional", model, "--given", "region=west")

	assert.Contains(t, succeed(t, "marginal", model, "--columns", "region").stdout, `"family": "none"`)
}

func TestAnomaliesAreExplainedFromASavedCalibration(t *testing.T) {
	model := shoppers(t)
	heldOut, saved := tempFile(t, "held.csv", succeed(t, "sample", model, "-n", "500").stdout), filepath.Join(t.TempDir(), "saved.json")
	data := tempFile(t, "new.csv", "id,region,spend,age\n1,south,55,70\n2,south,5500,70\n3,\"north, upper\",55,70\n4,south,,170\n5,,,\n")
	direct := cellsOf(t, "anomaly", model, data, "--calibrate", heldOut, "--rate", "0.02", "--explain", "--keep", "id")
	succeed(t, "anomaly", model, "--calibrate", heldOut, "--rate", "0.02", "--save", saved)
	assert.Equal(t, direct, cellsOf(t, "anomaly", saved, data, "--explain", "--keep", "id"))

	assert.Equal(t, []string{"score", "p_value", "anomalous", "column", "expected", "id"}, direct[0])
	assert.Equal(t, "0", direct[1][2])
	assert.Equal(t, []string{"1", "spend"}, direct[2][2:4])
	assertCell(t, math.Exp(4+(0.16-1.0/16)/2), direct[2][4])
	assert.Equal(t, []string{"1", "region", "south"}, direct[3][2:5])
	assert.Equal(t, []string{"1", "age"}, direct[4][2:4])
	assert.Equal(t, []string{"1", "0", "", ""}, direct[5][1:5])

	refuse(t, exitFailure, "too few", "anomaly", saved, data, "--rate", "0.001")
	refuse(t, exitUsage, "--calibrate is missing", "anomaly", model, data)
	refuse(t, exitUsage, "DATA is missing", "anomaly", saved)
}

func TestACompositeIsShown(t *testing.T) {
	shown := succeed(t, "show", shoppers(t)).stdout
	for _, want := range []string{"2 clusters of 3 components", "north, upper  85%", "south  90%", "spend: log(x)", "spend at 0"} {
		assert.Contains(t, shown, want)
	}
}

func TestACompositeIsPlotted(t *testing.T) {
	model := shoppers(t)
	data, figure := tempFile(t, "drawn.csv", succeed(t, "sample", model, "-n", "60").stdout), filepath.Join(t.TempDir(), "figure.svg")
	for kind, want := range map[string]string{"pairs": "Each component has an ellipse", "histogram": "piled at", "contours": "outside the piles", "boundaries": "spend", "pca": "index of its level"} {
		succeed(t, "plot", model, data, "--kind", kind, "-o", figure)
		assert.Contains(t, contentOf(t, figure), want)
		assert.NotContains(t, contentOf(t, figure), "cluster 2")
	}
	refuse(t, exitFailure, "cannot be an axis", "plot", model, "--axes", "region,age", "-o", figure)
}
