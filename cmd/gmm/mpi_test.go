//go:build mpi

// These tests start mpirun, which listens on every interface. Run them in a network namespace
// that holds only loopback:
//
//	unshare -n sh -c 'ip link set lo up && go test -tags mpi -run MPI ./cmd/gmm'

package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/modelfile"
)

// asCommand is the environment variable that has the test binary act as gmm.
const asCommand = "GMM_TEST_RANK"

func init() {
	if os.Getenv(asCommand) != "" {
		main()
	}
}

// ranks returns the arguments of mpirun that start n processes of the command.
func ranks(n int, args ...string) []string {
	return append([]string{"-n", fmt.Sprint(n), "env", asCommand + "=1", os.Args[0]}, args...)
}

func mpirun(t *testing.T, args ...string) invocation {
	t.Helper()
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, i := range interfaces {
		if i.Flags&net.FlagLoopback == 0 || i.Flags&net.FlagUp == 0 {
			t.Fatalf("refusing to start mpirun: %s is not a loopback interface that is up; run the test inside unshare -n", i.Name)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "mpirun", append([]string{"--allow-run-as-root", "--oversubscribe"}, args...)...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it ends its ranks
	if err := cmd.Run(); cmd.ProcessState == nil {
		require.NoError(t, err)
	}
	require.NoError(t, ctx.Err(), "the job hung")
	return invocation{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func fittedByRanks(t *testing.T, n int, args ...string) (*modelfile.Model, invocation) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.json")
	got := mpirun(t, ranks(n, append([]string{"fit", "--threads", "1", "-o", path}, args...)...)...)
	require.Equal(t, exitSuccess, got.status, got.stderr)
	model, err := modelfile.Load(path)
	require.NoError(t, err)
	return model, got
}

func TestMPIRanksAgreeFromTheSameStart(t *testing.T) {
	_, start := fitted(t, irisCSV, "--method", "mle", "-k", "3", "--textbook", "--max-iter", "1")
	for _, name := range []string{method.MLE, method.VB, method.DPMM} {
		args := []string{irisCSV, "--method", name, "--start", start, "--max-iter", "20", "--tol", "0"}
		want, _ := fitted(t, args...)
		for n, flags := range map[int][]string{1: nil, 2: {"--stream"}, 4: nil} {
			got, printed := fittedByRanks(t, n, append(flags, args...)...)
			assertSameParameters(t, want, got, 1e-9)
			assert.Equal(t, 1, strings.Count(printed.stdout, "150 rows"), "only rank 0 prints")
			assert.Equal(t, 1, strings.Count(printed.stderr, "note:"))
		}
	}
}

func TestMPIRanksFindTheSameClustersInSortedRows(t *testing.T) {
	data := blobsFile(t, 200_000, 3, 6)
	table, err := dataset.Read(t.Context(), data, nil)
	require.NoError(t, err)
	var first []int
	for _, n := range []int{1, 2, 4} {
		model, printed := fittedByRanks(t, n, data, "--label", "class")
		assert.Equal(t, 6, model.Density().Len())
		assert.Regexp(t, `(?s)ARI 1\.0000.*c0[ 0]+33334.*c5[ 0]+33333`, printed.stdout, "every rank's labels are scored")
		prediction, err := model.Density().Predict(t.Context(), table.X)
		require.NoError(t, err)
		if first == nil {
			first = prediction.Cluster
		}
		ari, err := compare.ARI(first, prediction.Cluster)
		require.NoError(t, err)
		assert.InDelta(t, 1, ari, 1e-12)
	}
}

func TestMPIErrorOnOneRankEndsAll(t *testing.T) {
	stray := tempFile(t, "stray.csv", "a,b\n"+strings.Repeat("1.5,2\n3,4.5\n", 2000)+"oops,2\n")
	unwritable := filepath.Join(t.TempDir(), "absent", "model.json")
	for want, args := range map[string][]string{
		"line 4002":               ranks(4, "fit", stray),
		"cannot write":            ranks(2, "fit", faithfulCSV, "-o", unwritable),
		"rank 1: --start":         append(ranks(1, "fit", faithfulCSV, ":"), ranks(1, "fit", faithfulCSV, "--start", unwritable)...),
		"not supported under MPI": ranks(2, "show", "model.json"),
	} {
		got := mpirun(t, args...)
		assert.NotEqual(t, exitSuccess, got.status)
		assert.Equal(t, 1, strings.Count(got.stderr, want), got.stderr)
		assert.Empty(t, got.stdout)
	}
}

func TestMPIRowOfTheManual(t *testing.T) {
	for name, supported := range supportTable(t)["MPI"] {
		assertSupport(t, supported, mpirun(t, ranks(2, quickFit(name, faithfulCSV)...)...), name)
	}
}
