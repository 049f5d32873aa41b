package engine

import (
	"context"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/sample"
)

// SolveOn is Solve with the search made on other rows, if there are any, which stand in for the
// data. The components that it finds are then refitted to the data, without moves.
func SolveOn(ctx context.Context, problem Problem, standIn *sample.Rows) (*Solution, error) {
	if standIn == nil || isGiven(problem.Start) || problem.Anchors != nil || standIn.Len() < problem.Components {
		return Solve(ctx, problem)
	}
	search := problem
	search.Data, search.Copies, search.Pooled = standIn.Data(), 1, false
	found, err := Solve(context.WithValue(ctx, checkpointKey{}, nil), search) // a checkpoint is of the data
	if err != nil {
		return nil, err
	}
	full := problem.withDefaults()
	full.Without |= fit.Moves | fit.Reseeding
	r, err := full.wholeStage(ctx).resume(&run{stage: search.wholeStage(ctx), State: found.State, moves: found.Moves})
	if err == nil {
		err = r.finish()
	}
	if err != nil {
		return nil, err
	}
	solution := r.solution()
	solution.Searched = found.Model
	return solution, nil
}
