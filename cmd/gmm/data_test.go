package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFooterSettlesARowOfTotals(t *testing.T) {
	data := tempFile(t, "sheet.csv", "a,b\n"+strings.Repeat("1,5\n2,3\n4,4\n", 4)+"28,48\n")
	refuse(t, exitFailure, "--footer 1", "fit", data)
	refuse(t, exitUsage, "number of lines", "fit", data, "--footer", "-1")
	assert.Contains(t, succeed(t, "fit", data, "-k", "1", "--footer", "0").stdout, "13 rows")

	_, model := fitted(t, data, "-k", "1", "--footer", "1")
	assert.Contains(t, succeed(t, "show", model).stdout, "12 rows")
	refuse(t, exitFailure, "--footer 1", "update", model, data, "-o", model)
	assert.Equal(t, 1+13, strings.Count(succeed(t, "predict", model, data).stdout, "\n"))
}
