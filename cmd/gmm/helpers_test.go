package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The bundled data.
const (
	faithfulCSV = "../../testdata/faithful.csv"
	irisCSV     = "../../testdata/iris.csv"
	wineCSV     = "../../testdata/wine.csv"
)

// An invocation is what came of running the command.
type invocation struct {
	status         int
	stdout, stderr string
}

// invoke runs the command in this process.
func invoke(t *testing.T, stdin string, args ...string) invocation {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return invocation{status, stdout.String(), stderr.String()}
}

// succeed runs a command that must succeed.
func succeed(t *testing.T, args ...string) invocation {
	t.Helper()
	got := invoke(t, "", args...)
	require.Equal(t, exitSuccess, got.status, "gmm %s: %s", strings.Join(args, " "), got.stderr)
	return got
}

// tempFile writes a file in a new temporary folder, and returns its path.
func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
