package gmmtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/priors"
)

// Weights checks a prior on the weights:
//
//   - its KL is finite, not negative, and zero with no rows;
//   - the expected weights sum to 1, and E[log π] ≤ log E[π];
//   - the objective never falls: no other counts' posterior has a higher bound than their own;
//   - unless it is Ordered, the order of the components changes nothing;
//   - threads change nothing, and the counts are left as they are.
//
// It returns nil if all hold.
func Weights(t assert.TestingT, prior priors.Weights, settings *Settings) *Failure {
	s := cmp.Or(settings, &Settings{})
	// on gives a check the problem's counts, and their posterior.
	on := func(check func(p problem, counts []float64, q priors.WeightPosterior) error) func(problem) error {
		return func(p problem) error {
			counts := p.counts(0)
			q, err := prior.Posterior(counts)
			if err != nil {
				return refusal{err}
			}
			if err := cmp.Or(same("the counts after the call", p.counts(0), counts), check(p, counts, q)); err != nil {
				return fmt.Errorf("for the counts %g, %w", p.counts(0), err)
			}
			return nil
		}
	}
	return run(t, s, []property{
		{"the posterior is finite, and its KL is not negative", on(func(_ problem, counts []float64, q priors.WeightPosterior) error {
			return q.Check(counts)
		})},
		{"the KL is zero at the prior", func(p problem) error {
			q, err := prior.Posterior(make([]float64, p.components))
			if err != nil {
				return refusal{err}
			}
			if !s.Hierarchical && !(math.Abs(q.KL) <= tolerance) {
				return fmt.Errorf("with no rows the KL is %.6g", q.KL)
			}
			return nil
		}},
		{"the expectations are those of weights", on(func(_ problem, _ []float64, q priors.WeightPosterior) error {
			for k, mean := range q.Mean {
				if !(q.ExpectedLog[k] <= math.Log(mean)+tolerance) {
					return fmt.Errorf("component %d has E[log π] = %.6g, above log E[π] = %.6g", k, q.ExpectedLog[k], math.Log(mean))
				}
			}
			return same("the sum of Mean and Unused", []float64{1}, []float64{floats.Sum(q.Mean) + q.Unused})
		})},
		{"the objective never falls", on(func(p problem, counts []float64, q priors.WeightPosterior) error {
			return bestOfItsKind(prior, p, counts, q)
		})},
		{"the order of the components changes nothing", on(func(_ problem, counts []float64, q priors.WeightPosterior) error {
			slices.Reverse(counts)
			reversed, err := prior.Posterior(counts)
			if err != nil || prior.Ordered() {
				return err
			}
			slices.Reverse(reversed.ExpectedLog)
			return same("reversed, the KL and E[log π]", append([]float64{q.KL}, q.ExpectedLog...), append([]float64{reversed.KL}, reversed.ExpectedLog...))
		})},
		{"threads change nothing", on(func(_ problem, counts []float64, _ priors.WeightPosterior) error {
			return sideBySide(func() []float64 {
				q, _ := prior.Posterior(counts)
				return slices.Concat(q.ExpectedLog, q.Mean, []float64{q.KL})
			})
		})},
	})
}

// bestOfItsKind checks that q has the highest bound Σ nₖ E[log πₖ] - KL, among the posteriors of
// counts near and far. The near ones show a KL that does not belong to its expectations.
func bestOfItsKind(prior priors.Weights, p problem, counts []float64, q priors.WeightPosterior) error {
	best := floats.Dot(counts, q.ExpectedLog) - q.KL
	rivals := [][]float64{p.counts(1)}
	for _, factor := range []float64{0.5, 0.99, 1.01, 2} {
		rivals = append(rivals, floats.ScaleTo(make([]float64, len(counts)), factor, counts))
		for k := range counts {
			rivals = append(rivals, slices.Clone(counts))
			rivals[len(rivals)-1][k] *= factor
		}
	}
	for _, others := range rivals {
		rival, err := prior.Posterior(others)
		if err != nil {
			return err
		}
		if bound := floats.Dot(counts, rival.ExpectedLog) - rival.KL; bound > best+slack(best) {
			return fmt.Errorf("their own posterior has the bound %.10g, but that of %.6g has %.10g", best, others, bound)
		}
	}
	return nil
}
