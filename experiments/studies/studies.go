// Package studies holds the built-in studies. Each is a TOML spec like any that a user might
// write, so its text is also a template.
package studies

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gmm/gmm/experiments"
)

//go:embed *.toml
var specs embed.FS

// Names returns the names of the studies, in the order of a full report.
func Names() []string {
	return []string{"pruning", "singularity", "selection", "misspecification", "starts", "kmeans", "approximation", "replication"}
}

// Spec returns the TOML text of a study.
func Spec(name string) ([]byte, error) {
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("unknown study %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return specs.ReadFile(name + ".toml")
}

// Get returns a study, which the caller may change before running it.
func Get(name string) (experiments.Study, error) {
	spec, err := Spec(name)
	if err != nil {
		return experiments.Study{}, err
	}
	return experiments.Parse(spec)
}
