package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/internal/kernel"
)

func TestHelpAndVersion(t *testing.T) {
	assert.Contains(t, succeed(t, "--version").stdout, "kernel "+kernel.Name())
	for _, cmd := range newRootCommand(newConsole(nil, io.Discard, io.Discard)).Commands() {
		assert.Contains(t, succeed(t, "--help").stdout, cmd.Name())
		assert.Contains(t, succeed(t, cmd.Name(), "--help").stdout, "gmm "+cmd.Name())
	}
	refuse(t, exitUsage, "a command is missing")
	refuse(t, exitUsage, `unknown command "fitt"`, "fitt")
	refuse(t, exitUsage, "DATA is missing", "fit")
	refuse(t, exitUsage, `unexpected argument "b"`, "rename", "a", "b")

	defer kernel.Use("abacus")()
	refuse(t, exitFailure, kernel.Variable, "fit", faithfulCSV)
}

func TestBadOutputIsRefusedBeforeReading(t *testing.T) {
	data := tempFile(t, "data.csv", "not even a table")
	dir := filepath.Dir(data)
	refuse(t, exitFailure, "cannot write", "fit", data, "-o", filepath.Join(dir, "absent", "model.json"))
	refuse(t, exitFailure, "cannot write", "fit", data, "-o", dir)
	refuse(t, exitUsage, "also an input", "fit", faithfulCSV, data, "-o", dir+"/./data.csv")
	refuse(t, exitUsage, "also an input", "predict", data, faithfulCSV, "-o", data)
	refuse(t, exitFailure, "data.csv", "fit", data, "-o", filepath.Join(dir, "model.json"))
	assertOnlyFile(t, data, "not even a table")
}

// assertOnlyFile checks the content of a file, and that its folder has no other.
func assertOnlyFile(t *testing.T, path, content string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	assert.Equal(t, content, contentOf(t, path))
}

// A readerFunc is an io.Reader.
type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestInterruptWhileWaitingForRows(t *testing.T) {
	model := tempFile(t, "m.json", oneGaussian)
	for _, args := range [][]string{{"fit", "-"}, {"predict", model, "-"}} {
		ctx, interrupt := context.WithCancel(t.Context())
		stalled := readerFunc(func([]byte) (int, error) {
			interrupt()
			<-t.Context().Done()
			return 0, io.EOF
		})
		stdin := io.MultiReader(strings.NewReader("a,b\n"+strings.Repeat("1.5,2.5\n", 200_000)), stalled)
		output := tempFile(t, "output", "as it was")
		var stderr strings.Builder
		assert.Equal(t, exitFailure, run(ctx, append(args, "-o", output), stdin, io.Discard, &stderr))
		assert.Equal(t, "gmm: interrupted\n", stderr.String())
		assertOnlyFile(t, output, "as it was")
	}
}

// A brokenWriter fails with its error.
type brokenWriter struct{ error }

func (w brokenWriter) Write([]byte) (int, error) { return 0, w.error }

func TestStandardOutputThatFails(t *testing.T) {
	model := tempFile(t, "m.json", oneGaussian)
	for _, args := range [][]string{{"sample", model, "-n", "2000000000"}, {"show", model}} {
		var stderr strings.Builder
		assert.Equal(t, exitSuccess, run(t.Context(), args, nil, brokenWriter{syscall.EPIPE}, &stderr))
		assert.Empty(t, stderr.String(), "a closed pipe ends quietly")
		assert.Equal(t, exitFailure, run(t.Context(), args, nil, brokenWriter{syscall.ENOSPC}, &stderr))
		assert.Contains(t, stderr.String(), syscall.ENOSPC.Error())
	}
}

func TestEachSubcommandIsListedUnderItsOwnName(t *testing.T) {
	for _, s := range subcommands {
		made := newRootCommand(newConsole(nil, io.Discard, io.Discard), s.name).Commands()
		require.Len(t, made, 1)
		assert.Equal(t, s.name, made[0].Name())
	}
}
