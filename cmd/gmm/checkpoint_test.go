package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/internal/kernel"
)

func TestCheckpointSurvivesAKill(t *testing.T) {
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

	child := childCommand(t, args...)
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
	refuse(t, exitUsage, "two outputs", "fit", faithfulCSV, "--checkpoint", notes, "--json", notes)
	assert.Equal(t, exitUsage, invoke(t, "", "fit", faithfulCSV, "--checkpoint", notes, "--method", "gibbs").status)
	assert.Equal(t, "keep me", contentOf(t, notes))
}

// The files were written by the first release, with GMM_KERNEL=go and these flags.
func TestReleasedCheckpointsResume(t *testing.T) {
	defer kernel.Use("go")()
	for name, flags := range map[string]string{
		"default":  "",
		"textbook": "--method mle -k 3 --textbook --tol 0 --max-iter 20",
		"mle":      "--method mle -k 2 --covariance diag --noise",
		"map":      "--method map -k 2 --restarts 1",
		"dpmm":     "--method dpmm --restarts 1",
		"kmeans":   "--method kmeans -k 3 --restarts 2",
	} {
		t.Run(name, func(t *testing.T) {
			released := contentOf(t, "testdata/checkpoints/"+name+".checkpoint")
			fitFrom := func(content string) (model, checkpoint string) {
				path := tempFile(t, "checkpoint", content)
				got := succeed(t, append([]string{"fit", faithfulCSV, "-o", "-", "--checkpoint", path}, strings.Fields(flags)...)...)
				return got.stdout, contentOf(t, path)
			}
			want, _ := fitFrom("")
			got, after := fitFrom(released)
			assert.True(t, strings.HasPrefix(after, released), "every record is kept")
			if runtime.GOARCH != "amd64" {
				return // fused multiply-adds round differently
			}
			assert.Equal(t, want, got)
			if name == "textbook" { // a search may change, and ask for other passes
				assert.Len(t, after, len(released), "no pass is made again")
			}
		})
	}
}
