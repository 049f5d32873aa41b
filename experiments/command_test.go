//go:build unix

package experiments_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/experiments"
)

var allowed = &experiments.Settings{AllowCommands: true}

// outside returns a study of four rows whose methods are given as TOML, in a folder with a script.
func outside(t *testing.T, script, methods string) experiments.Study {
	dir := t.TempDir()
	write(t, dir, "rows.csv", "x,y,class\n1.5,2,a\n2,1.5,a\n8,9.5,b\n9,8.5,b\n")
	write(t, dir, "peer.sh", script)
	study, err := experiments.Load(write(t, dir, "spec.toml", `[[experiment]]
seeds = 1
metrics = ["ari", "log_likelihood"]
data = [{ file = "rows.csv", label = "class" }]
methods = [`+methods+`]`))
	require.NoError(t, err)
	return study
}

const twoClusters = `printf 'id,cluster\r\n1,1\r\n2,1\r\n3,2.0\r\n4,2\r\n' > "$1"`

func TestACommandGetsItsArgumentsAsTheyAre(t *testing.T) {
	study := outside(t, twoClusters+`; cp "$2" seen.csv; shift 2; printf '%s|' "$@" > seen.txt; echo "version: peer 1.2"`,
		`{ k = 7, grid.rate = [0.5], command = ["sh", "peer.sh", "{out}", "{data}", "-k={k}", "{rate}", "$HOME; {x} *", "{seed}"] }`)
	dir := filepath.Join(t.TempDir(), "report")
	_, err := experiments.Run(t.Context(), dir, nil, study)
	require.ErrorIs(t, err, experiments.ErrCommandsNotAllowed)
	assert.NoDirExists(t, dir)
	assert.NoFileExists(t, filepath.Join(study.Dir, "seen.txt"))

	cell := run(t, dir, allowed, study).Cells[0]
	require.Empty(t, cell.Error)
	assert.InDelta(t, 1, cell.Values["ari"], 0)
	assert.Equal(t, "x,y\n1.5,2\n2,1.5\n8,9.5\n9,8.5\n", read(t, study.Dir, "seen.csv"))
	assert.Equal(t, "-k=7|0.5|$HOME; {x} *|"+strconv.FormatUint(cell.Seed%(1<<31), 10)+"|", read(t, study.Dir, "seen.txt"))
	var manifest struct{ Commands []struct{ Versions []string } }
	require.NoError(t, json.Unmarshal([]byte(read(t, dir, "manifest.json")), &manifest))
	assert.Equal(t, []string{"peer 1.2"}, manifest.Commands[0].Versions)
}

func TestACommandMayWriteAModel(t *testing.T) {
	study := outside(t, `echo '{"covariance": "diag", "weights": [1], "means": [[0, 0]], "covariances": [[1, 1]]}' > "$1"`, `{ command = ["sh", "peer.sh", "{out}"] }`)
	cell := run(t, t.TempDir(), allowed, study).Cells[0]
	require.Empty(t, cell.Error)
	assert.InDelta(t, -4*1.8378770664093453-320.0/2, cell.Values["log_likelihood"], 1e-9) // log 2π, and the sum of squares
}

func TestWhatGoesWrongInACommandFailsOnlyItsCell(t *testing.T) {
	faults := [][2]string{
		{`echo "cannot read $2" >&2; exit 3`, "exit status 3: cannot read {data}"},
		{`kill -9 $$`, "signal: killed"},
		{`true`, "wrote nothing to {out}"},
		{`printf 'label\n1\n' > "$1"`, `a column "cluster"`},
		{`printf 'cluster\n1\n' > "$1"`, "1 labels for 4 rows"},
		{`printf 'cluster\n1\n1\nNA\n2\n' > "$1"`, `row 3: the cluster "NA"`},
		{`echo '{"weights": [1]' > "$1"`, "{out}: "},
		{`echo '{"covariance": "diag", "weights": [1], "means": [[0]], "covariances": [[1]]}' > "$1"`, "not the 2 of {data}"},
		{twoClusters, ""},
	}
	var methods string
	for i, fault := range faults {
		methods += "{ name = '" + strconv.Itoa(i) + "', command = ['sh', '-c', '''" + fault[0] + " ''', 'sh', '{out}', '{data}'] },"
	}
	study := outside(t, "", methods+`{ name = "absent", command = ["./absent"] }, { name = "slow", timeout = 0.05, command = ["sleep", "60"] }`)
	faults = append(faults, [2]string{"", "no such file"}, [2]string{"", "timed out after 0.05 s"})
	first, second := t.TempDir(), t.TempDir()
	for i, cell := range run(t, first, allowed, study).Cells {
		assert.Contains(t, cell.Error, faults[i][1])
		assert.Equal(t, faults[i][1] == "", cell.Error == "", cell.Error)
	}
	run(t, second, allowed, study)
	requireSameFiles(t, contents(t, first), contents(t, second))
	assert.Equal(t, 1, reused(run(t, first, allowed, study)), "a failed command is tried again")
}

func TestAChangedScriptRefitsItsCells(t *testing.T) {
	study := outside(t, twoClusters, `{ command = ["sh", "peer.sh", "{out}"], depends = ["library"] }, { method = "kmeans", k = 2 }`)
	dir, shard := t.TempDir(), &experiments.Settings{AllowCommands: true, Shard: 1, Shards: 1}
	write(t, study.Dir, "library", "")
	run(t, dir, shard, study)
	assert.Equal(t, 2, reused(run(t, dir, shard, study)))
	for _, name := range []string{"peer.sh", "library"} {
		write(t, study.Dir, name, twoClusters+" # changed")
		assert.Equal(t, 1, reused(run(t, dir, shard, study)), name)
	}
}

func TestNoChildOutlivesItsCell(t *testing.T) {
	for name, ending := range map[string]string{"stopped": "wait", "finished": twoClusters} {
		t.Run(name, func(t *testing.T) {
			// The grandchild holds a pipe open for as long as it lives.
			study := outside(t, "exec 3> pipe; sleep 600 &\necho >&3; "+ending, `{ command = ["sh", "peer.sh", "{out}"] }`)
			path, dir := filepath.Join(study.Dir, "pipe"), t.TempDir()
			require.NoError(t, syscall.Mkfifo(path, 0o600))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := make(chan error)
			go func() { _, err := experiments.Run(ctx, dir, allowed, study); done <- err }()
			pipe, err := os.Open(path)
			require.NoError(t, err)
			defer func() { _ = pipe.Close() }()
			_, err = pipe.Read(make([]byte, 1))
			require.NoError(t, err)
			if name == "stopped" {
				cancel()
			}
			assert.Equal(t, ctx.Err(), <-done)
			_ = pipe.SetReadDeadline(time.Now().Add(time.Minute)) // not every system can
			_, err = pipe.Read(make([]byte, 1))
			assert.EqualError(t, err, "EOF")
			for file := range contents(t, dir) {
				assert.False(t, strings.Contains(file, "scratch"), file)
			}
		})
	}
}

func TestThePeersSpecIsValid(t *testing.T) {
	_, err := experiments.Load("peers/peers.toml")
	assert.NoError(t, err)
}
