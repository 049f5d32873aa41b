package main

import (
	"encoding/csv"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

func TestSelectPrintsSavesAndDraws(t *testing.T) {
	dir := t.TempDir()
	path, picture := filepath.Join(dir, "best.json"), filepath.Join(dir, "bic.svg")
	got := succeed(t, "select", irisCSV, "--label", "species", "-o", path, "--figure", picture)
	for _, want := range []string{"Best by BIC: VEV covariance, 2 components", "lower is better", "561.73*", "5-fold CV", "best 10 of 126", "ARI 0.568"} {
		assert.Contains(t, got.stdout, want)
	}
	model, err := modelfile.Load(path)
	require.NoError(t, err)
	assert.Equal(t, mixture.VEV, model.Common().Mixture.Structure())
	assert.InDelta(t, -215.7260, model.Common().LogLikelihood, 1e-4)
	assert.Contains(t, contentOf(t, picture), "best: VEV, K = 2")
}

func TestSelectWritesTheWholeTable(t *testing.T) {
	args := []string{"select", faithfulCSV, "-k", "1-3,300", "--covariance", "full,EEE", "--csv", "-"}
	got := succeed(t, args...)
	lines, err := csv.NewReader(strings.NewReader(got.stdout)).ReadAll()
	require.NoError(t, err)
	require.Len(t, lines, 9)
	assert.Equal(t, []string{"mle", "EEE", "3", "3", "1", "sound", "11"}, lines[7][:7])
	assert.NotContains(t, lines[7][12:15], "")
	assert.Equal(t, "failed", lines[8][5])
	assert.Contains(t, lines[8][15], "more than the 272 rows")
	assert.Equal(t, got, succeed(t, append(args, "--threads", "1")...))
}

func TestSelectShowsWhatItCannotChoose(t *testing.T) {
	data := tempFile(t, "few.csv", "a,b\n1.13,2.71\n2.57,0.39\n3.91,4.47\n0.23,1.79\n5.31,2.03\n")
	got := succeed(t, "select", data, "-k", "6", "--covariance", "full,tied", "--all")
	for _, want := range []string{"collapsed   ", "collapsed, and so never chosen", "K = 6, every structure: 6 components are more than the 5 rows"} {
		assert.Contains(t, got.stdout, want)
	}
	none := invoke(t, "", "select", data, "-k", "3-4", "--covariance", "full")
	assert.Equal(t, exitFailure, none.status)
	assert.Contains(t, none.stderr, "no model can be chosen")
}

func TestSelectWithOtherMethodsAndCriteria(t *testing.T) {
	assert.Contains(t, succeed(t, "select", faithfulCSV, "--method", "dpmm", "-k", "3").stdout, "ELBO of each model; higher is better")
	got := succeed(t, "select", faithfulCSV, "-k", "2", "--criterion", "CV")
	assert.Contains(t, got.stdout, "Best by cross-validated log density")
	assert.Contains(t, got.stderr, "edge of the range")
}

func TestSelectReportsUncertainty(t *testing.T) {
	got := succeed(t, "select", faithfulCSV, "-k", "4", "--covariance", "tied", "--test", "--stability", "--intervals", "--replicates", "19")
	assert.Regexp(t, `1 against 2 +299\.22 +0\.05\n`, got.stdout)
	assert.Regexp(t, `Winners in 19 resamples\n.*\n(.*\n)?3 +\d+\.\d% +tied \d+`, got.stdout)
	assert.Regexp(t, `mean waiting +1 +54\.\d+ +0\.\d+ +5\d\.\d+ +5\d\.\d+\n`, got.stdout)
}

func TestSelectRefusesWrongUsage(t *testing.T) {
	for flags, want := range map[string]string{
		"-k 5-2":                       "want numbers or ranges",
		"-k 0":                         "want numbers or ranges",
		"--covariance round":           "round",
		"--method kmeans":              "not supported",
		"--method vb --noise":          "--noise does not apply",
		"--method vb --test":           "--test does not apply",
		"--criterion elbo":             "not supported for the method mle",
		"--concentration 2":            "--concentration does not apply",
		"--no-cv --folds 3":            "left out",
		"--replicates 50":              "--replicates needs",
		"--stability --level 0.9":      "--level needs",
		"--stability --subsample 2":    "--subsample needs",
		"--figure bic.txt":             "bic.txt",
		"-o - --csv -":                 "two outputs",
		"--csv " + faithfulCSV + " -q": "also an input",
	} {
		got := invoke(t, "", append([]string{"select", faithfulCSV}, strings.Fields(flags)...)...)
		assert.Equal(t, exitUsage, got.status, flags)
		assert.Contains(t, got.stderr, want, flags)
	}
}
