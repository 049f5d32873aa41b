package conjugate

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Pilot finds the components that a default variational fit does, and returns their point summary.
func (s Settings) Pilot(ctx context.Context, data *pass.Data) (*fit.Outcome, error) {
	p, err := s.Problem(ctx, data)
	if err != nil {
		return nil, err
	}
	if err := engine.CheckSize(data, s.Limit, p.Diagonal); err != nil {
		return nil, err
	}
	p.Rule = pilotRule{p.Prior, s.Dirichlet(), s.Covariance}
	solution, err := engine.SolveOn(ctx, p.Problem, p.StandIn)
	if err != nil {
		return nil, err
	}
	m, err := solution.Model.Parameters.Mixture()
	if err != nil {
		return nil, err
	}
	outcome, _, err := p.Outcome(ctx, "vb", solution, m)
	return &outcome, err
}

// PointSummary returns the mixture of the weights rescaled to sum to 1, the expected means, and
// the inverses of the expected precisions.
func PointSummary(structure mixture.Structure, weights []float64, components []priors.NormalWishart) (*mixture.Mixture, error) {
	var means, covariances [][]float64
	for _, c := range components {
		means, covariances = append(means, c.Mean), append(covariances, c.Precision.Covariance())
	}
	return mixture.New(structure, floats.ScaleTo(make([]float64, len(weights)), 1/floats.Sum(weights), weights), means, covariances)
}

type pilotRule struct {
	prior     *Prior
	weights   priors.Weights
	structure mixture.Structure
}

type pilotFit struct {
	Posterior
	weights   priors.WeightPosterior
	structure mixture.Structure
}

// Mixture implements [engine.Parameters].
func (q *pilotFit) Mixture() (*mixture.Mixture, error) {
	return PointSummary(q.structure, q.weights.Mean, q.Components)
}

// Update implements [engine.Rule].
func (r pilotRule) Update(dst *engine.Model, summary *pass.Summary, previous *engine.Model) (err error) {
	var earlier *Posterior
	if previous != nil {
		earlier = &previous.Parameters.(*pilotFit).Posterior
	}
	q := engine.Reuse[pilotFit](dst)
	if err := r.prior.Update(&q.Posterior, earlier, summary.Moments); err != nil {
		return err
	}
	if q.weights, err = r.weights.Posterior(q.Counts); err != nil {
		return err
	}
	r.prior.Score(&dst.Scorer, &q.Posterior, q.weights.ExpectedLog)
	q.structure, dst.Penalty = r.structure, q.weights.KL+q.KL()-r.prior.LogHyperprior(&q.Posterior)
	return nil
}

// Local implements [engine.Rule].
func (r pilotRule) Local(current *engine.Model, held []rows.Moments) engine.Rule {
	r.prior = r.prior.Local(&current.Parameters.(*pilotFit).Posterior, held)
	return r
}
