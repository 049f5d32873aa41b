package compare

import (
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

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
