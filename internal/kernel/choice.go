package kernel

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
)

// Variable is the environment variable that forces a Set.
const Variable = "GMM_KERNEL"

// supported lists the sets that this processor can run, fastest first.
var supported = append(nativeSets(), &plain)

// A choice is a Set, or the plain one with the reason why the one asked for is not there.
type choice struct {
	set *Set
	err error
}

var active atomic.Pointer[choice]

func init() { active.Store(choose(os.Getenv(Variable))) }

func choose(name string) *choice {
	for _, set := range supported {
		if name == "" || name == set.name {
			return &choice{set: set}
		}
	}
	return &choice{&plain, fmt.Errorf("%s=%q is not a kernel that this processor can run: use one of %s, or unset it",
		Variable, name, strings.Join(Supported(), ", "))}
}

// Active returns the Set in use. If one was asked for that this processor cannot run, it
// returns an error beside the plain Go set.
func Active() (*Set, error) {
	c := active.Load()
	return c.set, c.err
}

// Name returns the name of the Set in use.
func Name() string { return active.Load().set.name }

// Supported returns the names of the sets that this processor can run, fastest first.
func Supported() []string {
	names := make([]string, len(supported))
	for i, set := range supported {
		names[i] = set.name
	}
	return names
}

// Use acts as if GMM_KERNEL were name, until restore is called. It is for tests and
// benchmarks.
func Use(name string) (restore func()) {
	previous := active.Swap(choose(name))
	return func() { active.Store(previous) }
}
