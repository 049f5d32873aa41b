package auto

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

// Gaussians returns the variational fit that the result is, if it is one of the rows as they are,
// and otherwise nil.
func (r *Result) Gaussians() *vb.Result {
	if !r.IsPlain() || !r.Space.isPlain() {
		return nil
	}
	gaussians, _ := r.Components.(*vb.Result)
	return gaussians
}

// Refit returns the weights, means and covariances that the clusters have on other rows, such as
// a resample, whose weights are counts. The components are fitted again from where they are. All
// that was chosen stays: the transforms, the family, the components' number and their grouping.
func (r *Result) Refit(ctx context.Context, x mat.Matrix, weights []float64, tolerance float64, threads int) (*mixture.Mixture, error) {
	data, err := pass.Load(x, weights)
	if err != nil {
		return nil, err
	}
	z, _ := r.Space.ofMatrix(x)
	start, err := r.Components.Density().WithThreads(threads).Predict(ctx, z)
	if err != nil {
		return nil, err
	}
	if last := len(r.Clusters) - 1; !slices.Contains(start.Cluster, last) {
		start.Cluster[0] = last // labels give the number of components by their greatest
	}
	source, err := r.Space.load(z, weights)
	if err != nil {
		return nil, err
	}

	c, s := &candidate{space: r.Space}, &Settings{}
	if gaussians, ok := r.Components.(*vb.Result); ok {
		c.family, s.Covariance = fit.Family(gaussians.Settings["family"]), mixture.LowRankStructure
		if gaussians.LowRank == nil {
			s.Covariance = gaussians.Posterior.Covariance
		}
	}
	err = c.run(ctx, source, s, len(r.Clusters), fit.Control{
		Start: fit.Start{Labels: start.Cluster}, Without: fit.Moves | fit.Reordering | fit.Diagnostics,
		Weighting: fit.Counts, Tolerance: tolerance, Threads: threads,
	})
	if err != nil {
		return nil, err
	}
	next := &Result{Outcome: *c.fit.Common(), Components: c.fit, Space: r.Space, Clusters: r.Clusters}
	if err := next.Assemble(); err != nil || next.IsPlain() {
		return next.Mixture, err
	}
	err = next.describe(ctx, data, threads)
	return next.Mixture, err
}
