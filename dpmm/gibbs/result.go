package gibbs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

const (
	// MaxCoClustering is the most rows that one co-clustering matrix may cover.
	MaxCoClustering = 10_000

	// settled is the largest split R̂ of a chain that counts as converged.
	settled = 1.2
)

// Result is a run of the sampler. Its Mixture is a point estimate: that of the clusters
// which most samples agree on, heaviest first. Its Trace is log p(rows, partition | α) after
// each sweep, and does not only rise.
type Result struct {
	fit.Outcome

	// ClusterCounts is the posterior over the number of clusters: entry K is the share of the
	// sweeps after the burn-in that had K. It counts the small, passing clusters that a
	// Dirichlet process always has, so its mode may be above Mixture.Len().
	ClusterCounts []float64

	// Labels has each row's cluster in Mixture, and Samples the kept partitions, each numbered
	// on its own. A weighted row has the label of its first copy, or -1 if it has none.
	Labels  []int
	Samples [][]int32

	// Predictive is the density of a new row, averaged over partitions. Its listed components
	// are the clusters of Mixture, and count as one more sample.
	Predictive *mixture.Predictive

	Prior              priors.Spec   // as used; a sampled Concentration is its posterior mean
	ConcentrationPrior *priors.Gamma // as given
	Rounding           []float64     // the variance of each column's rounding error, or nil

	// Clusters and Concentrations are K and α after each sweep. Like Trace they begin with the
	// BurnIn sweeps that are not used.
	Clusters       []int
	Concentrations []float64
	BurnIn         int

	Proposed, Accepted int // splits and merges

	// Variational is the dpmm fit of the same model.
	Variational *dpmm.Result
}

// Density returns the posterior predictive.
func (r *Result) Density() mixture.Density { return r.Predictive }

// Together returns the posterior probability that rows i and j are in the same cluster. It
// is zero for a row of weight zero, and panics if there is no such row. A result loaded from a
// model file has no Samples, and gives NaN.
func (r *Result) Together(i, j int) float64 {
	count := 0
	for _, labels := range r.Samples {
		if labels[i] == labels[j] && labels[i] >= 0 {
			count++
		}
	}
	return float64(count) / float64(len(r.Samples))
}

// CoClustering returns [Result.Together] for every pair of the given rows, or of all rows if
// that is nil. Its time and memory grow with the square of their number.
func (r *Result) CoClustering(indices []int) (*mat.SymDense, error) {
	if indices == nil {
		indices = lists.UpTo(len(r.Labels))
	}
	n := len(indices)
	switch {
	case len(r.Samples) == 0:
		return nil, errors.New("co-clustering needs the sampled partitions, and this result has none")
	case n == 0 || n > MaxCoClustering:
		return nil, fmt.Errorf("a co-clustering matrix of %d rows: choose from 1 to %d of them", n, MaxCoClustering)
	case slices.Min(indices) < 0 || slices.Max(indices) >= len(r.Labels):
		return nil, fmt.Errorf("co-clustering: rows are numbered from 0 to %d", len(r.Labels)-1)
	}
	counts := make([]float64, n*n)
	for _, labels := range r.Samples {
		members := map[int32][]int{}
		for a, label := range lists.Pick(labels, indices) {
			if label < 0 {
				continue
			}
			members[label] = append(members[label], a)
			for _, b := range members[label] {
				counts[a*n+b]++
			}
		}
	}
	for a := range n {
		for b := range a + 1 {
			counts[a*n+b] /= float64(len(r.Samples))
			counts[b*n+a] = counts[a*n+b]
		}
	}
	return mat.NewSymDense(n, counts), nil
}

// summarize fills in what follows from the recorded sweeps.
func (r *Result) summarize(ctx context.Context, c *chain, alphas []float64, diagnostics bool) error {
	r.Method, r.Weight = "gibbs", float64(c.n)
	kept := r.Clusters[r.BurnIn:]
	r.ClusterCounts = make([]float64, slices.Max(kept)+1)
	for _, k := range kept {
		r.ClusterCounts[k]++
	}
	for k := range r.ClusterCounts {
		r.ClusterCounts[k] /= float64(len(kept))
	}
	if r.ConcentrationPrior != nil {
		r.Prior.Concentration = stat.Mean(r.Concentrations[r.BurnIn:], nil)
	}
	r.diagnose(diagnostics)

	labels, groups, err := c.consensus(ctx, r.Samples)
	if err != nil {
		return err
	}
	point, err := c.given(groups, r.Prior.Concentration, r.Variational.Posterior.Covariance)
	if err != nil {
		return err
	}
	if r.Mixture, err = point.Mixture(); err != nil {
		return err
	}
	r.Labels = labels
	r.Predictive, err = c.predictive(point, r.Samples, alphas)
	return err
}

// diagnose keeps the variational fit's warnings about the data, and compares the two halves
// of the trace by R̂² = 1 + (variance of their means) / (mean of their variances).
func (r *Result) diagnose(warn bool) {
	for _, w := range r.Variational.Warnings {
		if w.Columns != nil {
			r.Warnings = append(r.Warnings, w)
		}
	}
	r.Status = fit.IterationLimit
	if trace := r.Trace[r.BurnIn:]; len(trace) >= 20 {
		early, earlyVariance := stat.MeanVariance(trace[:len(trace)/2], nil)
		late, lateVariance := stat.MeanVariance(trace[len(trace)/2:], nil)
		if math.Abs(late-early) <= math.Sqrt((settled*settled-1)*(earlyVariance+lateVariance))+1e-9*math.Abs(late) {
			r.Status = fit.Converged
		}
	}
	if r.Status != fit.Converged && warn {
		r.Warnings = append(r.Warnings, fit.Warning{Kind: fit.NotConverged, Text: fmt.Sprintf(
			"after %d sweeps the two halves of the chain do not yet agree, so the posterior over the number of clusters is rough; run more", len(r.Trace))})
	}
}
