package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestComponentsAreGroupedOnRequest(t *testing.T) {
	for _, name := range takers("group") {
		model, path := fitted(t, faithfulCSV, "--method", name, "-k", "4", "--without", "moves", "--clusters", "2", "--stream")
		assert.Equal(t, name, model.Common().Method)
		assert.InDeltaSlice(t, []float64{0.64, 0.36}, model.Common().Mixture.Weights(), 0.02, name)
		assert.True(t, strings.HasPrefix(succeed(t, "predict", path, faithfulCSV).stdout, "cluster,probability,log_density,component\n"))
		assert.Contains(t, succeed(t, "update", path, faithfulCSV, "-o", path).stdout, "2 clusters of 4 components")
		succeed(t, "plot", path, "--kind", "tree", "-o", filepath.Join(t.TempDir(), "tree.svg"))

		model, path = fitted(t, faithfulCSV, "--method", name, "--group", "--order-by", "waiting")
		assert.Equal(t, name, model.Common().Method)
		assert.Contains(t, contentOf(t, path), `"format": 1,`, "no components were joined")
	}
	assert.Equal(t, exitUsage, invoke(t, "", "fit", faithfulCSV, "--method", "kmeans", "-k", "3", "--clusters", "2").status)
}

func TestFlagsOfOneFixedModelMeanVB(t *testing.T) {
	for _, flags := range []string{"--textbook -k 2", "--concentration 1", "--without moves -k 2", "--start-components 3"} {
		model, _ := fitted(t, append([]string{faithfulCSV}, strings.Fields(flags)...)...)
		assert.Equal(t, "vb", model.Common().Method, flags)
	}
}

func TestTextColumnsAreFittedWhereTheyOutnumberTheNumbers(t *testing.T) {
	data := tempFile(t, "votes.csv", "a,b,c,d\n"+strings.Repeat("y,y,n,y\nn,n,y,n\n", 20))
	_, path := fitted(t, data)
	got := succeed(t, "predict", path, tempFile(t, "new.csv", "a,b,c,d\ny,y,n,y\nn,n,y,maybe\n"))
	lines := strings.Split(got.stdout, "\n")
	assert.NotEqual(t, lines[1][0], lines[2][0])
	assert.Contains(t, got.stderr, "maybe")
}
