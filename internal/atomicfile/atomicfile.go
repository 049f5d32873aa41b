// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// maxLinks is the longest chain of symbolic links that is followed, as on Linux.
const maxLinks = 40

// Write replaces the file at path with what write produces. If write or anything else
// fails, the old file stays as it was and no other is left behind. The writer is buffered.
//
// An existing file keeps its permissions, and a read-only one is an error. A symbolic link
// keeps pointing at the file. A device, a pipe or the process's own standard output is
// written to directly.
func Write(path string, write func(io.Writer) error) error {
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return pathError(path, err)
	case standardStream(existing) != nil:
		return buffered(path, standardStream(existing), write)
	case !existing.Mode().IsRegular():
		return writeDirectly(path, write)
	case existing.Mode().Perm()&0o222 == 0: // a rename would replace it all the same
		return pathError(path, fs.ErrPermission)
	}
	return replace(path, existing, write)
}

// standardStream returns standard output or error if it is the given file. Replacing a
// file that a shell redirected them to would lose all else that is printed.
func standardStream(file fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, file) {
			return stream
		}
	}
	return nil
}

func writeDirectly(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return pathError(path, err)
	}
	return errors.Join(buffered(path, file, write), file.Close())
}

func replace(path string, existing fs.FileInfo, write func(io.Writer) error) error {
	target, err := followLinks(path)
	if err != nil {
		return pathError(path, err)
	}
	dir, _ := filepath.Split(target)
	mode := fs.FileMode(0o666) // less the umask
	if existing != nil {
		mode = existing.Mode().Perm()
	}
	temp, err := newDraft(dir, mode)
	if err != nil {
		return pathError(path, err)
	}
	defer temp.discard() // also after a panic

	if existing != nil {
		_ = temp.Chmod(mode) // undoes the umask, on file systems that have permissions
	}
	if err := buffered(path, temp.File, write); err != nil {
		return err
	}
	if err := temp.commit(target); err != nil {
		return pathError(path, err)
	}
	syncFolder(dir)
	return nil
}

// syncFolder makes a new name in a folder outlast a power cut. Not every system can, and the
// file is in place either way, so a failure is no error.
var syncFolder = func(dir string) {
	if folder, err := os.Open(dir + "."); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}

func buffered(path string, file *os.File, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(namedWriter{path, file}, 1<<16)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// A namedWriter reports its errors under the path that the caller knows.
type namedWriter struct {
	path string
	file *os.File
}

func (w namedWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	if err != nil {
		err = pathError(w.path, err)
	}
	return n, err
}

// followLinks returns the name at the end of a chain of symbolic links, which need not
// exist. Paths are not cleaned, since ".." after a linked folder is not its lexical parent.
func followLinks(path string) (string, error) {
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(next) {
			dir, _ := filepath.Split(path)
			next = dir + next
		}
		path = next
	}
	return "", syscall.ELOOP
}

// pathError reports a failure under the name that the caller knows, not the temporary one.
func pathError(path string, err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
