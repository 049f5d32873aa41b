package conjugate

import (
	"context"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// Settings say what the components are. They mean what they do in package vb.
type Settings struct {
	Limit      int // on their number; zero for none
	Covariance mixture.Structure
	Family     fit.Family
	Prior      priors.Spec
	fit.Control
}

// A Problem is ready for the engine but for its Rule.
type Problem struct {
	engine.Problem
	Prior   *Prior
	StandIn *sample.Rows // the rows to search on, if those are not the data
}

// Problem examines the data, and chooses the prior for them.
func (s Settings) Problem(ctx context.Context, data *pass.Data) (p Problem, err error) {
	form, _, err := priors.FormOf(s.Covariance)
	if err != nil {
		return p, err
	}
	if data, err = profile.Weigh(ctx, data, s.Control); err != nil {
		return p, err
	}
	p.Problem = engine.Problem{
		Data: data, Control: s.Control, Components: s.Limit, Exact: !s.Has(fit.Moves),
		Diagonal: form != priors.Full, CommonScale: form == priors.Spherical, Student: s.Family == fit.StudentT,
	}
	if p.Profile, err = profile.New(ctx, data, p.Diagonal, s.Threads); err != nil {
		return p, err
	}
	count := data.Weight() // of the rows, as evidence
	if s.learnsScale() && !p.Exact {
		evidence, err := p.Profile.Evidence(ctx, data, s.Weighting)
		if err == nil && evidence.Ambiguous {
			err = fit.ErrAmbiguousWeights
		}
		if err != nil {
			return p, err
		}
		p.Copies, p.Pooled, p.StandIn, count = evidence.Copies, evidence.Pooled, evidence.Rows, count/evidence.Copies
	}
	if p.StandIn != nil {
		count = float64(p.StandIn.Len())
	}
	p.Prior, err = s.prior(p.Profile, count)
	return p, err
}

// Dirichlet returns the default prior on the weights.
func (s Settings) Dirichlet() priors.SymmetricDirichlet {
	return priors.SymmetricDirichlet{Concentration: engine.DefaultMass(s.Control) / float64(max(s.Limit, 1)), Components: s.Limit}
}
