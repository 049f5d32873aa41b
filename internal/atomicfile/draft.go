package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"sync"
)

// A draft is a file that is being written. Where the system allows, it has no name until it is
// whole, so that even a kill leaves nothing behind.
type draft struct {
	*os.File
	name    string // the temporary one
	unnamed bool
}

// named holds the temporary names that exist. Its lock is held while any name is made or moved.
var named = struct {
	sync.Mutex
	names map[string]bool
}{names: map[string]bool{}}

// Abandon is for a process that is about to exit while files may be being written. It removes
// what there is of them, and no Write ends after it.
func Abandon() {
	named.Lock()
	for name := range named.names {
		_ = os.Remove(name) // there is nobody left to tell
	}
}

func temporaryName(dir string) string { return dir + ".gmm-" + rand.Text() + ".tmp" }

// newDraft begins a file in dir, which is empty or ends in a separator.
func newDraft(dir string, mode fs.FileMode) (*draft, error) {
	if file, err := openUnnamed(dir, mode); err == nil {
		return &draft{File: file, name: temporaryName(dir), unnamed: true}, nil
	}
	return newNamedDraft(dir, mode)
}

func newNamedDraft(dir string, mode fs.FileMode) (*draft, error) {
	named.Lock()
	defer named.Unlock()
	name := temporaryName(dir)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	named.names[name] = true
	return &draft{File: file, name: name}, nil
}

// commit puts the draft in the target's place.
func (d *draft) commit(target string) error {
	if err := d.Sync(); err != nil {
		return err
	}
	named.Lock()
	defer named.Unlock()
	if d.unnamed {
		// A link cannot replace a file, so only then is the temporary name needed.
		if err := link(d.File, target); !errors.Is(err, fs.ErrExist) {
			return err
		}
		if err := link(d.File, d.name); err != nil {
			return err
		}
	}
	if err := d.Close(); err != nil {
		return err
	}
	return os.Rename(d.name, target)
}

// discard removes the draft. After a commit its steps fail harmlessly.
func (d *draft) discard() {
	_ = d.Close()
	named.Lock()
	defer named.Unlock()
	_ = os.Remove(d.name)
	delete(named.names, d.name)
}
