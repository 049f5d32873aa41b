package experiments

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// A record is all that is kept of a cell.
type record struct {
	Key     string  // see key
	Seconds float64 `json:",omitempty"`
	Error   string  `json:",omitempty"`
	Values  numbers // one for each metric

	Versions []string `json:",omitempty"` // that a command gave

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
	used := slices.DeleteFunc(lists.UpTo(m.Len()), func(k int) bool { return !slices.Contains(clusters, k) })
	if len(used) == 0 { // noise took every row
		used = lists.UpTo(m.Len())
	}
	weights, means, covariances := m.Parameters()
	kept := &model{Structure: m.Structure(), Weights: lists.Pick(weights, used), Means: lists.Pick(means, used), Covariances: lists.Pick(covariances, used)}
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

func (r *record) keepSteps(steps []step, wanted details) {
	if wanted.has(Weights) {
		r.Counts = collect(steps, func(s step) numbers { return s.counts })
	}
	if wanted.has(Trace) {
		r.Traces = map[string]numbers{}
		for i, name := range wanted.Traced {
			r.Traces[name] = collect(steps, func(s step) float64 { return s.values[i] })
		}
	}
}

func (r *record) keepFit(ctx context.Context, t *Trial, wanted details) error {
	if wanted.has(Clusters, Boundaries) && t.mixture() != nil {
		r.Model = modelOf(t.mixture(), t.Clusters)
	}
	if wanted.has(Posterior) {
		r.Posterior = t.posterior()
	}
	if wanted.has(CoClustering) {
		together, err := t.coClustering(ctx)
		if err != nil {
			return err
		}
		r.CoClustering = mat.DenseCopyOf(together).RawMatrix().Data
	}
	return nil
}
