//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func mode(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	require.NoError(t, err)
	return info.Mode()
}

func TestPermissions(t *testing.T) {
	dir := t.TempDir()
	path, plain := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	require.NoError(t, os.WriteFile(plain, nil, 0o666))
	require.NoError(t, Write(path, text("one")))
	assert.Equal(t, mode(t, plain), mode(t, path))

	require.NoError(t, os.Chmod(path, 0o660))
	require.NoError(t, Write(path, text("two")))
	assert.Equal(t, fs.FileMode(0o660), mode(t, path))
	assert.Equal(t, "two", content(t, path))

	require.NoError(t, os.Chmod(path, 0o444))
	require.ErrorIs(t, Write(path, text("three")), fs.ErrPermission)
	assert.Equal(t, "two", content(t, path))
}

func TestFailureChangesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a")
	require.NoError(t, Write(path, text("old")))
	failure := errors.New("interrupted")
	require.ErrorIs(t, Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return failure
	}), failure)
	assert.Equal(t, "old", content(t, path))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestErrorsNameTheTarget(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "absent", "a")
	assert.EqualError(t, Write(path, text("")), "cannot write "+path+": no such file or directory")
	assert.EqualError(t, Write(dir, text("")), "cannot write "+dir+": is a directory")
}

func TestLinksAreWrittenThrough(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	require.NoError(t, os.Symlink("target", link))
	for _, s := range []string{"dangling", "existing"} {
		require.NoError(t, Write(link, text(s)))
		assert.Equal(t, s, content(t, filepath.Join(dir, "target")))
		assert.Equal(t, fs.ModeSymlink, mode(t, link).Type())
	}
}

func TestPipeIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	done := make(chan error)
	go func() { done <- Write(path, text("through")) }()
	assert.Equal(t, "through", content(t, path))
	require.NoError(t, <-done)
	assert.Equal(t, fs.ModeNamedPipe, mode(t, path).Type())
}

func TestRedirectedOutputIsAppendedTo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	file, err := os.Create(path)
	require.NoError(t, err)
	defer func(saved *os.File) { os.Stdout = saved }(os.Stdout)
	os.Stdout = file
	require.NoError(t, text("summary ")(file))
	require.NoError(t, Write(path, text("model")))
	require.NoError(t, file.Close())
	assert.Equal(t, "summary model", content(t, path))
}

func names(t *testing.T, dir string) []string {
	t.Helper()
	found, err := fs.Glob(os.DirFS(dir), "*")
	require.NoError(t, err)
	return found
}

func TestAKillWouldLeaveNothing(t *testing.T) {
	dir := t.TempDir()
	probe, err := openUnnamed(dir+"/", 0o600)
	if err != nil {
		t.Skip("this system has no files without a name")
	}
	require.NoError(t, probe.Close())
	for _, before := range [][]string{nil, {"a"}} {
		require.NoError(t, Write(filepath.Join(dir, "a"), func(w io.Writer) error {
			_, err := w.Write(make([]byte, 1<<20))
			assert.Equal(t, before, names(t, dir))
			return err
		}))
	}
}

func TestAbandonRemovesANamedDraft(t *testing.T) {
	dir := t.TempDir()
	temp, err := newNamedDraft(dir+"/", 0o600)
	require.NoError(t, err)
	defer temp.discard()
	require.Len(t, names(t, dir), 1)
	Abandon()
	named.Unlock()
	assert.Empty(t, names(t, dir))
}

func TestANamedDraftIsCommitted(t *testing.T) {
	dir := t.TempDir()
	temp, err := newNamedDraft(dir+"/", 0o600)
	require.NoError(t, err)
	require.NoError(t, text("whole")(temp))
	require.NoError(t, temp.commit(filepath.Join(dir, "a")))
	temp.discard()
	assert.Equal(t, []string{"a"}, names(t, dir))
	assert.Equal(t, "whole", content(t, filepath.Join(dir, "a")))
}

func TestTheFolderIsSyncedOnceTheFileIsInPlace(t *testing.T) {
	defer func(saved func(string)) { syncFolder = saved }(syncFolder)
	var synced []string
	syncFolder = func(dir string) { synced = names(t, dir) }
	require.NoError(t, Write(filepath.Join(t.TempDir(), "a"), text("")))
	assert.Equal(t, []string{"a"}, synced)
}
