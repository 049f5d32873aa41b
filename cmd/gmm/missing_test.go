package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// irisWithGaps returns the path of the iris table with a code in place of every ninth first value.
func irisWithGaps(t *testing.T, code string) string {
	t.Helper()
	lines := strings.SplitAfter(contentOf(t, irisCSV), "\n")
	for i := 1; i < len(lines)-1; i += 9 {
		_, rest, _ := strings.Cut(lines[i], ",")
		lines[i] = code + "," + rest
	}
	return tempFile(t, "iris.csv", strings.Join(lines, ""))
}

func TestAModelReadsNewRowsWithItsMissingCodes(t *testing.T) {
	coded, plain := irisWithGaps(t, "-99"), irisWithGaps(t, "NA")
	saved := func(args ...string) string {
		path := filepath.Join(t.TempDir(), "model.json")
		succeed(t, append(args, "-o", path)...)
		return path
	}
	same := func(model string, command []string, flags ...string) {
		answer := func(data string) string {
			return succeed(t, append(append(command, model, data), flags...)...).stdout
		}
		assert.Equal(t, answer(plain), answer(coded), command)
	}
	model := saved("fit", coded, "--missing", "-99", "--method", "mle", "-k", "2")
	same(model, []string{"impute"})
	same(model, []string{"show"})
	same(model, []string{"regress"}, "--target", "petal_width")
	same(model, []string{"anomaly"}, "--calibrate", irisCSV)
	same(model, []string{"check"}, "--replicates", "5")
	same(model, []string{"relate"}, "--with", "species")
	same(model, []string{"update"}, "-o", "-")
	same(saved("classify", "train", coded, "--label", "species", "--missing", "-99"), []string{"classify", "predict"})

	_, uncoded := fitted(t, irisCSV, "-k", "2")
	for _, model := range []string{
		model,
		saved("fit", coded, "--missing", "-99"),
		saved("select", coded, "--missing", "-99", "-k", "2", "--covariance", "diag"),
		saved("marginal", model, "--columns", "1,2"),
		saved("rename", model, "--order-by", "1"),
		saved("update", model, irisWithGaps(t, "."), "--missing", "."),
		saved("update", uncoded, coded, "--missing", "-99"),
	} {
		same(model, []string{"predict"})
	}
}
