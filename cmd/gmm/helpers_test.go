package main

import (
	"encoding/csv"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/modelfile"
)

// The bundled data.
const (
	faithfulCSV = "../../testdata/faithful.csv"
	irisCSV     = "../../testdata/iris.csv"
	wineCSV     = "../../testdata/wine.csv"
)

// An invocation is what came of running the command.
type invocation struct {
	status         int
	stdout, stderr string
}

// invoke runs the command in this process.
func invoke(t *testing.T, stdin string, args ...string) invocation {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return invocation{status, stdout.String(), stderr.String()}
}

// succeed runs a command that must succeed.
func succeed(t *testing.T, args ...string) invocation {
	t.Helper()
	got := invoke(t, "", args...)
	require.Equal(t, exitSuccess, got.status, "gmm %s: %s", strings.Join(args, " "), got.stderr)
	return got
}

// tempFile writes a file in a new temporary folder, and returns its path.
func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// refuse runs a command that must end with the status, a message and no result.
func refuse(t *testing.T, status int, message string, args ...string) {
	t.Helper()
	got := invoke(t, "", args...)
	assert.Equal(t, status, got.status, "gmm %s: %s", strings.Join(args, " "), got.stderr)
	assert.Contains(t, got.stderr, message, "gmm %s", strings.Join(args, " "))
	assert.Empty(t, got.stdout)
}

// fitted runs gmm fit, and returns the model and its path.
func fitted(t *testing.T, args ...string) (*modelfile.Model, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.json")
	succeed(t, append([]string{"fit", "-o", path}, args...)...)
	model, err := modelfile.Load(path)
	require.NoError(t, err)
	return model, path
}

// numbersOf returns the header and the rows of CSV that holds only numbers.
func numbersOf(t *testing.T, text string) (header []string, rows [][]float64) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		row := make([]float64, len(record))
		for j, cell := range record {
			row[j], err = strconv.ParseFloat(cell, 64)
			require.NoError(t, err)
		}
		rows = append(rows, row)
	}
	return records[0], rows
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// blobsFile writes n rows in d columns, sorted by their cluster, which is in the column "class".
func blobsFile(t *testing.T, n, d, k int) string {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(n), uint64(d)))
	var text strings.Builder
	w := dataset.NewWriter(&text)
	w.Header(append(dataset.DefaultNames(d), "class")...)
	for i := range n {
		cluster := i * k / n
		for j := range d {
			w.Float(random.NormFloat64() + 12*float64(cluster*(j+1)%(k+1)))
		}
		w.Text("c" + strconv.Itoa(cluster))
		w.EndRow()
	}
	require.NoError(t, w.Flush())
	return tempFile(t, "blobs.csv", text.String())
}

// assertSameParameters compares two models to a relative tolerance.
func assertSameParameters(t *testing.T, want, got *modelfile.Model, tolerance float64) {
	t.Helper()
	flat := func(m *modelfile.Model) []float64 {
		weights, means, covariances := m.Common().Mixture.Parameters()
		return slices.Concat(weights, slices.Concat(means...), slices.Concat(covariances...), []float64{m.Common().LogLikelihood})
	}
	assert.True(t, floats.EqualApprox(flat(want), flat(got), tolerance), "want %v\n got %v", flat(want), flat(got))
}
