package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

// peerModel is Old Faithful with the lighter cluster first.
func peerModel(t *testing.T, structure, covariances string) string {
	t.Helper()
	return tempFile(t, "peer.json", fmt.Sprintf(`{"covariance": %q, "columns": ["eruptions", "waiting"], "cluster_names": ["short", "long"],
		"weights": [0.35, 0.65], "means": [[2, 54], [4.3, 80]], "covariances": %s}`, structure, covariances))
}

// tablesOf runs a command with --json -.
func tablesOf(t *testing.T, args ...string) (tables map[string][]map[string]any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(succeed(t, append(args, "--json", "-")...).stdout), &tables))
	return tables
}

func TestAStartGivesItsStructureNumbersAndNames(t *testing.T) {
	for structure, covariances := range map[string]string{
		"diag": "[[0.1, 30], [0.2, 35]]", "tied": "[[0.1, 0.7], [0.7, 35]]", "spherical": "[17, 16]", // scikit-learn's shapes
	} {
		for _, name := range []string{method.MLE, method.VB, method.DPMM} {
			model, _ := fitted(t, faithfulCSV, "--method", name, "-k", "2", "--start", peerModel(t, structure, covariances))
			m := model.Common().Mixture
			assert.Equal(t, mixture.Structure(structure), m.Structure())
			assert.Less(t, m.ComponentMean(0)[1], 60.0, "%s, %s", name, structure)
			assert.Equal(t, []string{"short", "long"}, model.Names)
		}
	}
	start := peerModel(t, "VEI", "[[0.1, 30], [0.2, 60]]")
	assert.Contains(t, succeed(t, "fit", faithfulCSV, "--start", start).stderr, "does not have the start's covariance, VEI")
	_, heavy := fitted(t, faithfulCSV, "--method", "mle", "-k", "2", "--family", "t", "--covariance", "tied", "--max-iter", "5")
	again, _ := fitted(t, faithfulCSV, "--method", "mle", "--start", heavy, "--max-iter", "5")
	assert.Equal(t, []string{"t", "tied"}, []string{again.Common().Settings["family"], again.Common().Settings["covariance"]})
	assert.Contains(t, succeed(t, "fit", faithfulCSV, "--start", start, "--covariance", "full").stdout, "full covariance")
	_, centres := fitted(t, faithfulCSV, "--method", "kmeans", "-k", "2")
	assert.Contains(t, succeed(t, "fit", faithfulCSV, "--method", "mle", "--start", centres).stdout, "full covariance")
}

func TestEveryMethodsClustersCanBeOrderedAndNamed(t *testing.T) {
	for _, name := range method.Names() {
		args := append(quickFit(name, faithfulCSV)[1:], "--start-method", "ward")
		plain, plainPath := fitted(t, args...)
		if plain.Density().Len() != 2 {
			continue
		}
		ordered, path := fitted(t, append(args, "--order-by", "waiting", "--names", "short,=long")...)
		assert.Equal(t, plain.Common().Mixture.ComponentMean(1), ordered.Common().Mixture.ComponentMean(0), name)
		labels := strings.Split(succeed(t, "predict", path, faithfulCSV).stdout, "\n")
		assert.Regexp(t, "^cluster,probability,log_density,.*name", labels[0])
		assert.Regexp(t, "^1,.*,'=long", labels[1], name)
		assert.Regexp(t, "^0,.*,short", labels[2], name)

		succeed(t, "rename", plainPath, "--like", path, "-o", plainPath)
		assert.Equal(t, contentOf(t, path), contentOf(t, plainPath), name)
	}
}

func TestRenumberingCommutesWithUpdates(t *testing.T) {
	for _, flags := range []string{"mle", "dpmm", "mle --family t", "vb --family t", "mle --covariance low-rank", "vb --covariance low-rank"} {
		_, path := fitted(t, append([]string{faithfulCSV, "-k", "2", "--max-iter", "20", "--method"}, strings.Fields(flags)...)...)
		other := filepath.Join(t.TempDir(), "other.json")
		succeed(t, "update", path, faithfulCSV, "-o", path)
		succeed(t, "rename", path, "--order-by", "waiting", "--names", "a,b", "-o", other)
		succeed(t, "update", other, faithfulCSV, "-o", other)
		succeed(t, "update", path, faithfulCSV, "-o", path)
		succeed(t, "rename", path, "--order-by", "waiting", "-o", path)
		want, errWant := modelfile.Load(path)
		got, errGot := modelfile.Load(other)
		require.NoError(t, errors.Join(errWant, errGot))
		assertSameParameters(t, want, got, 1e-9)
		assert.Equal(t, []string{"a", "b"}, got.Names)
	}
}

func TestWrongNamesDoNotCostTheFit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.json")
	got := invoke(t, "", "fit", faithfulCSV, "--method", "mle", "-k", "2", "--names", "a,b,c", "-o", path)
	assert.Equal(t, exitFailure, got.status)
	assert.Contains(t, got.stderr, "--names has 3 names, but the model has 2 clusters")
	refuse(t, exitFailure, "must differ", "rename", path, "--names", "a,a", "-o", path)
	refuse(t, exitFailure, `no column "age"`, "fit", faithfulCSV, "--order-by", "age")
}

func TestDiffPairsClustersWhateverTheirOrder(t *testing.T) {
	after := tempFile(t, "after.json", `{"covariance": "diag", "columns": ["waiting", "eruptions"], "weights": [0.5, 0.2, 0.3],
		"means": [[86, 4.3], [20, 9], [54, 2]], "covariances": [[36, 0.2], [1, 1], [30, 0.1]]}`)
	before := peerModel(t, "diag", "[[0.1, 30], [0.2, 36]]")
	var got [][]any
	for _, row := range tablesOf(t, "diff", before, after)["changes"] {
		if row["column"] == "waiting" {
			got = append(got, []any{row["before"], row["after"], fmt.Sprintf("%.3v %.3v", row["shift"], row["distance"])})
		}
	}
	assert.Equal(t, [][]any{{0.0, 2.0, "0 0"}, {1.0, 0.0, "1 0.125"}, {nil, 1.0, "<nil> <nil>"}}, got)
	assert.Contains(t, succeed(t, "rename", after, "--like", before, "-o", after).stderr, "2 is new")
	assert.Regexp(t, `long +waiting +80.00 +86.00 +\+1.00`, succeed(t, "diff", before, after).stdout)
}

func TestRelateReadsNumbersAndText(t *testing.T) {
	_, path := fitted(t, irisCSV, "--method", "mle", "-k", "3", "--columns", "petal_length,petal_width", "--order-by", "petal_length")
	rows := tablesOf(t, "relate", path, irisCSV, "--with", "sepal_length,species")["relations"]
	require.Len(t, rows, 3+9)
	assert.InDelta(t, 5.006, rows[0]["estimate"], 0.02, "setosa stands apart, but for one row")
	assert.Equal(t, []any{"species", "setosa"}, []any{rows[3]["variable"], rows[3]["level"]})
	assert.InDelta(t, 1, rows[3]["estimate"], 0.02)
	refuse(t, exitFailure, "by construction", "relate", path, irisCSV, "--with", "petal_width")
	refuse(t, exitUsage, "--with is missing", "relate", path, irisCSV)
}

func TestSelectGivesEveryFigureAsData(t *testing.T) {
	succeed(t, "select", irisCSV, "-k", "1", "--weights", "sepal_width", "--weights-are", "counts", "--no-cv")
	args := []string{"select", faithfulCSV, "-k", "3", "--covariance", "tied", "--test", "--replicates", "19", "--no-cv"}
	got := succeed(t, slices.Concat(args, []string{"--csv", "-"})...)
	lines := strings.Split(strings.TrimSpace(got.stdout), "\n")
	require.Len(t, lines, 4)
	assert.True(t, strings.HasSuffix(lines[0], ",reason,entropy,smallest,sabic,p_value") && strings.HasSuffix(lines[2], ",0.05"), got.stdout)
	assert.NotContains(t, got.stderr, "statistic", "no prose follows the CSV")

	tables := tablesOf(t, append(args, "--intervals", "--stability")...)
	assert.ElementsMatch(t, []string{"models", "profiles", "classification", "test", "stability", "intervals"}, slices.Collect(maps.Keys(tables)))
	assert.Equal(t, 0.05, tables["profiles"][1]["p_value"])
}

func TestADeviationIsThatOfTheRows(t *testing.T) {
	text := "a,b\n"
	for i := range 400 { // b is 3 in 98% of the second cluster, and otherwise 2 or 4
		a, b := distuv.UnitNormal.Quantile((float64(i*77%400)+0.5)/400), 3+map[int]int{1: -1, 101: 1}[i%200]
		if i%2 == 0 {
			a, b = a+20, 8+i/2%5
		}
		text += fmt.Sprintf("%.4f,%d\n", a, b)
	}
	got := succeed(t, "fit", tempFile(t, "steps.csv", text), "--method", "vb", "-k", "2").stdout
	assert.Contains(t, got, "3.000 ± 0.141")
	assert.Contains(t, got, "b (0.167)")
}

func TestTheProfilePlotSaysHowItsBarsWereMade(t *testing.T) {
	_, path := fitted(t, faithfulCSV, "--method", "mle", "-k", "2", "--names", "long,short")
	drawn := filepath.Join(t.TempDir(), "profile.svg")
	succeed(t, "plot", path, faithfulCSV, "--kind", "profile", "-o", drawn)
	assert.Contains(t, contentOf(t, drawn), "Bars are 95% intervals.")
	other := tempFile(t, "other.csv", "eruptions,waiting\n2,50\n2.1,52\n1.9,49\n4,80\n")
	assert.Contains(t, succeed(t, "plot", path, other, "--kind", "profile", "-o", drawn).stderr, "from the model alone")
	assert.Regexp(t, `(?s)short \(75%\).*were known`, contentOf(t, drawn))
}

func TestTheStepsAfterAFitSeeClustersAndNotComponents(t *testing.T) {
	data := blobsFile(t, 150, 2, 3)
	model, path := fitted(t, data, "--clusters", "2", "--order-by", "x1", "--names", "low,high")
	require.True(t, model.Density().(*mixture.Composite).IsGrouped())
	m := model.Common().Mixture
	assert.Less(t, m.ComponentMean(0)[0], m.ComponentMean(1)[0])

	tables := tablesOf(t, "show", path, data)
	require.Len(t, tables["classification"], 2*2)
	assert.InDelta(t, 150*m.Weights()[0], tables["classification"][0]["rows"], 1)
	assert.InDelta(t, 1, tables["classification"][0]["entropy"], 1e-3)
	assert.Equal(t, "high", tablesOf(t, "relate", path, data, "--with", "class")["relations"][2*3-1]["name"])
	assert.Len(t, tablesOf(t, "diff", path, path)["changes"], 2*2)
	succeed(t, "plot", path, data, "--kind", "profile", "-o", filepath.Join(t.TempDir(), "profile.pdf"))
}
