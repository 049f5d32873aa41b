// Package folder guards the folder that a report is written to, and keeps the journals from
// which a run resumes.
package folder

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/gmm/gmm/internal/atomicfile"
)

const (
	// state is the sub-folder that marks a folder as a report's. It holds the journals.
	state = ".cells"

	// inventory, in state, lists the files that were written to the folder.
	inventory = "files.txt"

	// lockFile, in state, is locked by the runs that are using the folder.
	lockFile = "lock"

	// scratchPrefix begins the name of each run's folder, in state, for passing files.
	scratchPrefix = "scratch-"
)

// A Folder holds a report and nothing else.
type Folder struct {
	path    string
	lock    *flock.Flock
	scratch string
}

// Claim returns the folder at path, which must be new, empty, or hold only what was published
// in it before. Hidden files in the last kind, such as a file manager leaves, are let be.
//
// Until Release, the folder is refused to others, unless they and this claim are all shared.
func Claim(path string, shared bool) (*Folder, error) {
	if path == "" {
		return nil, errors.New("give a folder for the report")
	}
	f := &Folder{path: path, lock: flock.New(filepath.Join(path, state, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == state }) {
		return nil, f.occupied(entries[0].Name())
	}
	if err := os.MkdirAll(f.join(state), 0o777); err != nil {
		return nil, err
	}
	try := f.lock.TryLock
	if shared {
		try = f.lock.TryRLock
	}
	// Some cluster file systems have no locks. That is no reason to refuse a run on them.
	if locked, err := try(); err == nil && !locked {
		return nil, fmt.Errorf("the folder %s is in use by another run; wait for that to end, or choose another folder", path)
	}
	if _, err = f.published(); err == nil {
		f.scratch, err = filepath.Abs(f.join(state, scratchPrefix+rand.Text()))
	}
	if err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

// Scratch returns the absolute path of a folder, yet to be made, that Release removes.
func (f *Folder) Scratch() string { return f.scratch }

// Release ends the claim, as the end of the process also does.
func (f *Folder) Release() { _, _ = os.RemoveAll(f.scratch), f.lock.Unlock() }

func (f *Folder) join(names ...string) string {
	return filepath.Join(f.path, filepath.Join(names...))
}

func (f *Folder) occupied(name string) error {
	return fmt.Errorf("the folder %s holds other files, such as %q, so it is not written to; choose a new or empty folder", f.path, name)
}

// published returns the files in the folder, or an error if one is not in the inventory.
func (f *Folder) published() (names []string, err error) {
	list, err := os.ReadFile(f.join(state, inventory))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	ours := slices.Sorted(strings.FieldsSeq(string(list)))
	err = fs.WalkDir(os.DirFS(f.path), ".", func(name string, entry fs.DirEntry, err error) error {
		_, listed := slices.BinarySearch(ours, name)
		switch {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case !listed || !entry.Type().IsRegular():
			return f.occupied(name)
		default:
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// Publish makes the folder hold these files, and none from an earlier report. Their names are
// slash-separated paths without spaces.
func (f *Folder) Publish(files map[string][]byte) error {
	old, err := f.published()
	if err != nil {
		return err
	}
	for _, name := range old {
		if _, kept := files[name]; !kept {
			if err := os.Remove(f.join(name)); err != nil {
				return err
			}
		}
	}
	if err := f.sweep(); err != nil {
		return err
	}
	// The inventory goes first, so that a kill leaves no file outside it.
	names := slices.Sorted(maps.Keys(files))
	if err := write(f.join(state, inventory), []byte(strings.Join(names, "\n")+"\n")); err != nil {
		return err
	}
	for _, name := range names {
		if err := write(f.join(name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

// sweep removes the temporary files of runs that were killed.
func (f *Folder) sweep() error {
	for _, pattern := range []string{".gmm-*.tmp", "*/.gmm-*.tmp", state + "/" + scratchPrefix + "*"} {
		names, err := fs.Glob(os.DirFS(f.path), pattern)
		for _, name := range names {
			err = errors.Join(err, os.RemoveAll(f.join(name)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Open opens a published file.
func (f *Folder) Open(name string) (*os.File, error) { return os.Open(f.join(name)) }

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
