package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUpdateInPartsEqualsUpdateAtOnce(t *testing.T) {
	lines := strings.SplitAfter(contentOf(t, faithfulCSV), "\n")
	part := func(from, to int) string { return lines[0] + strings.Join(lines[1+from:1+to], "") }
	for _, method := range []string{"mle", "vb", "dpmm"} {
		model := filepath.Join(t.TempDir(), "model.json")
		succeed(t, "fit", tempFile(t, "first.csv", part(0, 100)), "--method", method, "-k", "2", "-o", model)
		atOnce := succeed(t, "update", model, tempFile(t, "rest.csv", part(100, 272)), "--batch", "40", "--decay", "0.9", "-o", "-")

		summary := succeed(t, "update", model, tempFile(t, "next.csv", part(100, 180)), "--batch", "40", "--decay", "0.9", "-o", model)
		assert.Contains(t, summary.stdout, "180 rows, 2 columns; after 2 online updates")
		inParts := invoke(t, part(180, 272), "update", model, "-", "--batch", "40", "-o", "-")
		assert.Equal(t, atOnce.stdout, inParts.stdout, inParts.stderr)
	}
}

func TestUpdateMisuse(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model.json")
	succeed(t, "fit", faithfulCSV, "--method", "kmeans", "-k", "2", "-o", model)
	assert.Contains(t, invoke(t, "", "update", model, faithfulCSV, "-o", "-").stderr, "not supported for the method kmeans")
	data := tempFile(t, "data.csv", "eruptions,waiting\n1,2\n")
	for _, flags := range [][]string{{}, {"-o", data}, {"-o", "-", "--decay", "0.2"}, {"-o", "-", "--save-every", "1"}} {
		assert.Equal(t, exitUsage, invoke(t, "", append([]string{"update", model, data}, flags...)...).status, flags)
	}
}
