package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/modelfile"
)

// oneGaussian has b | a ~ N(20 + 1.5 (a - 10), 16).
const oneGaussian = `{"covariance": "full", "columns": ["a", "b"], "weights": [1], "means": [[10, 20]], "covariances": [[[4, 6], [6, 25]]]}`

// piped runs a command on rows from standard input, and returns its numbers.
func piped(t *testing.T, stdin string, args ...string) ([]string, [][]float64) {
	t.Helper()
	got := invoke(t, stdin, args...)
	require.Equal(t, exitSuccess, got.status, got.stderr)
	return numbersOf(t, got.stdout)
}

func TestPredictGivesTheLibrarysBits(t *testing.T) {
	data := blobsFile(t, batchRows(5)+77, 2, 3)
	model, path := fitted(t, blobsFile(t, 300, 2, 3), "--method", "dpmm")
	table, err := dataset.Read(t.Context(), data, nil)
	require.NoError(t, err)
	want, err := model.Density().Predict(t.Context(), table.X)
	require.NoError(t, err)

	header, rows := piped(t, "", "predict", path, data)
	assert.Equal(t, []string{"cluster", "probability", "log_density"}, header)
	require.Len(t, rows, len(want.Cluster))
	for i, row := range rows {
		require.True(t, floats.Equal([]float64{float64(want.Cluster[i]), want.Probability[i], want.LogDensity[i]}, row), "row %d", i)
	}
}

func TestPredictMatchesColumnsByName(t *testing.T) {
	model := tempFile(t, "m.json", oneGaussian)
	_, rows := piped(t, "note,b,extra,a\nx,20,1,10\ny,,2,10\n,,,\n", "predict", model, "-")
	require.Len(t, rows, 3)
	assert.InDeltaSlice(t, []float64{-math.Log(2 * math.Pi * 8), -math.Log(2*math.Pi*4) / 2, 0}, []float64{rows[0][2], rows[1][2], rows[2][2]}, 1e-12)

	_, unnamed := piped(t, "10,20\n", "predict", model, "-")
	assert.Equal(t, rows[:1], unnamed)
	refuse(t, exitFailure, `no column "b"`, "predict", model, tempFile(t, "d.csv", "a,c\n1,2\n"))
	refuse(t, exitFailure, "cut short", "predict", tempFile(t, "m.json", oneGaussian[:50]), faithfulCSV)
	refuse(t, exitUsage, "DATA is missing", "predict", model)
	refuse(t, exitUsage, "only once", "predict", "-", "-")
}

func TestResponsibilitiesWithNoise(t *testing.T) {
	model := tempFile(t, "m.json", `{"covariance": "diag", "weights": [0.45, 0.45], "means": [[0], [2]], "covariances": [[1], [1]],
		"noise": {"weight": 0.1, "min": [-50], "max": [50]}}`)
	header, rows := piped(t, "1\n40\n", "predict", model, "-", "--responsibilities")
	assert.Equal(t, []string{"responsibility_0", "responsibility_1", "responsibility_noise"}, header[3:])
	each := 0.45 * math.Exp(-0.5) / math.Sqrt(2*math.Pi)
	assert.InDelta(t, each/(2*each+0.001), rows[0][4], 1e-12)
	assert.InDeltaSlice(t, []float64{-1, 1, math.Log(0.001), 0, 0, 1}, rows[1], 1e-12)
}

func TestSample(t *testing.T) {
	model := tempFile(t, "m.json", oneGaussian)
	long := succeed(t, "sample", model, "-n", "4e4").stdout
	header, rows := numbersOf(t, long)
	assert.Equal(t, []string{"a", "b"}, header)
	require.Len(t, rows, 40000)
	var a, b []float64
	for _, row := range rows {
		a, b = append(a, row[0]), append(b, row[1])
	}
	assert.InDeltaSlice(t, []float64{10, 20, 6}, []float64{stat.Mean(a, nil), stat.Mean(b, nil), stat.Covariance(a, b, nil)}, 0.2)
	assert.NotEqual(t, rows[0], rows[batchRows(2)], "batches differ")
	assert.True(t, strings.HasPrefix(long, succeed(t, "sample", model, "-n", "9", "--threads", "1").stdout))
	assert.False(t, strings.HasPrefix(long, succeed(t, "sample", model, "-n", "9", "--seed", "1").stdout))
	assert.Equal(t, "a,b,cluster\n", succeed(t, "sample", model, "-n", "0", "--cluster").stdout)
	refuse(t, exitUsage, "-n is missing", "sample", model)

	sampled, path := fitted(t, faithfulCSV, "--method", "gibbs", "--sweeps", "30")
	_, rows = piped(t, "", "sample", path, "-n", "200", "--cluster")
	for _, row := range rows {
		require.Less(t, int(row[2]), sampled.Density().Len())
	}
}

func TestNamesStayTextInCSV(t *testing.T) {
	_, path := fitted(t, tempFile(t, "d.csv", "=1+1,<b>&_%$\n1,2\n2,1\n4,7\n5,5\n"))
	drawn := succeed(t, "sample", path, "-n", "3").stdout
	assert.True(t, strings.HasPrefix(drawn, "'=1+1,<b>&_%$\n"), drawn)
	_, rows := piped(t, drawn, "predict", path, "-")
	assert.Len(t, rows, 3)
}

func TestImputeGivesTheFileBack(t *testing.T) {
	model := tempFile(t, "m.json", oneGaussian)
	got := invoke(t, ",who,b,a,size\n007,=1+1,,10,1.50\n8,\"x,\ny\",1,2,\n", "impute", model, "-")
	assert.Equal(t, "\"\",who,b,a,size\n007,'=1+1,20,10,1.50\n8,\"x,\ny\",1,2,\n", got.stdout, got.stderr)
	assert.Equal(t, got.stdout, invoke(t, got.stdout, "impute", model, "-").stdout)
	assert.Equal(t, "b,a\n1,2\n", invoke(t, "who,b,a\nx,1,2\n", "impute", model, "-", "--ignore", "who").stdout)
	assert.Equal(t, "x1,a,b\nu,10,20\n", invoke(t, "u,10,NA\n", "impute", model, "-").stdout)
}

func TestConditioningOnOneGaussian(t *testing.T) {
	model := tempFile(t, "m.json", oneGaussian)
	header, rows := piped(t, "a\n12\n", "regress", model, "-", "--target", "b", "--level", "0.9")
	assert.Equal(t, []string{"b_mean", "b_sd", "b_lower", "b_upper"}, header)
	assert.InDeltaSlice(t, []float64{23, 4, 23 - 4*1.6448536269514722, 23 + 4*1.6448536269514722}, rows[0], 1e-7)

	_, rows = piped(t, "b,a\nNA,12\n0.1,0.2\n", "impute", model, "-")
	assert.InDeltaSlice(t, []float64{23, 12}, rows[0], 1e-12)
	assert.Equal(t, []float64{0.1, 0.2}, rows[1])
	_, rows = piped(t, "a,b\n"+strings.Repeat("12,\n", 4000), "impute", model, "-", "--draw")
	var drawn []float64
	for _, row := range rows {
		drawn = append(drawn, row[1])
	}
	assert.InDelta(t, 4, stat.StdDev(drawn, nil), 0.2)

	for command, want := range map[string][]float64{"conditional - --given a=12": {23, 16}, "marginal - --columns B": {20, 25}} {
		derived, err := modelfile.Read(strings.NewReader(invoke(t, oneGaussian, strings.Fields(command)...).stdout))
		require.NoError(t, err)
		m := derived.Common().Mixture
		assert.Equal(t, []string{"b"}, derived.Columns)
		assert.InDeltaSlice(t, want, []float64{m.ComponentMean(0)[0], m.ComponentCovariance(0).At(0, 0)}, 1e-12)
	}

	refuse(t, exitUsage, "--target is missing", "regress", model, "-")
	refuse(t, exitUsage, "between 0 and 1", "regress", model, "-", "--target", "b", "--level", "95")
	refuse(t, exitUsage, "both", "regress", model, "-", "--target", "b", "--predictors", "b")
	refuse(t, exitFailure, "none to predict from", "regress", model, "-", "--target", "a,b")
	refuse(t, exitUsage, "only with --draw", "impute", model, "-", "--seed", "1")
	refuse(t, exitFailure, `no column "c"`, "marginal", model, "--columns", "c")
	refuse(t, exitFailure, `"a" is named twice`, "marginal", model, "--columns", "a,1")
	refuse(t, exitUsage, "COLUMN=VALUE", "conditional", model, "--given", "a")
	refuse(t, exitFailure, `column "b" holds`, "conditional", model, "--given", "b=1e200")
}

func TestAnomalyKeepsItsRate(t *testing.T) {
	model := tempFile(t, "m.json", oneGaussian)
	draw := func(seed int) string {
		return succeed(t, "sample", model, "-n", "4000", "--seed", fmt.Sprint(seed)).stdout
	}
	heldOut := tempFile(t, "held-out.csv", draw(1))
	header, rows := piped(t, draw(2)+"30,0\n", "anomaly", model, "-", "--calibrate", heldOut, "--rate", "0.1")
	assert.Equal(t, []string{"score", "p_value", "anomalous"}, header)
	var flagged float64
	for _, row := range rows {
		flagged += row[2]
	}
	assert.InDelta(t, 0.1, flagged/4000, 0.02)
	assert.Equal(t, []float64{1. / 4001, 1}, rows[4000][1:])

	_, path := fitted(t, faithfulCSV)
	assert.Contains(t, succeed(t, "anomaly", path, faithfulCSV, "--calibrate", faithfulCSV).stderr, "more false alarms")
	refuse(t, exitUsage, "--calibrate is missing", "anomaly", path, faithfulCSV)
}

func TestProportionsOfTwoUrns(t *testing.T) {
	got := invoke(t, "urn_a,urn_b,n\n0.3,0.7,460\n0.7,0.3,540\n", "proportions", "-", "--weights", "n")
	assert.Regexp(t, `^component,weight\nurn_a,0\.(59999|60000)\d+\nurn_b,0\.(39999|40000)\d+\n$`, got.stdout, got.stderr)
	logs := tempFile(t, "logs.csv", "a,b\n-1,-900\n-900,-2\n-1,-900\n-3,-900\n")
	assert.Contains(t, succeed(t, "proportions", logs, "--log").stdout, "a,0.75\n")
	assert.Contains(t, invoke(t, "a,b\n-1,-inf\n-Inf,-2\n-1,-inf\n-3,-inf\n", "proportions", "-", "--log").stdout, "a,0.75\n")
	refuse(t, exitFailure, "give --log", "proportions", logs)
	refuse(t, exitFailure, "row 2 is impossible", "proportions", tempFile(t, "p.csv", "a,b\n0.5,0.2\n0,0\n"))
}

func TestPlot(t *testing.T) {
	_, model := fitted(t, irisCSV, "--method", "mle", "-k", "2", "--restarts", "1", "--clusters", "2")
	svg := filepath.Join(t.TempDir(), "figure.svg")
	seen := map[string]bool{}
	for _, kind := range plotKinds {
		if kind == "separation" { // which TestCommandsOnAWideTable draws
			refuse(t, exitFailure, "low-rank", "plot", model, "--kind", kind, "-o", filepath.Join(t.TempDir(), "figure.svg"))
			continue
		}
		succeed(t, "plot", model, irisCSV, "--kind", kind, "-o", svg, "--title", "<mine>")
		assert.Contains(t, contentOf(t, svg), "&lt;mine&gt;")
		seen[contentOf(t, svg)] = true
	}
	assert.Len(t, seen, len(plotKinds)-1)

	succeed(t, "plot", model, "--axes", "petal_width,2", "-o", svg)
	assert.Contains(t, contentOf(t, svg), "petal_width")
	assert.NotContains(t, contentOf(t, svg), "petal_length")
	for ending, magic := range map[string]string{".png": "\x89PNG", ".pdf": "%PDF"} {
		succeed(t, "plot", model, irisCSV, "--axes", "1", "-o", svg+ending)
		assert.True(t, strings.HasPrefix(contentOf(t, svg+ending), magic))
	}
	refuse(t, exitUsage, "-o is missing", "plot", model, irisCSV)
	refuse(t, exitUsage, "figure.gif", "plot", model, irisCSV, "-o", "figure.gif")
	refuse(t, exitUsage, "takes 2 columns", "plot", model, "--kind", "contours", "--axes", "1", "-o", svg)
	refuse(t, exitUsage, "--weights applies to DATA", "plot", model, "--weights", "w", "-o", svg)
	refuse(t, exitUsage, "use --axes", "plot", model, irisCSV, "--columns", "1,2", "-o", svg)
}

func TestUsageIsCheckedBeforeTheModelIsRead(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent.json")
	for _, name := range []string{"sample", "marginal", "conditional", "rename"} {
		refuse(t, exitUsage, "-", name, absent)
	}
	for _, name := range []string{"regress", "plot", "update", "relate"} {
		refuse(t, exitUsage, "is missing", name, absent, irisCSV)
	}
}

func TestOnlyTheNewModelMayReplaceTheStart(t *testing.T) {
	start := filepath.Join(t.TempDir(), "start.json")
	succeed(t, "fit", irisCSV, "--method", "mle", "-k", "2", "-o", start)
	refuse(t, exitUsage, "is also an input", "fit", irisCSV, "--method", "mle", "--start", start, "--json", start)
	succeed(t, "fit", irisCSV, "--method", "mle", "--start", start, "-o", start)
}
