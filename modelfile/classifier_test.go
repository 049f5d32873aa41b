package modelfile_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/classify"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

func TestClassifierSurvivesASave(t *testing.T) {
	iris, err := dataset.Read(t.Context(), "../testdata/iris.csv", &dataset.Options{Label: "species"})
	require.NoError(t, err)
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Diagonal} {
		trained, err := classify.Fit(t.Context(), iris.X, iris.Labels, nil, &classify.Settings{Covariance: structure})
		require.NoError(t, err)
		var saved, again bytes.Buffer
		require.NoError(t, modelfile.Classifier{Classifier: trained.Classifier, Columns: iris.Columns}.Write(&saved))
		text := saved.String()
		loaded, err := modelfile.ReadClassifier(&saved)
		require.NoError(t, err)
		require.NoError(t, loaded.Write(&again))
		assert.Equal(t, text, again.String())

		want, err := trained.Predict(t.Context(), iris.X)
		require.NoError(t, err)
		got, err := loaded.Predict(t.Context(), iris.X)
		require.NoError(t, err)
		assert.Equal(t, want, got)

		_, err = modelfile.Read(strings.NewReader(text))
		assert.ErrorContains(t, err, "this is a classifier")
		for _, damage := range [][3]string{
			{`"classify"`, `"vb"`, "not a classifier"},
			{`"dim": 4`, `"dim": 3`, `"used"`},
			{`[0, 1, 2, 3]`, `[]`, `"used"`},
			{`[0, 1, 2, 3]`, `[0, 2, 1, 3]`, "ascending"},
			{`"virginica"`, `"setosa"`, "repeated"},
			{`"prior": 0.3`, `"prior": 0.9`, "sum to"},
			{`"dof": [`, `"dof": [-`, `"classes[0].predictive"`},
			{`"classes": [`, `"classes": [null, `, `"classes[0]"`},
		} {
			_, err := modelfile.ReadClassifier(strings.NewReader(strings.Replace(text, damage[0], damage[1], 1)))
			assert.ErrorContains(t, err, damage[2], damage[1])
		}
	}
}

func TestClassifierSaveWritesAllOrNothing(t *testing.T) {
	const stored = "testdata/format1/classifiers/full.json"
	c, err := modelfile.LoadClassifier(stored)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "classifier.json")
	require.NoError(t, c.Save(path))

	c.Columns = c.Columns[:1]
	assert.ErrorContains(t, c.Save(path), "1 names")
	assert.ErrorContains(t, modelfile.Classifier{}.Save(path), "no classifier")

	want, err := os.ReadFile(stored)
	require.NoError(t, err)
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(kept))
}

// Files that were once written must open, and score alike, in every later release.
func TestClassifiersOfFormat1(t *testing.T) {
	var expected struct {
		Rows          [][]float64
		Probabilities map[string][][]float64
	}
	text, err := os.ReadFile("testdata/classes.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &expected))
	for _, name := range []string{"full", "diag"} {
		c, err := modelfile.LoadClassifier("testdata/format1/classifiers/" + name + ".json")
		require.NoError(t, err)
		assert.Equal(t, "virginica", c.Classes()[2].Name)
		p, err := c.Predict(t.Context(), mat.NewDense(len(expected.Rows), c.Dim(), slices.Concat(expected.Rows...)))
		require.NoError(t, err)
		for i := range expected.Rows {
			assert.InEpsilonSlice(t, expected.Probabilities[name][i], p.Probabilities.RawRowView(i), 1e-9, name)
		}
	}
}
