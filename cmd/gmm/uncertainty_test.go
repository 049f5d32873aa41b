package main

import (
	"encoding/csv"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dpmm/gibbs"
)

func recordsOf(t *testing.T, text string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	return records
}

func numberIn(t *testing.T, cell string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(cell, 64)
	require.NoError(t, err)
	return x
}

func TestIntervalsOfASavedModel(t *testing.T) {
	data := blobsFile(t, 200, 2, 2)
	for _, flags := range []string{
		"--method auto", "--method auto --family t --transform 1=asinh",
		"--method mle -k 2", "--method vb --family t", "--method dpmm --weight-prior finite", "--method gibbs --sweeps 20 --weight-prior pitman-yor,0.1",
	} {
		model, path := fitted(t, append(strings.Fields(flags), data)...)
		got := succeed(t, "intervals", path, data, "--replicates", "99").stdout
		assert.Equal(t, got, succeed(t, "intervals", path, data, "--replicates", "99", "--threads", "1").stdout, flags)
		records := recordsOf(t, got)
		require.Len(t, records, 1+2*6, flags)
		assert.Equal(t, []string{"parameter", "component", "column", "estimate", "std_err", "lower", "upper"}, records[0])

		// The clusters are far apart, so a weight has the binomial error √(p(1-p)/n).
		weight := records[1]
		assert.Equal(t, model.Common().Mixture.Weights()[0], numberIn(t, weight[3]), flags)
		assert.InEpsilon(t, 0.0354, numberIn(t, weight[4]), 0.25, flags)
		for _, record := range records[1:] {
			assert.Less(t, numberIn(t, record[5]), numberIn(t, record[3]), flags)
			assert.Greater(t, numberIn(t, record[6]), numberIn(t, record[3]), flags)
		}
	}
}

func TestOnlyTheRowsOfTheFitAreJudged(t *testing.T) {
	_, path := fitted(t, faithfulCSV, "--method", "vb")
	text := contentOf(t, faithfulCSV)
	lines := strings.SplitAfter(text, "\n")
	for _, command := range []string{"intervals", "check", "evidence"} {
		assert.Contains(t, invoke(t, strings.Join(lines[:100], ""), command, path, "-").stderr, "fitted to 272 rows")
		assert.Contains(t, invoke(t, strings.ReplaceAll(text, "\n3.", "\n2."), command, path, "-").stderr, "not the rows")
	}
	_, path = fitted(t, faithfulCSV, "--method", "kmeans", "-k", "2")
	refuse(t, exitFailure, "not supported for the method kmeans", "intervals", path, faithfulCSV)
	refuse(t, exitFailure, "supported only for models of vb and dpmm", "evidence", path, faithfulCSV)
}

func TestCheckShowsWhatAModelLacks(t *testing.T) {
	kurtosis := func(flags ...string) float64 {
		_, path := fitted(t, append(flags, faithfulCSV)...)
		picture := filepath.Join(t.TempDir(), "check.svg")
		records := recordsOf(t, succeed(t, "check", path, faithfulCSV, "--csv", "-", "--figure", picture, "--replicates", "99").stdout)
		assert.Contains(t, contentOf(t, picture), "waiting")
		require.Equal(t, []string{"kurtosis", "waiting"}, records[10][:2])
		return numberIn(t, records[10][5])
	}
	assert.Equal(t, 0.02, kurtosis("--method", "vb", "-k", "1"), "one Gaussian cannot have two peaks")
	assert.Greater(t, kurtosis("--method", "vb"), 0.1)
	assert.Greater(t, kurtosis("--method", "gibbs", "--sweeps", "20"), 0.1)
}

func TestEvidenceOfOneGaussianIsItsELBO(t *testing.T) {
	_, path := fitted(t, faithfulCSV, "--method", "vb", "-k", "1")
	record := recordsOf(t, succeed(t, "evidence", path, faithfulCSV, "--particles", "1", "--csv", "-").stdout)[1]
	assert.InDelta(t, numberIn(t, record[2]), numberIn(t, record[0]), 3*numberIn(t, record[1]))
}

func TestTheSamplersDrawsAndPartition(t *testing.T) {
	draws, partition := filepath.Join(t.TempDir(), "draws.csv"), filepath.Join(t.TempDir(), "partition.csv")
	model, _ := fitted(t, blobsFile(t, 40, 2, 2), "--method", "gibbs", "--chains", "3", "--sweeps", "30", "--draws", draws, "--partition", partition)
	result := model.Result.(*gibbs.Result)
	records := recordsOf(t, contentOf(t, draws))
	require.Len(t, records, 1+3*30)
	assert.Equal(t, []string{"chain", "draw", "clusters", "log_density", "mean_precision", "dof"}, records[0], "α is held")
	assert.Equal(t, []string{"2", "29"}, records[90][:2])
	shares := make([]float64, len(result.ClusterCounts))
	for _, record := range records[1:] {
		shares[int(numberIn(t, record[2]))] += 1.0 / 90
	}
	assert.InDeltaSlice(t, shares, result.ClusterCounts, 1e-12, "the posterior pools the chains")
	assert.Equal(t, 3, result.Diagnostics.Chains)
	assert.Len(t, recordsOf(t, contentOf(t, partition)), 41)
	refuse(t, exitUsage, "--draws does not apply", "fit", faithfulCSV, "--method", "vb", "--draws", draws)
	refuse(t, exitUsage, "discount from 0", "fit", faithfulCSV, "--method", "gibbs", "--weight-prior", "pitman-yor,1")
}
