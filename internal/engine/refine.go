package engine

import (
	"context"
	"math"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/pass"
)

// Refine iterates on all the problem's rows from a summary, which may be of a sample, and from
// the model that gave it, which may be nil. It makes no search, but drops components that empty.
// Unless the problem has a tolerance, it stops when less than enough nats are still to gain.
func Refine(ctx context.Context, problem Problem, from State, enough float64) (*Solution, error) {
	moments := from.Summary.Moments
	if weight := problem.Data.Weight(); math.Abs(totalCount(moments)/weight-1) > 1e-12 {
		moments = rescale(moments, weight)
	}
	return refine(ctx, problem, enough, func(r *run) error { return r.startFrom(&pass.Summary{Moments: moments}, from.Model) })
}

// Continue is Refine from a state of the same rows under the same rule, which it takes over.
func Continue(ctx context.Context, problem Problem, from State, enough float64) (*Solution, error) {
	return refine(ctx, problem, enough, func(r *run) error { return r.record(from) })
}

func refine(ctx context.Context, problem Problem, enough float64, begin func(*run) error) (*Solution, error) {
	p := problem.withDefaults()
	r := &run{stage: p.wholeStage(ctx), watched: true}
	if err := begin(r); err != nil {
		return nil, err
	}
	g := r.finalGoal()
	if problem.Tolerance == 0 {
		g = goal{tolerance: max(enough, fit.DefaultTolerance*p.Data.Weight()), steps: p.MaxIterations}
	}
	return r.concludeAt(g)
}
