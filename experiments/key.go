package experiments

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"runtime"
	"sync"

	"github.com/gmm/gmm/internal/kernel"
)

// key hashes everything that a cell's record depends on.
func (c cell) key(program string) string {
	parts := []any{program, kernel.Name(), c.draw().Hash, c.draw().Seed, c.design.methods[c.method].identity(), c.details(), c.design.timed()}
	if c.design.baseline >= 0 {
		parts = append(parts, c.method == c.design.baseline, c.design.methods[c.design.baseline].identity())
	}
	for _, m := range c.design.Metrics {
		parts = append(parts, m.Name, m.Statistic == Share, functionName(m.Measure, m.builtIn))
	}
	text, _ := json.Marshal(parts) // the parameters were checked by expand
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

func (v *methodVariant) identity() []any {
	identity := []any{v.name, v.params(), functionName(v.Fit, v.Fit == nil)}
	if v.command != nil {
		identity = append(identity, v.command.files)
	}
	return identity
}

// functionName tells apart the functions of one program that a user passes under one name.
func functionName(f any, builtIn bool) string {
	if builtIn {
		return ""
	}
	return runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name()
}

// programHash returns the SHA-256 of the running executable. Unlike a version number, it
// changes with uncommitted edits and with users' own functions, and stays the same from one
// "go run" to the next.
var programHash = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return hashFile(path)
})

// hashFile returns the SHA-256 of a regular file.
func hashFile(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	h := sha256.New()
	_, err = io.Copy(h, file)
	return hex.EncodeToString(h.Sum(nil)), err
}
