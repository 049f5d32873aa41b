package mle

import (
	"context"
	"math"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
)

// idleNoise is the weight of noise that the data do not need. It changes no fit, and still
// takes a new row that lies far from all the components.
const idleNoise = 1e-9

// boundingBox returns the support of the noise component. A constant column gets the width
// at which noise is as dense there as a Gaussian on the floor.
func boundingBox(data *profile.Profile) *mixture.Noise {
	box, floor := &mixture.Noise{}, data.Floor()
	for j, column := range data.Columns {
		pad := max(0, math.Sqrt(2*math.Pi*floor[j])-(column.Max-column.Min)) / 2
		box.Min, box.Max = append(box.Min, column.Min-pad), append(box.Max, column.Max+pad)
	}
	return box
}

// withoutNeedlessNoise returns the solution refitted with idle noise, unless noise gains more
// than chance would. The box is drawn around the very rows that it is judged on, so it would
// take the tails of a clean Gaussian. Its price is BIC's, and half a nat for each face.
func (s *Settings) withoutNeedlessNoise(ctx context.Context, problem engine.Problem, noisy *engine.Solution) (*engine.Solution, error) {
	if !s.Noise || !s.Has(fit.Moves) || s.anchored() || s.Start.Model != nil || s.Start.Labels != nil {
		return noisy, nil
	}
	start, err := noisy.Model.Parameters.Mixture()
	if err != nil {
		return nil, err
	}
	idle := *problem.Rule.(*rule)
	idle.noiseIsIdle = true
	problem.Rule, problem.Hook, problem.Restarts, problem.Start = &idle, nil, 0, fit.Start{Model: start}
	problem.Without |= fit.Moves | fit.Reseeding
	clean, err := engine.Solve(ctx, problem)
	if err != nil {
		return noisy, ctx.Err() // the rows cannot be fitted without noise
	}
	unit := problem.Profile.RowWeight
	price := unit * (math.Log(problem.Data.Weight()/unit) + float64(start.Dim()))
	if noisy.Objective()-clean.Objective() > price || clean.Summary.Noise > unit/2 || len(clean.Model.Collapsed) > len(noisy.Model.Collapsed) {
		return noisy, nil
	}
	return clean, nil
}
