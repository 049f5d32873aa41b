//go:build mpi

package mpi

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dataset"
)

// launch runs the calling test again under mpirun, where joined gives it the world.
func launch(t *testing.T, ranks int, env ...string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "mpirun", "--allow-run-as-root", "--oversubscribe", "-n", fmt.Sprint(ranks),
		os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	require.NoError(t, ctx.Err(), "the job hung")
	return string(output), err
}

// joined returns the world in a launched process, and nil in the one that launches.
func joined(t *testing.T) *World {
	t.Helper()
	world, err := Init()
	require.NoError(t, err)
	if world.Size() == 1 {
		return nil
	}
	return world
}

func TestAllGather(t *testing.T) {
	world := joined(t)
	if world == nil {
		output, err := launch(t, 3)
		require.NoError(t, err, output)
		assert.Equal(t, 3, strings.Count(output, "PASS"))
		return
	}
	for _, length := range []int{0, 1, 50_000} {
		message := func(rank int) []float64 { return slices.Repeat([]float64{float64(rank) / 3}, rank*length) }
		done := make(chan [][]float64)
		go func() { // on whichever thread
			parts, err := world.AllGather(message(world.Rank()))
			assert.NoError(t, err)
			done <- parts
		}()
		assert.Equal(t, [][]float64{message(0), message(1), message(2)}, <-done)
	}
	require.NoError(t, world.Finalize())
	_, err := world.AllGather(nil)
	assert.ErrorContains(t, err, "after Finalize")
}

func TestAbortEndsWaitingProcesses(t *testing.T) {
	switch world := joined(t); {
	case world == nil:
		output, err := launch(t, 2)
		var exit *exec.ExitError
		require.ErrorAs(t, err, &exit, output)
		assert.Equal(t, 7, exit.ExitCode())
	case world.Rank() == 1:
		world.Abort(7)
	default:
		_, _ = world.AllGather([]float64{1})
		time.Sleep(time.Hour)
	}
}

func TestProcessesShareAFile(t *testing.T) {
	world := joined(t)
	if world == nil {
		dir, text := t.TempDir(), "a,b\n"+strings.Repeat("1.5,2\n", 4000)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "good"), []byte(text), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "bad"), []byte(text+"oops,2\n"), 0o600))
		output, err := launch(t, 4, "GMM_TEST_DIR="+dir)
		require.NoError(t, err, output)
		return
	}
	dir, options := os.Getenv("GMM_TEST_DIR"), &dataset.Options{Group: world.Group()}
	src, err := dataset.Open(t.Context(), []string{filepath.Join(dir, "good")}, options)
	require.NoError(t, err)
	rows, _ := src.Dims()
	assert.InDelta(t, 1000, rows, 1)
	assert.NoError(t, src.Close())
	_, err = dataset.Open(t.Context(), []string{filepath.Join(dir, "bad")}, options)
	assert.ErrorContains(t, err, "line 4002")
	require.NoError(t, world.Finalize())
}
