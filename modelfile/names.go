package modelfile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gmm/gmm/dataset"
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
