package modelfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/mixture"
)

const noiseName = "noise"

// ColumnNames returns the names of the columns, which are x1, x2 and so on if the model has none.
func (m Model) ColumnNames() []string {
	if m.Columns == nil {
		return dataset.DefaultNames(m.Density().Dim())
	}
	return m.Columns
}

// ClusterName returns the name of a cluster, which is its number if the model has no names.
func (m Model) ClusterName(k int) string {
	switch {
	case k == mixture.NoiseCluster:
		return noiseName
	case m.Names == nil:
		return strconv.Itoa(k)
	}
	return m.Names[k]
}

// CheckNames reports names for the clusters that the model cannot have.
func (m Model) CheckNames(names []string) error {
	outcome := m.Common()
	if _, noise := outcome.Mixture.Noise(); noise && slices.Contains(names, noiseName) {
		return fmt.Errorf("has the name %q, which is that of the uniform component", noiseName)
	}
	return checkNames(names, outcome.Mixture.Len(), "cluster")
}

func checkNames(names []string, d int, noun string) error {
	if len(names) != d {
		return fmt.Errorf("has %d names, but the model has %s", len(names), english.Count(d, noun))
	}
	seen := make(map[string]bool, d)
	for _, name := range names {
		if name == "" || seen[name] {
			return fmt.Errorf("has the name %.60q, but names must differ and not be empty", name)
		}
		seen[name] = true
	}
	return nil
}

// validNames returns the names as JSON can hold them, or nil if there are none.
func validNames(names []string) (valid []string) {
	for _, name := range names {
		valid = append(valid, strings.ToValidUTF8(name, "\ufffd"))
	}
	return valid
}

func encodeNames(key string, names []string) field {
	return when(len(names) > 0, key, validNames(names))
}

// decodeColumns returns the names of the d columns, or nil if the file has none.
func decodeColumns(o object, d int) []string {
	names := optional(o, "columns", o.names)
	if err := checkNames(names, d, "column"); names != nil && err != nil {
		o.failf("columns", "%w", err)
	}
	return names
}

func decodeMissing(o object) []string {
	return optional(o, "missing", func(key string) []string { return get[[]string](o, key, "a list of codes, each in quotes") })
}
