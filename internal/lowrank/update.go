package lowrank

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/analyser"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// The range of a Student-t's degrees of freedom. Above 2 it has a variance, and at the upper
// end it is a Gaussian in all but name.
const leastDof, mostDof = 2.5, 1e4

// rule is the M-step: that of EM (Ghahramani and Hinton 1996) or, with a prior on the weights,
// that of variational Bayes (Ghahramani and Beal 2000).
type rule struct {
	fit.LowRankModel
	weights priors.Weights
	threads int
}

// parameters are the result of an update.
type parameters struct {
	fit.LowRankModel
	counts  []float64
	weights priors.WeightPosterior
	blocks  []*block
	noise   noisePrior // zero for maximum likelihood
	dofs    []float64  // zero for Gaussians
}

// Update implements [engine.Rule].
func (r *rule) Update(dst *engine.Model, summary *pass.Summary, previous *engine.Model) (err error) {
	p := &parameters{LowRankModel: r.LowRankModel, counts: engine.Counts(summary.Moments), dofs: make([]float64, len(summary.Moments))}
	sharing := groups(r.LowRankModel, summary.Moments)
	p.blocks = make([]*block, len(sharing))
	err = r.each(len(sharing), func(i int) (err error) {
		p.blocks[i], err = newBlock(sharing[i])
		return err
	})
	if err != nil {
		return err
	}
	for k, m := range summary.Moments {
		if r.Student {
			// ν solves log(ν/2) - ψ(ν/2) = -1 - mean E[log u - u].
			sums, _ := analyser.SumsOf(m.Sums, len(r.Centre))
			p.dofs[k] = 2 * gammaShape(-1-sums.Tail[0]/m.Count, leastDof/2, mostDof/2)
		}
	}
	if r.weights == nil {
		r.maximize(p)
	} else if err := r.infer(p, previous); err != nil {
		return err
	}
	dst.Parameters = p
	return r.score(dst, p, summary)
}

// Local implements [engine.Rule].
func (r *rule) Local(*engine.Model, []rows.Moments) engine.Rule { return r }

// groups returns the components that share loadings.
func groups(m fit.LowRankModel, moments []rows.Moments) [][]rows.Moments {
	if m.Shared {
		return [][]rows.Moments{moments}
	}
	return slices.Collect(slices.Chunk(moments, 1))
}

func (r *rule) each(n int, f func(i int) error) error {
	return parallel.For(context.Background(), r.threads, n, func(_, i int) error { return f(i) })
}

// maximize sets the means and loadings by least squares, and the noise to the mean square that
// they leave. All components share it, so that none can collapse in a column.
func (r *rule) maximize(p *parameters) {
	total, precisions := floats.Sum(p.counts), make([]float64, len(r.Centre))
	for _, count := range p.counts {
		p.weights.Mean = append(p.weights.Mean, count/total)
		p.weights.ExpectedLog = append(p.weights.ExpectedLog, math.Log(count/total))
	}
	for _, b := range p.blocks {
		b.setCoefficients(b.estimates)
		b.precisions = precisions
		floats.Add(precisions, b.residuals)
	}
	for j, residual := range precisions {
		precisions[j] = 1 / max(residual/total, r.Least[j])
	}
}

// infer raises the bound in turn over q(π), over q(B | τ) with its prior, and over q(τ) with its prior.
func (r *rule) infer(p *parameters, previous *engine.Model) (err error) {
	if p.weights, err = r.weights.Posterior(p.counts); err != nil {
		return err
	}
	rounds := 1
	if earlier := parametersOf(previous); earlier != nil && len(earlier.counts) == len(p.counts) {
		p.noise = earlier.noise
		for i, b := range p.blocks {
			b.precisions = earlier.blocks[i].precisions
		}
	} else {
		rounds = coldRounds
		p.noise = firstNoisePrior(p.blocks, r.Least)
	}
	for range rounds {
		if err := r.each(len(p.blocks), func(i int) error { return p.blocks[i].shrink() }); err != nil {
			return err
		}
		p.noise.update(p.blocks, r.Least)
		p.noise = learnNoisePrior(p.blocks)
		p.noise.update(p.blocks, r.Least)
	}
	return nil
}

// coldRounds is how often infer goes round when it has no earlier noise to begin with.
const coldRounds = 2

func parametersOf(m *engine.Model) *parameters {
	if m == nil {
		return nil
	}
	return m.Parameters.(*parameters)
}

// score gives the model the scores for the next E-step, and what the bound loses to the prior.
func (r *rule) score(model *engine.Model, p *parameters, summary *pass.Summary) error {
	scored, offsets := make([][]analyser.Component, len(p.blocks)), make([]float64, len(p.blocks))
	err := r.each(len(p.blocks), func(i int) (err error) {
		scored[i], offsets[i], err = p.blocks[i].components(r.Least, r.Centre)
		return err
	})
	if err != nil {
		return err
	}
	components := slices.Concat(scored...)
	for k := range components {
		components[k].Dof = p.dofs[k]
		model.Scorer.Components[k].Offset = p.weights.ExpectedLog[k] + offsets[min(k, len(offsets)-1)]
	}
	room, _ := analyser.SumsOf(summary.Moments[0].Sums, len(r.Centre))
	model.Scorer.Family, model.Scorer.Outlines = analyser.NewScorer(components, r.Centre, room.Inner.Rows-1), true
	if r.weights != nil {
		means, noise := p.divergences()
		model.Penalty = p.weights.KL + means + noise
	}
	return nil
}

// divergences returns KL(q ‖ prior) for the means and loadings, and for the noise.
func (p *parameters) divergences() (coefficients, noise float64) {
	for _, b := range p.blocks {
		coefficients, noise = coefficients+b.divergence(), noise+p.noise.divergence(b)
	}
	return coefficients, noise
}

// gammaShape returns the a in a range for which log a - ψ(a) is nearest to gap: the likeliest
// shape of a Gamma, where gap is the log of the mean less the mean of the log.
func gammaShape(gap, low, high float64) float64 {
	excess := func(a float64) float64 { return math.Log(a) - special.Digamma(a) - gap }
	switch {
	case !(excess(high) < 0):
		return high
	case excess(low) <= 0:
		return low
	}
	return special.Root(excess, max(low, 0.5/gap), min(high, 1/gap))
}

var errInvalidSums = errors.New("no rows could have these statistics of the factors")

// standardizer returns the map of factors that share loadings, z → turn (z - meansₖ), which moves them
// to a mean of 0 in each component and turns them to a pooled covariance of I.
//
// The means and loadings can undo any such map, so it changes only how likely the factors are
// under their own prior, and this map makes them likeliest. It is the parameter expansion of Liu,
// Rubin and Wu (1998), without which EM hardly moves where the noise is small.
func standardizer(members []rows.Moments) (all []analyser.Sums, means, turn linalg.Rect, err error) {
	var rank int
	for _, m := range members {
		sums, _ := analyser.SumsOf(m.Sums, len(m.Mean))
		all, rank = append(all, sums), max(rank, sums.Rank())
	}
	count, pooled := floats.Sum(engine.Counts(members)), linalg.NewRect(rank, rank)
	means = linalg.NewRect(len(members), rank)
	for k, s := range all {
		mass, totals := s.Inner.Data[0], s.Inner.Row(0)[1:][:rank]
		if mass < 0 {
			return nil, means, turn, errInvalidSums
		}
		for l := 0; l < rank && mass > 0; l++ {
			means.Row(k)[l] = totals[l] / mass
			linalg.AddScaled(pooled.Row(l), 1/count, s.Inner.Row(l + 1)[1:][:rank])
			linalg.AddScaled(pooled.Row(l), -means.Row(k)[l]/count, totals)
		}
	}
	turn, _, ok := analyser.Whiten(pooled)
	if !ok {
		return nil, means, turn, errInvalidSums
	}
	return all, means, turn, nil
}

// standardize returns the sums of components that share loadings, after the standardizer's map.
func standardize(members []rows.Moments) ([]rows.Moments, error) {
	all, means, turn, err := standardizer(members)
	if err != nil {
		return nil, err
	}
	standard, p := slices.Clone(members), turn.Rows+1
	for k, s := range all {
		affine := linalg.Identity(p) // of f = (1, z)
		for l := range turn.Rows {
			affine.Row(l + 1)[0] = -linalg.Dot(turn.Row(l), means.Row(k))
			copy(affine.Row(l + 1)[1:], turn.Row(l))
		}
		standard[k].Sums = slices.Clone(standard[k].Sums)
		to, _ := analyser.SumsOf(standard[k].Sums, len(s.Squares))
		inner := affine.Times(s.Inner.Corner(p)).Dots(affine)
		for l := range p {
			copy(to.Inner.Row(l), inner.Row(l))
		}
		copy(to.Cross.Data, affine.Times(s.Cross.Slice(0, p)).Data)
	}
	return standard, nil
}
