package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheckpointSurvivesAKill(t *testing.T) {
	const childArguments = "GMM_TEST_FIT_TO_KILL"
	if args := os.Getenv(childArguments); args != "" {
		succeed(t, strings.Split(args, "\n")...)
		return
	}
	path := filepath.Join(t.TempDir(), "checkpoint")
	plain := []string{"fit", faithfulCSV, "--method", "mle", "-k", "5", "--textbook", "--tol", "0", "--max-iter", "15000", "-o", "-"}
	args := append([]string{plain[0], "--checkpoint", path}, plain[1:]...)
	size := func() int64 {
		info, err := os.Stat(path)
		if err != nil {
			return 0
		}
		return info.Size()
	}

	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childArguments+"="+strings.Join(args, "\n"))
	require.NoError(t, child.Start())
	require.Eventually(t, func() bool { return size() > 20_000 }, time.Minute, time.Millisecond)
	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())
	killedAt := size()

	resumed := succeed(t, args...)
	assert.Contains(t, resumed.stderr, "resumes")
	assert.Greater(t, size(), killedAt)
	assert.Equal(t, succeed(t, plain...).stdout, resumed.stdout)
}

func TestCheckpointMisuse(t *testing.T) {
	notes := tempFile(t, "notes.txt", "keep me")
	got := invoke(t, "", "fit", faithfulCSV, "--checkpoint", notes)
	assert.Equal(t, exitFailure, got.status)
	assert.Contains(t, got.stderr, "not a checkpoint")
	assert.Equal(t, exitUsage, invoke(t, "", "fit", faithfulCSV, "--checkpoint", notes, "-o", notes).status)
	assert.Equal(t, exitUsage, invoke(t, "", "fit", faithfulCSV, "--checkpoint", notes, "--method", "gibbs").status)
	assert.Equal(t, "keep me", contentOf(t, notes))
}
