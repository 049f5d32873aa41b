package kmeans

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
)

// Result is a k-means clustering. Its Mixture has the centres as means, equal weights and
// one spherical covariance, so that it too gives each row to the nearest centre. Its Trace
// is minus the inertia.
type Result struct {
	fit.Outcome

	Inertia float64   // the sum of squared distances from each row to its centre
	Sizes   []float64 // the weight of the rows at each centre
}

// result reports the solution of the settings' problem.
func (s *Settings) result(ctx context.Context, problem engine.Problem, solution *engine.Solution) (*Result, error) {
	unit, sizes := problem.Rule.(rule).unit(), engine.Counts(solution.Summary.Moments)
	order := problem.Listing(sizes)
	c := *solution.Model.Parameters.(*centres)
	c.means = lists.Pick(c.means, order)
	m, err := c.Mixture()
	if err != nil {
		return nil, err
	}
	outcome, _, err := problem.Outcome(ctx, "kmeans", solution, m)
	if err != nil {
		return nil, err
	}
	outcome.Settings = option.Record(s.Options())
	floats.Scale(unit, outcome.Trace)
	return &Result{Outcome: outcome, Inertia: -unit * solution.Objective(), Sizes: lists.Pick(sizes, order)}, nil
}
