package infer

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
)

// Step makes one online update: an E-step on a batch of rows, a blend of its moments into the
// running ones, and the rule's M-step. The earlier outcome must have those in Online. To begin, put
// a fit's Weight there as Rows, with its Moments. The scores of the result are running estimates.
func Step(ctx context.Context, rule Rule, statistics family.Statistics, earlier *fit.Outcome, x mat.Matrix, weights []float64, schedule fit.Schedule, threads int) (*Result, error) {
	if earlier.Online == nil || len(earlier.Online.Moments) == 0 {
		return nil, errors.New("an online update needs the moments of the earlier rows")
	}
	floor := slices.Repeat([]float64{1e-300}, len(earlier.Online.Moments[0].Mean))
	stepped, err := engine.Step(ctx, adapter{rule, statistics, floor}, *earlier.Online, x, weights, schedule, threads)
	if err != nil {
		return nil, err
	}
	r, m, err := report(stepped.State)
	if err == nil {
		r.Outcome = stepped.Outcome(earlier, m, nil)
	}
	return r, err
}
