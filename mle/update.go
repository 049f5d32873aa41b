package mle

import (
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/covariance"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// rule is the M-step. The engine does the E-step (9.23) and gathers each component's count,
// mean and scatter.
type rule struct {
	covariance covariance.Problem
	hard       bool
	student    bool
	ridge      float64
	fixed      Fixed
	noise      *mixture.Noise // its box, if there is a noise component
	prior      *prior         // nil for maximum likelihood
	total      rows.Moments   // of the whole data
	rowWeight  float64        // the unit in which a component's rows are counted

	noiseIsIdle bool // its weight is held at idleNoise

	// For a local rule: the components that share covariance parameters with those being
	// fitted, and the whole mixture, which spares an iterative M-step from converging from scratch.
	held   []rows.Moments
	around *parameters
}

// Update implements [engine.Rule].
func (r *rule) Update(dst *engine.Model, summary *pass.Summary, previous *engine.Model) error {
	p := engine.Reuse[parameters](dst)
	p.structure, p.dof = r.covariance.Structure, nil
	weighted := summary
	if r.student {
		summary = withRowCounts(weighted)
	}

	// πₖ = Nₖ/N (9.26).
	if err := r.setWeights(p, summary, previous == nil); err != nil {
		return err
	}

	// μₖ = x̄ₖ (9.24), and the scatter about it.
	groups := r.aboutTheirMeans(p, summary.Moments)
	p.means = engine.CopyMeans(p.means, groups[:len(p.weights)])

	// Σₖ = Sₖ/Nₖ (9.25), or the nearest that the structure and the floor allow.
	var earlier *covariance.Estimate
	if previous != nil {
		earlier = &previous.Parameters.(*parameters).covariances
	} else if r.around != nil {
		earlier = &r.around.covariances
	}
	if err := r.covariance.Maximize(&p.covariances, groups, earlier); err != nil {
		return asCollapse(err)
	}
	r.score(dst, p, groups)
	if r.student {
		learnTails(dst, p, weighted)
	}
	return nil
}

// setWeights sets the weights in proportion to the counts, with those of the prior and of
// noise where there are any.
func (r *rule) setWeights(p *parameters, summary *pass.Summary, atStart bool) error {
	counts, k := engine.CountsTo(p.weights, summary.Moments), len(summary.Moments)
	if r.prior != nil {
		floats.AddConst(r.prior.concentration-1, counts)
	}
	if r.noise == nil {
		p.weights, p.noise = r.fixed.weights(counts), nil
		return nil
	}
	noise, others := summary.Noise, floats.Sum(counts)
	if r.prior == nil && others == 0 {
		return errors.New("the noise component took every row; fit without it, or with a freer covariance structure")
	}
	if r.noiseIsIdle {
		noise = idleNoise * others
	} else if atStart && noise == 0 {
		noise = engine.FirstNoise * others
	}
	weights := r.fixed.weights(append(counts, noise))
	p.weights, p.noise = weights[:k], &mixture.Noise{Weight: weights[k], Min: r.noise.Min, Max: r.noise.Max}
	return nil
}

// aboutTheirMeans returns, for each component and then each held one, its new mean and the
// count and scatter from which its covariance follows.
func (r *rule) aboutTheirMeans(p *parameters, moments []rows.Moments) []rows.Moments {
	if r.held == nil && r.prior == nil && r.fixed.Means == nil && r.ridge == 0 {
		return moments
	}
	moments = append(append(p.groups[:0], moments...), r.held...)
	p.groups = moments
	if r.prior != nil {
		r.prior.augment(moments)
	}
	for k, mean := range r.fixed.Means {
		moments[k] = about(moments[k], mean)
	}
	if r.ridge > 0 {
		ridge := slices.Repeat([]float64{r.ridge}, len(r.total.Mean))
		for k, m := range moments {
			moments[k] = m.Scale(1)
			linalg.AddDiagonal(moments[k].Scatter, m.Count, ridge)
		}
	}
	return moments
}

// score gives the model the scores log πₖ + log N(x | μₖ, Σₖ) for the next E-step.
func (r *rule) score(model *engine.Model, p *parameters, groups []rows.Moments) {
	model.Scorer.Hard = r.hard
	for k := range p.covariances.Factors {
		factor := &p.covariances.Factors[k]
		if k < len(p.weights) {
			model.Scorer.Components[k] = engine.Gaussian(p.weights[k], p.means[k], factor.Whiten, factor.LogDet)
		} else {
			// A held component's rows are not in the pass, but they too depend on what is shared.
			model.Penalty -= engine.ExpectedScore(engine.Gaussian(1, groups[k].Mean, factor.Whiten, factor.LogDet), groups[k])
		}
	}
	if p.noise != nil {
		engine.SetNoise(&model.Scorer, *p.noise)
	}
	if r.prior != nil {
		model.Penalty -= r.prior.logProb(p)
	}
	model.Collapsed, model.Discount = r.collapse(p, model.Scorer.Components, groups)
}

// Local implements [engine.Rule].
func (r *rule) Local(current *engine.Model, held []rows.Moments) engine.Rule {
	r = new(*r)
	r.noise, r.covariance.Threads = nil, 1
	r.around = current.Parameters.(*parameters)
	switch code := r.covariance.Structure.Code(); {
	case len(held) == 0 || !strings.Contains(code, "E"): // nothing is shared
	case !strings.Contains(code, "V"): // everything is
		r.held = []rows.Moments{engine.Pool(held)}
	default: // turning shared axes would cost more than all else, and hardly change a ranking
		r.held, r.covariance.HoldAxes = held, true
	}
	return r
}

func asCollapse(err error) error {
	if singular, ok := errors.AsType[*covariance.SingularError](err); ok {
		return &fit.CollapseError{Component: singular.Component}
	}
	return err
}
