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
	"slices"
	"strconv"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/mixture"
)

// A record is all that is kept of a cell.
type record struct {
	Key     string  // see key
	Seconds float64 `json:",omitempty"`
	Error   string  `json:",omitempty"`
	Values  numbers // one for each metric

	// The details that some view draws.
	Traces       map[string]numbers `json:",omitempty"` // by metric, a value for each iteration
	Counts       []numbers          `json:",omitempty"` // by iteration, a value for each component
	Model        *model             `json:",omitempty"`
	Posterior    numbers            `json:",omitempty"`
	CoClustering numbers            `json:",omitempty"`

	reused bool
}

// numbers are written as text that keeps every bit, and unlike JSON's has NaN and infinities.
type numbers []float64

func (n numbers) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%v", []float64(n)), nil }

func (n *numbers) UnmarshalText(text []byte) error {
	for field := range strings.FieldsSeq(strings.Trim(string(text), "[]")) {
		value, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return err
		}
		*n = append(*n, value)
	}
	return nil
}

// A model is the parameters of a mixture.
type model struct {
	Structure          mixture.Structure
	Weights            []float64
	Means, Covariances [][]float64
	Noise              *mixture.Noise `json:",omitempty"`
}

// modelOf keeps the components that are the cluster of some row.
func modelOf(m *mixture.Mixture, clusters []int) *model {
	used := slices.DeleteFunc(indices(m.Len()), func(k int) bool { return !slices.Contains(clusters, k) })
	if len(used) == 0 { // noise took every row
		used = indices(m.Len())
	}
	weights, means, covariances := m.Parameters()
	kept := &model{Structure: m.Structure(), Weights: pick(weights, used), Means: pick(means, used), Covariances: pick(covariances, used)}
	share := 1.0
	if noise, ok := m.Noise(); ok {
		kept.Noise, share = &noise, 1-noise.Weight
	}
	floats.Scale(share/floats.Sum(kept.Weights), kept.Weights)
	return kept
}

func (m *model) mixture() (*mixture.Mixture, error) {
	if m.Noise != nil {
		return mixture.NewWithNoise(m.Structure, m.Weights, m.Means, m.Covariances, *m.Noise)
	}
	return mixture.New(m.Structure, m.Weights, m.Means, m.Covariances)
}

// programHash returns the SHA-256 of the running executable. Unlike a version number, it
// changes with uncommitted edits and with users' own functions, and stays the same from one
// "go run" to the next.
var programHash = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	h := sha256.New()
	_, err = io.Copy(h, file)
	return hex.EncodeToString(h.Sum(nil)), err
})

// key hashes everything that a cell's record depends on.
func (c cell) key(program string) string {
	parts := []any{program, kernel.Name(), c.draw().Hash, c.draw().Seed, c.design.methods[c.method].identity(), c.details()}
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
	return []any{v.name, v.params, functionName(v.Fit, v.options != nil)}
}

// functionName tells apart the functions of one program that a user passes under one name.
func functionName(f any, builtIn bool) string {
	if builtIn {
		return ""
	}
	return runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name()
}
