package modelfile

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/analyser"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

// encodeStatistics lays out what an online update of a low-rank fit needs beyond its density.
func encodeStatistics(l *fit.LowRank) fields {
	if l == nil {
		return nil
	}
	return fields{{"low_rank", fields{
		{"shared", l.Shared}, {"student", l.Student}, {"rank", l.Rank}, {"centre", l.Centre}, {"least", l.Least},
		{"counts", l.Counts}, {"sums", stack(l.Sums, len(l.Sums[0]))},
	}}}
}

// decodeStatistics returns nil unless the document has the statistics of a low-rank fit.
func decodeStatistics(document object, density mixture.Density) *fit.LowRank {
	if !document.has("low_rank") || !document.ok() {
		return nil
	}
	if c, composite := density.(*mixture.Composite); composite {
		density = c.Parts().Numeric
	}
	numeric, ok := density.(*mixture.LowRank)
	if !ok {
		document.check("low_rank", errors.New("the density is not of low rank"))
		return nil
	}
	o, k, d := document.object("low_rank"), numeric.Len(), numeric.Dim()
	l := &fit.LowRank{Density: numeric, Counts: o.amounts("counts", k), LowRankModel: fit.LowRankModel{
		Shared: get[bool](o, "shared", "true or false"), Student: get[bool](o, "student", "true or false"),
		Rank: o.count("rank"), Centre: o.numbers("centre", d), Least: o.amounts("least", d),
	}}
	if floats.Sum(l.Counts) <= 0 || slices.ContainsFunc(l.Least, func(v float64) bool { return !linalg.IsPositive(v) }) {
		o.failf("counts", "must have a positive sum, and every least variance must be positive")
	}
	shape := o.shape("sums")
	if len(shape) != 2 || shape[1] == 0 {
		o.failf("sums", "must have a list for each component")
		return nil
	}
	if l.Sums = o.items("sums", k, shape[1]); o.ok() {
		if sums, ok := analyser.SumsOf(l.Sums[0], d); !ok || l.Rank > fit.MaxRank || l.Rank > 0 && l.Rank < sums.Inner.Rows-1 {
			o.failf("sums", "has lists of %d, which does not fit the rank in %d columns", shape[1], d)
		}
	}
	return l
}

// encodeLowRankBound lays out a variational fit of low rank, whose prior and posterior follow
// from its statistics.
func encodeLowRankBound(r *vb.Result) fields {
	return append(encodeELBO(r.ELBO), field{"prior", fields{{"concentration", r.Prior.Concentration}}},
		field{"weight_prior", encodeWeightPrior(r.Weights)})
}

func decodeLowRankBound(o object, outcome fit.Outcome) *vb.Result {
	r := &vb.Result{Outcome: outcome, ELBO: decodeELBO(o)}
	r.Prior.Concentration = o.object("prior").number("concentration")
	r.Weights = decodeWeightPrior(o.object("weight_prior"), r.Prior.Concentration, r.Mixture.Len())
	return r
}
