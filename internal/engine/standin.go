package engine

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
)

// SolveOn is Solve with the search made on other rows, if there are any, which stand in for the
// data. The components that it finds are then refitted to the data, without moves.
func SolveOn(ctx context.Context, problem Problem, standIn *sample.Rows) (*Solution, error) {
	if standIn == nil || IsGiven(problem.Start) || problem.Anchors != nil || standIn.Len() < problem.Components {
		return Solve(ctx, problem)
	}
	apart := context.WithValue(ctx, checkpointKey{}, nil) // a checkpoint is of the data alone
	search := problem
	search.Data, search.Copies, search.Pooled = standIn.Data(), 1, false
	found, err := solve(apart, search)
	if err != nil {
		return nil, err
	}
	solution, err := found.refit(ctx, problem.Data)
	if err != nil {
		return nil, err
	}
	solution.Searched = found.Model
	if kept, err := found.keepsRowsUnder(solution.Model); kept || err != nil {
		return solution, err
	}

	// A few rows so outweigh their clusters that those have shrunk on to them.
	some, err := sample.Draw(ctx, problem.Data, found.poolRows(), problem.Seed)
	if err != nil {
		return nil, err
	}
	heaviest, most := slices.Max(some.Weights), stat.Quantile(1-trimmedWeights, stat.Empirical, slices.Sorted(slices.Values(some.Weights)), nil)
	if most == heaviest {
		return solution, nil
	}
	for i, w := range some.Weights {
		some.Weights[i] = min(w, most)
	}
	trimmed := some.Data()
	if solution, err = found.refit(apart, trimmed.Scaled(problem.Data.Weight()/trimmed.Weight())); err == nil {
		solution.Searched, solution.HeaviestWeight = found.Model, most
	}
	return solution, err
}

// refit fits the run's components to other data, without moves.
func (r *run) refit(ctx context.Context, data *pass.Data) (*Solution, error) {
	p := *r.Problem
	p.Data, p.Without = data, p.Without|fit.Moves|fit.Reseeding
	refitted, err := p.wholeStage(ctx).resume(r)
	if err != nil {
		return nil, err
	}
	return refitted.conclude()
}

// keepsRowsUnder reports whether another model of the same components shares out the run's rows
// much as its own does.
func (r *run) keepsRowsUnder(model *Model) (bool, error) {
	summary, err := r.summarizeModel(&model.Scorer, model.lineage)
	if err != nil {
		return false, err
	}
	var moved float64
	before := sortedCounts(r.Summary.Moments)
	for k, count := range sortedCounts(summary.Moments) {
		moved += math.Abs(count-before[k]) / 2
	}
	return moved < lostShare*r.data.Weight(), nil
}
