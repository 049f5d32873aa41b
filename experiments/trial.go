package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// A Trial is a finished fit, for metrics to measure. They must not alter it.
type Trial struct {
	*Sample
	Result   fit.Result
	Clusters []int // the most probable cluster of each row

	// Baseline is the trial of the experiment's baseline on the same sample. It is nil if there
	// is none, if it failed, and in the baseline's own trial.
	Baseline *Trial

	chosen bool    // a criterion chose the number of components
	ridge  float64 // what the method added to every variance
}

// A Partition is the result of a method that only clusters: a cluster for each row, negative
// for noise. Metrics that need a density are NaN for it.
type Partition []int

// Common implements [fit.Result] with an empty Outcome.
func (Partition) Common() *fit.Outcome { return new(fit.Outcome) }

// Density implements [fit.Result] with nil.
func (Partition) Density() mixture.Density { return nil }

func newTrial(ctx context.Context, sample *Sample, result fit.Result) (*Trial, error) {
	t := &Trial{Sample: sample, Result: result}
	if partition, ok := result.(Partition); ok {
		if n, _ := sample.X.Dims(); len(partition) != n {
			return nil, fmt.Errorf("the partition has %d labels for %d rows", len(partition), n)
		}
		t.Clusters = partition
		return t, nil
	}
	if result == nil || t.density() == nil {
		return nil, errors.New("the method returned neither a density nor an error")
	}
	prediction, err := t.density().Predict(ctx, sample.X)
	if err != nil {
		return nil, err
	}
	t.Clusters = prediction.Cluster
	return t, nil
}

func (t *Trial) outcome() *fit.Outcome { return cmp.Or(t.Result.Common(), new(fit.Outcome)) }

// mixture returns the clusters as Gaussians, or nil if the result has none such.
func (t *Trial) mixture() *mixture.Mixture { return t.outcome().Mixture }

// density returns what labels and scores rows, or nil for a Partition.
func (t *Trial) density() mixture.Density {
	density := t.Result.Density()
	if m, ok := density.(*mixture.Mixture); ok && m == nil { // that of an empty Outcome
		return nil
	}
	return density
}

// survivalShare is the least share of the rows that a component must win to count as a cluster.
const survivalShare = 0.01

// clusterCount returns the K that a criterion chose, or else the number of surviving components.
func (t *Trial) clusterCount() (count int) {
	if t.chosen {
		return t.density().Len()
	}
	won, total := map[int]float64{}, 0.0
	for row, cluster := range t.Clusters {
		won[cluster] += lists.Weight(t.Weights, row)
		total += lists.Weight(t.Weights, row)
	}
	for cluster, weight := range won {
		if cluster >= 0 && weight >= survivalShare*total {
			count++
		}
	}
	return count
}

// posterior returns the probability of each number of occupied clusters, from 0. A fit that is
// not a sampler's is sure of its own.
func (t *Trial) posterior() []float64 {
	if sampled, ok := t.Result.(*gibbs.Result); ok {
		return sampled.ClusterCounts
	}
	return append(make([]float64, len(lists.Distinct(t.Clusters))), 1)
}

// mostPairedRows bounds the rows whose pairs are looked at, since the cost is quadratic.
const mostPairedRows = 200

// pairedRows returns all the rows, or that many at even spacing.
func (s *Sample) pairedRows() []int {
	n, _ := s.X.Dims()
	m := min(n, mostPairedRows)
	return collect(lists.UpTo(m), func(i int) int { return i * n / m })
}

// coClustering returns the probability that each two of the paired rows share a cluster: the
// share of a sampler's partitions, and otherwise Σₖ rᵢₖ rⱼₖ.
func (t *Trial) coClustering(ctx context.Context) (*mat.SymDense, error) {
	paired := t.pairedRows()
	together := mat.NewSymDense(len(paired), nil)
	switch result := t.Result.(type) {
	case *gibbs.Result:
		return result.CoClustering(paired)
	case Partition:
		for i, a := range paired {
			for j, b := range paired[:i] {
				together.SetSym(i, j, indicator(result[a] == result[b]))
			}
		}
	default:
		var responsibilities mat.Dense
		if err := result.Density().Responsibilities(ctx, &responsibilities, linalg.PickRows(t.X, paired)); err != nil {
			return nil, err
		}
		together.SymOuterK(1, &responsibilities)
	}
	for i := range paired {
		together.SetSym(i, i, 1)
	}
	return together, nil
}

func indicator(condition bool) float64 { return float64(lists.OneIf(condition)) }
