package mle

import (
	"context"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/sample"
)

// standIn returns the rows to search on, where uneven weights or a point mass would mislead a
// search on the data, and otherwise nil.
func (s *Settings) standIn(ctx context.Context, p engine.Problem) (*sample.Rows, error) {
	if !s.Has(fit.Moves) || s.Components == 1 {
		return nil, nil
	}
	evidence, err := p.Profile.Evidence(ctx, p.Data, s.Weighting)
	if err != nil || evidence.Rows != nil {
		return evidence.Rows, err
	}
	return p.Profile.WithoutPointMass(ctx, p.Data)
}

// uncollapsed mends a solution that was sound on the rows that stood in for the data, and has
// since collapsed on to a heavy row and lost the rest of that cluster. It keeps the covariances
// of the search, and fits the weights and the means to the data.
func (s *Settings) uncollapsed(ctx context.Context, p engine.Problem, solution *engine.Solution) (*engine.Solution, []fit.Warning, error) {
	if solution.Searched == nil || len(solution.Model.Collapsed) <= len(solution.Searched.Collapsed) || s.Prior != nil {
		return solution, nil, nil
	}
	sound, err := solution.Searched.Parameters.Mixture()
	if err != nil {
		return nil, nil, err
	}
	held := *p.Rule.(*rule)
	_, _, held.covariance.Fixed = sound.Parameters()
	p.Rule, p.Restarts, p.Start = &held, 0, fit.Start{Model: sound}
	p.Without |= fit.Moves | fit.Reseeding
	solution, err = engine.Solve(ctx, p)
	return solution, []fit.Warning{{Kind: fit.PointMass, Text: "one row, by its weight or its repeats, so outweighs its cluster that the likelihood " +
		"has no maximum there; the covariances are those of a fit in which it counts for less"}}, err
}
