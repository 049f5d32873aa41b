//go:build linux

package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// after makes a shell run a line of its own before it becomes the child.
func after(line string, child *exec.Cmd) *exec.Cmd {
	child.Path, child.Args = "/bin/sh", append([]string{"sh", "-c", line + `; exec "$0" "$@"`}, child.Args...)
	return child
}

// startOnPipe starts a command that reads its model from a pipe, where no context reaches it.
// It returns the other end once the command is waiting there.
func startOnPipe(t *testing.T, shell string) (child *exec.Cmd, pipe *os.File, stderr *strings.Builder) {
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	child, stderr = after(shell, childCommand(t, "show", path)), new(strings.Builder)
	child.Stderr = stderr
	require.NoError(t, child.Start())
	pipe, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = pipe.Close() })
	return child, pipe, stderr
}

func TestASignalStopsWorkThatIgnoresItsContext(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		child, _, stderr := startOnPipe(t, ":")
		defer time.AfterFunc(time.Minute, func() { _ = child.Process.Kill() }).Stop()
		require.NoError(t, child.Process.Signal(signal))
		assert.EqualError(t, child.Wait(), "exit status 1")
		assert.Equal(t, "gmm: interrupted\n", stderr.String())
	}
}

func TestNohupIsRespected(t *testing.T) {
	child, pipe, _ := startOnPipe(t, `trap "" HUP`)
	require.NoError(t, child.Process.Signal(syscall.SIGHUP))
	time.Sleep(2 * stopGrace)
	fmt.Fprint(pipe, oneGaussian)
	require.NoError(t, pipe.Close())
	assert.NoError(t, child.Wait())
}

func TestNoSignalLeavesATemporaryFile(t *testing.T) {
	model := tempFile(t, "m.json", oneGaussian)
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGKILL} {
		output := tempFile(t, "output", "as it was")
		child := childCommand(t, "predict", model, "-", "-o", output)
		stdin, err := child.StdinPipe()
		require.NoError(t, err)
		require.NoError(t, child.Start())
		rows := bufio.NewWriter(stdin)
		fmt.Fprint(rows, "a,b\n"+strings.Repeat("1.5,2.5\n", 600_000)) // more than it reads ahead
		require.NoError(t, rows.Flush())
		defer time.AfterFunc(time.Second, func() { _ = child.Process.Kill() }).Stop() // the tests may run under nohup
		require.NoError(t, child.Process.Signal(signal))
		require.Error(t, child.Wait())
		assertOnlyFile(t, output, "as it was")
	}
}

// A limit on the size of files stands in for a full disk.
func TestAFullDisk(t *testing.T) {
	limited := func(blocks int, args ...string) (stdout, stderr string, err error) {
		child, errors := after(fmt.Sprint("ulimit -f ", blocks), childCommand(t, args...)), new(strings.Builder)
		child.Stderr = errors
		out, err := child.Output()
		return string(out), errors.String(), err
	}
	for _, blocks := range []int{0, 4} {
		path := filepath.Join(t.TempDir(), "checkpoint")
		args := []string{"fit", faithfulCSV, "--method", "vb", "-o", "-", "--checkpoint", path}
		got, stderr, err := limited(blocks, args...)
		require.NoError(t, err, stderr)
		assert.Equal(t, 1, strings.Count(stderr, "warning: the checkpoint "+path+" records no more passes, and the fit goes on: file too large\n"), stderr)
		assert.Equal(t, succeed(t, args[:6]...).stdout, got)
		assert.Equal(t, got, succeed(t, args...).stdout, "what it did record resumes")
	}

	output := tempFile(t, "output", "as it was")
	_, stderr, err := limited(4, "sample", tempFile(t, "m.json", oneGaussian), "-n", "10000", "-o", output)
	require.Error(t, err)
	assert.Equal(t, "gmm: cannot write "+output+": file too large\n", stderr)
	assertOnlyFile(t, output, "as it was")
}

func TestRowsThatMemoryCannotHoldAreRefused(t *testing.T) {
	spec := tempFile(t, "spec.toml", "[[experiment]]\nmetrics = ['ari']\ndata = [{ generator = 'gaussians', rows = 100000000 }]\nmethods = [{}]\n")
	out, err := after("ulimit -v 4000000", childCommand(t, "experiment", spec, "-o", t.TempDir())).CombinedOutput()
	assert.EqualError(t, err, "exit status 1")
	assert.Contains(t, string(out), "GB of memory, which is past this process's limit")
}
