package auto

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

// Update returns the fit after one more batch of rows, as [vb.Result.Update] does. It leaves r as
// it is. The transforms, the components and their grouping stay, and the clusters' moments are then
// those of the model, since the earlier rows are gone.
func (r *Result) Update(ctx context.Context, x mat.Matrix, weights []float64, schedule fit.Schedule, threads int) (*Result, error) {
	given, weights := weights, r.Rescale(weights)
	if r.Components.Common().WeightScale == 0 { // or else they rescale for themselves
		given = weights
	}
	data, err := pass.Load(x, weights) // so that a fault is named in the data's own terms
	if err != nil {
		return nil, err
	}
	_, d := data.Dims()
	if d != r.density.Dim() {
		return nil, fmt.Errorf("the batch has %d columns, but the model has %d", d, r.density.Dim())
	}
	z, logJacobians := r.Space.ofMatrix(x)

	next := *r
	switch components := r.Components.(type) {
	case *vb.Result:
		next.Components, err = components.Update(ctx, z, given, schedule, threads)
	case *mle.Result:
		next.Components, err = components.Update(ctx, z, weights, schedule, threads)
	case *Classes:
		next.Components, err = components.update(ctx, z, weights, schedule, threads)
	}
	if err != nil {
		return nil, r.Space.locate(err)
	}
	if err := next.Assemble(); err != nil {
		return nil, err
	}
	inner := next.Components.Common()
	next.Outcome = *inner
	next.Method, next.Settings, next.WeightScale = r.Method, r.Settings, r.WeightScale

	// The mean log Jacobian of all the rows so far takes the scores to the data's units.
	if weights != nil {
		floats.Mul(logJacobians, weights)
	}
	before := (r.ELBO - elboOf(r.Components)) / r.Weight * (inner.Online.Rows - data.Weight())
	logJacobian := (before + floats.Sum(logJacobians)) / inner.Online.Rows * inner.Weight
	next.ELBO, next.LogLikelihood = elboOf(next.Components)+logJacobian, inner.LogLikelihood+logJacobian
	if !next.IsPlain() {
		next.Mixture, err = mixture.Moments(next.density)
	}
	return &next, err
}

func elboOf(components fit.Result) float64 {
	switch components := components.(type) {
	case *Classes:
		return components.ELBO
	case *vb.Result:
		return components.ELBO.Total
	}
	return 0
}
