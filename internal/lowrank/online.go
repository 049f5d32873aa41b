package lowrank

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Step makes an online update of an earlier low-rank fit. If that has had none, first holds
// its running scores. The prior on the weights is nil for maximum likelihood.
func Step(ctx context.Context, earlier *fit.Outcome, first fit.Online, prior priors.Weights,
	x mat.Matrix, weights []float64, schedule fit.Schedule, threads int,
) (*Result, error) {
	from, state := first, earlier.LowRank
	if from.Rows = earlier.Weight; earlier.Online != nil {
		from = *earlier.Online
	}
	_, means, variances := earlier.Mixture.Parameters()
	moments := make([]rows.Moments, len(means))
	for k, count := range state.Counts {
		floats.Scale(count, variances[k])
		moments[k] = rows.Moments{Count: count, Mean: means[k], Scatter: variances[k], Sums: state.Sums[k]}
	}
	// The batch will be summed for standardised factors, and can be blended only with their like.
	from.Moments = nil
	for _, group := range groups(state.LowRankModel, moments) {
		standard, err := standardize(group)
		if err != nil {
			return nil, err
		}
		from.Moments = append(from.Moments, standard...)
	}
	stepped, err := engine.Step(ctx, &rule{state.LowRankModel, prior, threads}, from, x, weights, schedule, threads)
	if err != nil {
		return nil, err
	}
	r, err := report(stepped.State, lists.UpTo(len(moments)))
	if err != nil {
		return nil, err
	}
	next := r.LowRank
	r.Outcome = stepped.Outcome(earlier, r.Mixture, nil)
	r.LowRank, r.Online.Moments = next, slices.Clone(r.Online.Moments)
	for k := range r.Online.Moments {
		r.Online.Moments[k].Sums = nil // they are kept once, in LowRank
	}
	return r, nil
}
