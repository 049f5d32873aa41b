package examples_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func TestProgramsRun(t *testing.T) {
	faithful := filepath.Join("..", "testdata", "faithful.csv")
	assert.Contains(t, goCommand(t, "run", "./fitcsv", faithful), "2 clusters; the first rows are in [0 1 0 1 0]")
	assert.Contains(t, goCommand(t, "run", "./annealing", faithful), "β = 1.0: log-likelihood -1130.26", "the maximum that mclust finds")
	assert.Equal(t, "components in the stream: 3\nARI of the Poisson mixture: 1.00\n", goCommand(t, "run", "./poisson", t.TempDir()))
}

func TestProgramsImportOnlyPublicPackages(t *testing.T) {
	assert.NotContains(t, goCommand(t, "list", "-f", "{{.Imports}}", "./..."), "/internal/")
}
