package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/modelfile"
)

// wideFile writes three clusters in d columns, of which only the last tells a row's class at a glance.
func wideFile(t *testing.T, n, d int) string {
	sample, err := synthetic.Factors(synthetic.FactorDesign{Rows: n, Columns: d, Components: 3, Separation: 1, Rank: 2, Shared: true}, 1)
	require.NoError(t, err)
	var text strings.Builder
	for j := range d {
		fmt.Fprintf(&text, "x%d,", j)
	}
	text.WriteString("class\n")
	for i, class := range sample.Labels {
		sample.X.Set(i, d-1, sample.X.At(i, d-1)+20*float64(class))
		for _, value := range sample.X.RawRowView(i) {
			fmt.Fprintf(&text, "%.5f,", value)
		}
		fmt.Fprintf(&text, "c%d\n", class)
	}
	return tempFile(t, "wide.csv", text.String())
}

func TestCommandsOnAWideTable(t *testing.T) {
	data, folder := wideFile(t, 120, 90), t.TempDir()
	model, next := filepath.Join(folder, "model.json"), filepath.Join(folder, "next.json")
	for _, method := range []string{"mle", "dpmm", "auto"} {
		summary := succeed(t, "fit", data, "--label", "class", "--method", method, "-o", model).stdout
		assert.Regexp(t, `(?s)low-rank covariance.*\nrows[ .\d]+\nx89 .*ARI 1\.0000`, summary)
		assert.Less(t, strings.Count(summary, "\n"), 45)
		assert.True(t, strings.HasPrefix(summary, succeed(t, "show", model).stdout), "the file holds all that the summary tells")

		succeed(t, "update", model, data, "-o", next)
		atOnce := succeed(t, "update", model, data, data, "--batch", "120", "-o", "-")
		assert.Equal(t, atOnce.stdout, succeed(t, "update", next, data, "-o", "-").stdout)

		figure := filepath.Join(folder, "figure.svg")
		succeed(t, "plot", model, data, "-o", figure)
		assert.Contains(t, contentOf(t, figure), "discriminant 2")
	}
	assert.Regexp(t, `low-rank covariance, 3 components`, succeed(t, "select", data, "--label", "class", "-k", "4", "--no-cv").stdout)
	assert.Regexp(t, `low-rank-2 covariance, 3 components`, succeed(t, "select", data, "--label", "class", "-k", "3,4", "--rank", "1,2,3", "--no-cv").stdout)
	refuse(t, exitUsage, "low-rank covariances are not supported", "fit", data, "--method", "cem", "--covariance", "low-rank")
}

func TestLowRankClassifier(t *testing.T) {
	data, path := wideFile(t, 45, 520), filepath.Join(t.TempDir(), "classifier.json")
	assert.Contains(t, succeed(t, "classify", "train", data, "--label", "class", "-o", path).stdout, "low rank")
	refuse(t, exitFailure, "ask for diag", "fit", data, "--method", "gibbs")
	classifier, err := modelfile.LoadClassifier(path)
	require.NoError(t, err)
	var again strings.Builder
	require.NoError(t, classifier.Write(&again))
	assert.Equal(t, contentOf(t, path), again.String())
	assert.Contains(t, succeed(t, "classify", "validate", data, "--label", "class", "--folds", "3").stdout, "Accuracy 1.0000")
}
