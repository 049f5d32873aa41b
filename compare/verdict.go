package compare

import (
	"fmt"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

// markOverfitted marks the fits that the data are too few to judge. The likelihood grows without
// bound as the parameters approach the numbers in the data, and no criterion's penalty does. So
// a model must leave as many numbers spare as it has parameters beyond the d + 1 of one round
// Gaussian. The fewest components that were asked for need only not exceed the numbers.
func (t *Table) markOverfitted(data rowSet) {
	if t.Method != method.MLE && t.Method != method.CEM { // a prior keeps the others in bounds
		return
	}
	_, d := data.x.Dims()
	numbers := data.numbers()
	for _, c := range t.fitted() {
		needed := 2*c.Parameters - (d + 1)
		if c.Components == t.Components[0] {
			needed = c.Parameters
		}
		c.Overfitted = float64(needed) > numbers
	}
}

// decide sets Best, and warns of what casts doubt on it.
func (t *Table) decide() {
	if t.Best = t.Choose(t.Criterion); t.Best == nil {
		t.warn("no model can be chosen: none is both sound and has a %s; try fewer components, simpler structures or the method vb", t.Criterion.Label())
		return
	}
	t.warnOfEdge()
	t.warnOfSmallComponent()
	t.warnOfUnsoundRival()
}

func (t *Table) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

func (t *Table) warnOfEdge() {
	least := 1
	if t.Criterion == MeanSilhouette {
		least = 2
	}
	switch k := t.Best.Components; {
	case len(t.Components) == 1:
	case k == t.Components[len(t.Components)-1] && t.Best.Used() == k:
		t.warn("the winner is at the edge of the range: K = %d is the most that was tried, and more components may score better", k)
	case k == t.Components[0] && k > least:
		t.warn("the winner is at the edge of the range: K = %d is the fewest that was tried, and fewer components may score better", k)
	}
}

func (t *Table) warnOfSmallComponent() {
	r, ok := t.Best.Fit.(*mle.Result)
	if !ok || t.Best.Components == 1 || r.Method == method.MAP {
		return
	}
	directions := r.Mixture.Dim() // in which a component has a spread of its own
	if r.LowRank != nil {
		directions = slices.Max(r.LowRank.Density.Ranks())
	}
	if rows := slices.Min(r.Mixture.Weights()) * r.Weight; rows < profile.Handful(directions) {
		t.warn("the winner has a component of only %.1f rows, and so few can look like a cluster by chance; "+
			"check it against cross-validation, or the method map or vb", rows)
	}
}

func (t *Table) warnOfUnsoundRival() {
	rival := t.Best
	for _, c := range t.fitted() {
		if !c.Sound() && t.Criterion.loss(c) < t.Criterion.loss(rival) {
			rival = c
		}
	}
	switch {
	case rival.Collapsed:
		t.warn("%v has a better %s but collapsed, so it was not chosen: it owes its score to rows that do not vary in some direction", rival, t.Criterion.Label())
	case rival.Overfitted:
		t.warn("%v has a better %s but was not chosen: there are too few rows to judge its %d parameters, or those of its smallest component",
			rival, t.Criterion.Label(), rival.Parameters)
	}
}

// qualifyELBO warns where the ELBOs of two structures do not settle which is better. Those of
// one structure always compare: they bound the evidence of the same rows, with the same
// rounding, and with as many of the prior's parameters learned.
func (s *Settings) qualifyELBO(t *Table) {
	if t.Criterion != ELBO || t.Best == nil {
		return
	}
	best := t.Best.Fit.(*vb.Result)
	learned := s.Has(fit.LearnedPrior) && s.Prior.Scale == nil
	for _, c := range t.Ranking(ELBO) {
		if best.LowRank != nil || isLowRank(c.Structure) { // its prior has no scale to compare
			continue
		}
		if !slices.Equal(c.Fit.(*vb.Result).Rounding, best.Rounding) {
			t.warn("the ELBOs of %s and %s cannot be compared, since only one of them treats a collinear column as redundant; "+
				"leave that column out, or choose by cross-validation", t.Best.Structure, c.Structure)
			return
		}
		// Each learned parameter adds about half a nat for nothing; allow twice that.
		extra := scaleParameters(t.Best.Structure, best.Mixture.Dim()) - scaleParameters(c.Structure, best.Mixture.Dim())
		if lead := t.Best.ELBO - c.ELBO; learned && extra > 0 && lead < float64(extra) {
			t.warn("the ELBO does not settle the structure: the winner leads %v by %.2f nats, which the %d more numbers that its prior "+
				"learns from the data could explain; fix the prior's scale, or choose by cross-validation", c, lead, extra)
			return
		}
	}
}

// scaleParameters counts the numbers in the scale of a structure's prior.
func scaleParameters(structure mixture.Structure, d int) int { return structure.Parameters(1, d) }
