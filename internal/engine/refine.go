package engine

import (
	"context"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/pass"
)

// Refine iterates on all the problem's rows from a summary, which may be of a sample, and from
// the model that gave it, which may be nil. It makes no search, but drops components that empty.
// Unless the problem has a tolerance, it stops when less than enough nats are still to gain.
func Refine(ctx context.Context, problem Problem, from State, enough float64) (*Solution, error) {
	p := problem.withDefaults()
	r := &run{stage: p.wholeStage(ctx), watched: true}
	if err := r.startFrom(&pass.Summary{Moments: rescale(from.Summary.Moments, p.Data.Weight())}, from.Model); err != nil {
		return nil, err
	}
	g := r.finalGoal()
	if problem.Tolerance == 0 {
		g = goal{tolerance: max(enough, fit.DefaultTolerance*p.Data.Weight()), steps: p.MaxIterations}
	}
	if err := r.climb(g); err != nil {
		return nil, err
	}
	return r.solution(), nil
}
