package gibbs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// MaxCoClustering is the most rows that one co-clustering matrix may cover.
const MaxCoClustering = 10_000

// Result is a run of the sampler. Its Mixture is a point estimate: that of the clusters
// which most samples agree on, heaviest first. Its Trace is the first chain's log density after
// each sweep, and does not only rise. Its Status is Converged only if the Diagnostics are good.
type Result struct {
	fit.Outcome

	// ClusterCounts is the posterior over the number of clusters: entry K is the share of all
	// chains' sweeps after the burn-in that had K. It counts the small, passing clusters that a
	// Dirichlet process always has, so its mode may be above Mixture.Len().
	ClusterCounts []float64

	// Labels has each row's cluster in Mixture, and Samples the kept partitions, each numbered
	// on its own. A weighted row has the label of its first copy, or -1 if it has none.
	Labels  []int
	Samples [][]int32

	// Predictive is the density of a new row, averaged over partitions. Its listed components
	// are the clusters of Mixture, and count as one more sample.
	Predictive *mixture.Predictive

	Prior              priors.Spec         // as used; what was sampled of it is its posterior mean
	Weights            priors.Exchangeable // as used
	ConcentrationPrior *priors.Gamma       // as given
	Rounding           []float64           // the variance of each column's rounding error, or nil

	// Diagnostics are nil if the chains are too short to judge, or a model file has none.
	Diagnostics *Diagnostics

	// Chains have the draws, and are not kept in a model file. Clusters and Concentrations are
	// those of the first. Like Trace, all begin with the BurnIn sweeps that are not used.
	Chains         []Chain
	Clusters       []int
	Concentrations []float64
	BurnIn         int

	Proposed, Accepted int // splits, merges and other moves of whole clusters, in all chains

	// Variational is the variational fit of the same model.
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
func (r *Result) summarize(ctx context.Context, walks []*walk, warn bool) error {
	c, first := walks[0].chain, r.Chains[0]
	r.Method, r.Weight = "gibbs", float64(c.n)
	var counts []int
	var alphas []float64
	var samples []sample
	for _, w := range walks {
		if r.ConcentrationPrior == nil {
			lists.Fill(w.Concentrations, r.Prior.Concentration)
		}
		counts, alphas = append(counts, w.Clusters[r.BurnIn:]...), append(alphas, w.Concentrations[r.BurnIn:]...)
		samples, r.Proposed, r.Accepted = append(samples, w.samples...), r.Proposed+w.proposed, r.Accepted+w.accepted
	}
	for _, s := range samples {
		r.Samples = append(r.Samples, s.labels)
	}
	r.Trace, r.Clusters, r.Concentrations, r.ClusterCounts = first.LogDensities, first.Clusters, first.Concentrations, shares(counts)
	r.judge(warn)

	mean, err := meanOf(samples)
	if err != nil {
		return err
	}
	if r.ConcentrationPrior != nil {
		r.Prior.Concentration = stat.Mean(alphas, nil)
		r.Weights = priors.StickBreaking{Concentration: r.Prior.Concentration, ConcentrationPrior: r.ConcentrationPrior}
		mean.partition = r.Weights.Partition()
	}
	r.Prior = mean.prior.Spec(r.Prior.Concentration)

	labels, groups, err := c.consensus(ctx, r.Samples)
	if err != nil {
		return err
	}
	point, err := c.given(groups, mean, r.Variational.Posterior.Covariance)
	if err != nil {
		return err
	}
	if r.Mixture, err = point.Mixture(); err != nil {
		return err
	}
	r.Labels = labels
	r.Predictive, err = c.predictive(point, samples)
	return err
}

// meanOf returns the first sample's hyperparameters with the mean of all samples' priors on the
// clusters. It adds up differences, so that what was held stays exactly as it is.
func meanOf(samples []sample) (h hyperparameters, err error) {
	h = samples[0].hyperparameters
	first, share := h.prior.Spec(0), 1/float64(len(samples))
	mean := first
	mean.Scale = slices.Clone(first.Scale)
	for _, s := range samples {
		mean.MeanPrecision += share * (s.prior.MeanPrecision - first.MeanPrecision)
		mean.Dof += share * (s.prior.Precision.Dof() - first.Dof)
		for j, entry := range s.prior.Precision.Scale() {
			mean.Scale[j] += share * (entry - first.Scale[j])
		}
	}
	h.prior, err = mean.NormalWishart(h.prior.Precision.Form(), len(mean.Mean))
	return h, err
}

// judge sets the status, and keeps the variational fit's warnings about the data.
func (r *Result) judge(warn bool) {
	for _, w := range r.Variational.Warnings {
		if w.Columns != nil {
			r.Warnings = append(r.Warnings, w)
		}
	}
	shortfall := r.Diagnostics.shortfall()
	if r.Status = fit.Converged; shortfall == "" {
		return
	}
	if r.Status = fit.IterationLimit; warn {
		r.Warnings = append(r.Warnings, fit.Warning{Kind: fit.NotConverged, Text: fmt.Sprintf(
			"after %s %s, so the posterior over the number of clusters is rough; run more", english.Count(len(r.Trace)-r.BurnIn, "sweep"), shortfall)})
	}
}
