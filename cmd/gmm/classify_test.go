package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClassify(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "classifier.json")
	trained := succeed(t, "classify", "train", wineCSV, "--label", "cultivar", "--class-priors", "equal", "-o", saved)
	assert.Regexp(t, `(?m)^b +71 +0\.3333`, trained.stdout)
	lines := strings.Split(succeed(t, "classify", "predict", saved, wineCSV, "--probabilities").stdout, "\n")
	assert.Len(t, lines, 180)
	assert.Equal(t, "class,probability,log_density,probability_a,probability_b,probability_c", lines[0])
	assert.Equal(t, []string{"a,", "c,"}, []string{lines[1][:2], lines[178][:2]})
	assert.Equal(t, strings.Join(lines, "\n"), invoke(t, contentOf(t, saved), "classify", "predict", "-", wineCSV, "--probabilities").stdout)
	assert.Contains(t, invoke(t, "", "predict", saved, wineCSV).stderr, "gmm classify predict")

	validated := succeed(t, "classify", "validate", irisCSV, "--label", "species", "--folds", "5")
	assert.Regexp(t, `Accuracy 0\.9[6-9].* 5-fold`, validated.stdout)
	assert.Regexp(t, `setosa +50 +1\.0000 +50 +0 +0`, validated.stdout)
}

func TestClassNamesStayText(t *testing.T) {
	data, saved := tempFile(t, "data.csv", "x,kind\n1,=1+1\n2,=1+1\n8,b\n9,b\n"), filepath.Join(t.TempDir(), "classifier.json")
	succeed(t, "classify", "train", data, "--label", "kind", "--class-priors", "=1+1=3,b=1", "-o", saved)
	assert.Contains(t, succeed(t, "classify", "predict", saved, data).stdout, "\n'=1+1,")
}

func TestClassifyMisuse(t *testing.T) {
	for _, args := range [][]string{
		{}, {"guess"}, {"train", irisCSV},
		{"train", irisCSV, "--label", "species", "--covariance", "tied"},
		{"train", irisCSV, "--label", "species", "--class-priors", "setosa"},
		{"validate", irisCSV, "--label", "species", "--folds", "1"},
	} {
		assert.Equal(t, exitUsage, invoke(t, "", append([]string{"classify"}, args...)...).status, args)
	}
}
