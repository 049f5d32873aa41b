package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

// maxSimulatedValues limits a replicate of weighted rows, which has a row for every copy.
const maxSimulatedValues = 1 << 26

// A RatioTest is a sequence of tests of K components against K + 1.
type RatioTest struct {
	Structure mixture.Structure
	Level     float64
	Steps     []RatioStep

	// Components is the first K that was not rejected. If all were, it is one more than the
	// last, and a warning says so.
	Components int
	Warnings   []string
}

// A RatioStep is the test of one number of components against one more.
type RatioStep struct {
	Components int
	Statistic  float64   // 2 (log L(K+1) - log L(K))
	Replicates []float64 // the same, on rows drawn from the fit with K components
	P          float64   // (1 + replicates that reach the statistic)/(1 + replicates)
}

// LikelihoodRatio tests K components against K + 1 by the parametric bootstrap (McLachlan
// 1987). It goes up from the least of Settings.Components until a K is not rejected, or K + 1
// is the most. The settings may name one structure, full by default, and a likelihood method.
// Replicates have the data's missing values. Weights must be whole numbers.
//
// The size of the test rests on the data and the replicates getting the same search. Both get
// a brief one, and then that of a default fit if K + 1 has the better BIC. So a small statistic
// can be less than the gap between two cells of [Select].
func LikelihoodRatio(ctx context.Context, x mat.Matrix, weights []float64, settings *BootstrapSettings) (*RatioTest, error) {
	b, err := settings.withDefaults(999)
	if err != nil {
		return nil, err
	}
	if len(b.Structures) == 0 {
		b.Structures = []mixture.Structure{mixture.Full}
	}
	s, data, err := prepare(x, weights, &b.Settings)
	if err != nil {
		return nil, err
	}
	if err := s.checkRatio(data, b); err != nil {
		return nil, err
	}

	test := &RatioTest{Structure: s.Structures[0], Level: b.Level, Components: s.Components[0]}
	for ; test.Components < slices.Max(s.Components); test.Components++ {
		step, warnings, err := s.ratioStep(ctx, data, test.Components, b.Replicates)
		if test.Warnings = append(test.Warnings, warnings...); err != nil {
			if len(test.Steps) == 0 || ctx.Err() != nil {
				return nil, err
			}
			test.Warnings = append(test.Warnings, fmt.Sprintf("K = %d could not be tested: %v", test.Components, err))
			return test, nil
		}
		if test.Steps = append(test.Steps, step); step.P > b.size() {
			return test, nil
		}
	}
	test.Warnings = append(test.Warnings, fmt.Sprintf("the tests reached the edge of the range: K = %d was not tested, and more components may be needed", test.Components))
	return test, nil
}

// size returns the largest p-value that rejects, with room for the rounding of 1 - Level.
func (b *BootstrapSettings) size() float64 { return 1 - b.Level + 1e-12 }

func (s *Settings) checkRatio(data rowSet, b BootstrapSettings) error {
	_, d := data.x.Dims()
	fractional := slices.IndexFunc(data.weights, func(w float64) bool { return w != math.Round(w) })
	switch {
	case s.bayesian():
		return fmt.Errorf("the likelihood-ratio test is not supported for the method %s: use mle, map or cem", s.Method)
	case slices.ContainsFunc(s.Structures, isLowRank):
		return errLowRank
	case len(s.Structures) > 1:
		return fmt.Errorf("the likelihood-ratio test takes one covariance structure, but %d are given", len(s.Structures))
	case len(s.Components) < 2:
		return errors.New("the likelihood-ratio test needs a range of at least two numbers of components")
	case float64(b.Replicates+1)*b.size() < 1:
		return fmt.Errorf("%d replicates can never reject at the level %g; use at least %.0f", b.Replicates, b.Level, math.Ceil(1/b.size())-1)
	case fractional >= 0:
		return fmt.Errorf("the likelihood-ratio test is not supported with weights that are not whole numbers, such as %g", data.weights[fractional])
	case data.weights != nil && data.weight()*float64(d) > maxSimulatedValues:
		return fmt.Errorf("the weights stand for %g rows, which is past the limit of %d that the likelihood-ratio test simulates", data.weight(), maxSimulatedValues/d)
	}
	return nil
}

// ratioStep tests k components against k + 1.
func (s *Settings) ratioStep(ctx context.Context, data rowSet, k, replicates int) (step RatioStep, warnings []string, _ error) {
	result, err := s.specFor(k, s.Structures[0]).Fit(ctx, data.x, data.weights)
	if err != nil {
		return step, nil, err
	}
	if len(result.(*mle.Result).Collapsed) > 0 {
		return step, nil, fmt.Errorf("the fit with K = %d collapsed, so it is no model to simulate from", k)
	}
	null := result.Common().Mixture
	observed, collapsed, err := s.ratio(ctx, data, null)
	if err != nil {
		return step, nil, err
	}
	if collapsed {
		warnings = append(warnings, fmt.Sprintf("the fit with K = %d collapsed, so the statistic against K = %d owes something to the floor", k+1, k))
	}

	step = RatioStep{Components: k, Statistic: observed, Replicates: make([]float64, replicates)}
	failures, err := s.replicate(ctx, data, replicates, func(s *Settings, i int) (err error) {
		step.Replicates[i], _, err = s.ratio(ctx, data.simulate(null, s.random(forRatio+purpose(k), i)), null)
		return err
	})
	reached, failed := 0, 0
	for i, failure := range failures {
		if failure != nil {
			step.Replicates[i] = math.Inf(1)
			failed++
		}
		if step.Replicates[i] >= observed {
			reached++
		}
	}
	if failed > 0 {
		warnings = append(warnings, fmt.Sprintf("%d replicates for K = %d could not be fitted, and count as reaching the statistic: %v", failed, k, cmp.Or(failures...)))
	}
	step.P = float64(1+reached) / float64(1+replicates)
	return step, warnings, err
}

// ratio returns the statistic for some rows. The smaller fit starts from the null model, which
// is at or near its optimum for the data and for a replicate alike.
func (s *Settings) ratio(ctx context.Context, data rowSet, null *mixture.Mixture) (statistic float64, collapsed bool, _ error) {
	structure, k := s.Structures[0], null.Len()
	models := []mle.Model{{Components: k, Covariance: structure, Start: null}, {Components: k + 1, Covariance: structure}}
	effort := mle.Brief
	if !s.sharesWork() {
		effort = mle.Searching
	}
	cells, err := s.fitAll(ctx, data, models, effort, func() {})
	if err != nil {
		return 0, false, err
	}
	if err := cmp.Or(cells[0].Err, cells[1].Err); err != nil {
		return 0, false, err
	}
	smaller, larger := cells[0], cells[1]
	if s.sharesWork() && larger.BIC < smaller.BIC { // rare in a replicate, so a whole search costs little
		result, err := s.specFor(k+1, structure).Fit(ctx, data.x, data.weights)
		if searched := newCell(models[1], result, err); err == nil && !searched.Collapsed && searched.LogLikelihood > larger.LogLikelihood {
			larger = searched
		}
	}
	return max(0, 2*(larger.LogLikelihood-smaller.LogLikelihood)), larger.Collapsed, ctx.Err()
}

// simulate draws a row from the model for each copy in r, with the same values missing.
func (r rowSet) simulate(model *mixture.Mixture, random *rand.Rand) rowSet {
	x, _ := model.Sample(int(r.weight()), random)
	values, next := make([]float64, model.Dim()), 0
	for row := range r.len() {
		copies := int(r.copies(row))
		for j, value := range mat.Row(values, row, r.x) {
			for i := 0; i < copies && math.IsNaN(value); i++ {
				x.Set(next+i, j, value)
			}
		}
		next += copies
	}
	return rowSet{x: x}
}
