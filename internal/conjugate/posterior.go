// Package conjugate fits q(μ, Λ), the variational posterior of Gaussian or Student-t components,
// under a Normal-Wishart prior that may be learned. Package vb builds its estimator on it, and
// package mle asks it how many components there are.
package conjugate

import (
	"context"

	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/student"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// sharedEntries is the number of entries in all the scatters from which their updates repay a second thread.
const sharedEntries = 2048

// A Posterior is q(μ, Λ). A later update may reuse its memory, but never that of its Prior.
type Posterior struct {
	Prior      priors.NormalWishart
	Components []priors.NormalWishart
	Factors    []priors.Tied // the independent factors, which are parts of Components
	Counts     []float64     // Nₖ
	Dof        []float64     // each component's ν, if they are Student-t

	tied   bool
	course course
}

// Update sets q to the posterior after rows with these moments (10.60 to 10.63). What is learned
// of the prior goes on from the earlier posterior, which may be nil.
//
// A Student-t component multiplies its precision, for each row, by u ~ Gamma(ν/2, ν/2). With
// q(u | z) beside q(z) (Archambeau and Verleysen 2007), the update is the Gaussian's with the
// weights r E[u], but that the Wishart's degrees of freedom grow by Σ r.
func (p *Prior) Update(q, earlier *Posterior, statistics []rows.Moments) (err error) {
	if p.Rounding != nil {
		rounded := p.withRounding(statistics)
		defer rounded.Release()
		statistics = rounded.Moments
	}
	p.reset(q, statistics)
	if earlier != nil {
		q.Prior, q.course = earlier.Prior, earlier.course
	} else if p.guessScale {
		if q.Prior, err = p.firstGuess(statistics); err != nil {
			return err
		}
	}
	if err := p.conjugate(q, statistics); err != nil {
		return err
	}
	if p.Hyperprior.MeanPrecision > 0 || p.Hyperprior.Scale {
		p.learn(q, statistics)
	}
	for k := 0; p.Student && k < len(statistics); k++ {
		q.Dof = append(q.Dof, student.Usual.Dof(statistics[k]))
	}
	return nil
}

// Score gives the scorer, for each component, log ρ = E[log π] + E[log N(x | μ, Λ⁻¹)] (10.46).
// For Student-t components u is integrated out of it.
func (p *Prior) Score(scorer *pass.Scorer, q *Posterior, expectedLogWeights []float64) {
	for k, c := range q.Components {
		rounding := p.roundingDistance(c)
		scorer.Components[k] = pass.Component{Offset: expectedLogWeights[k] + c.ExpectedLogPeak() - rounding/2, Mean: c.Mean, Whiten: c.Precision.MeanRoot()}
		if p.Student {
			// By 10.64, the expected squared distance exceeds that from the expected mean by d/β.
			excess := float64(len(c.Mean))/c.MeanPrecision + rounding
			scorer.Tails, scorer.Components[k] = pass.Student, student.Tails(scorer.Components[k], q.Dof[k], excess)
		}
	}
}

// KL returns KL(q(μ, Λ) ‖ p(μ, Λ)), which is 10.77 less 10.74.
func (q *Posterior) KL() (kl float64) {
	for _, factor := range q.Factors {
		kl += factor.KL(q.Prior)
	}
	return kl
}

// LogHyperprior returns the log prior of all that is learned: q's prior, and its degrees of freedom.
func (p *Prior) LogHyperprior(q *Posterior) float64 {
	sum := p.Hyperprior.LogProb(q.Prior)
	for _, dof := range q.Dof {
		sum += student.Usual.LogProb(dof)
	}
	return sum
}

// reset makes q ready for the statistics, under the first prior.
func (p *Prior) reset(q *Posterior, statistics []rows.Moments) {
	if q.tied != p.Tied {
		q.Components = nil // they may share a precision
	}
	q.tied, q.Prior, q.course, q.Dof = p.Tied, p.First, course{}, nil
	q.Counts, q.Components = engine.CountsTo(q.Counts, statistics), lists.Resize(q.Components, len(statistics))
	for k := 0; p.Student && k < len(statistics); k++ {
		q.Counts[k] = student.Rows(statistics[k])
	}
	q.Factors = AppendFactors(q.Factors[:0], q.Components, p.Tied)
}

// AppendFactors appends the independent factors of q(μ, Λ): one for each component, or one
// for them all if they share their precision.
func AppendFactors(factors []priors.Tied, components priors.Tied, tied bool) []priors.Tied {
	if tied {
		return append(factors, components)
	}
	for k := range components {
		factors = append(factors, components[k:k+1])
	}
	return factors
}

// conjugate sets q's components to the posterior of q's prior.
func (p *Prior) conjugate(q *Posterior, statistics []rows.Moments) error {
	if !p.Tied && len(statistics)*len(statistics[0].Scatter) >= sharedEntries {
		return parallel.For(context.Background(), p.Threads, len(statistics), func(_, k int) error {
			return q.Prior.UpdateScaledTo(q.Factors[k], statistics[k:k+1], q.Counts[k:k+1])
		})
	}
	for k, factor := range q.Factors {
		if err := q.Prior.UpdateScaledTo(factor, statistics[k:][:len(factor)], q.Counts[k:][:len(factor)]); err != nil {
			return err
		}
	}
	return nil
}

// withRounding adds the scatter of the rounding errors: Nₖ times their variance.
func (p *Prior) withRounding(moments []rows.Moments) *pass.Summary {
	rounded := pass.NewSummary(len(moments), moments[0])
	for k, m := range moments {
		to := &rounded.Moments[k]
		to.Count = m.Count
		copy(to.Mean, m.Mean)
		copy(to.Scatter, m.Scatter)
		copy(to.Sums, m.Sums)
		linalg.AddDiagonal(to.Scatter, m.Count, p.Rounding)
	}
	return rounded
}

// roundingDistance returns Σⱼ vⱼ E[Λ]ⱼⱼ, what the rounding errors add to a squared distance.
func (p *Prior) roundingDistance(c priors.NormalWishart) (distance float64) {
	precision := c.Precision.Mean()
	for j, variance := range p.Rounding {
		distance += variance * precision[j*linalg.DiagonalStride(precision, len(c.Mean))]
	}
	return distance
}

// Local returns the prior for refitting some of q's components while others, with the given
// moments, are held. Nothing is learned then, unless none is held.
func (p *Prior) Local(q *Posterior, held []rows.Moments) *Prior {
	p = new(*p)
	p.First, p.guessScale, p.Threads = q.Prior, false, 1
	if len(held) == 0 {
		return p
	}
	p.Hyperprior = priors.Hyperprior{}
	if p.Tied {
		// What the held components say of the shared precision becomes part of the prior.
		if given, err := p.First.UpdateTied(p.withRounding(held).Moments); err == nil {
			p.First.Precision = given[0].Precision
		}
	}
	return p
}
