package modelfile

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/classify"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/analyser"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

// encodeStatistics lays out what an online update of a low-rank fit needs beyond its density.
func encodeStatistics(outcome *fit.Outcome) fields {
	l := outcome.LowRank
	if l == nil {
		return nil
	}
	encoded := fields{
		{"shared", l.Shared}, {"student", l.Student}, {"rank", l.Rank}, {"centre", l.Centre}, {"least", l.Least},
		{"counts", l.Counts}, {"sums", stack(l.Sums, len(l.Sums[0]))},
	}
	if outcome.Online != nil {
		encoded = append(encoded, field{"log_normalizer", outcome.Online.LogNormalizer})
	}
	return fields{{"low_rank", encoded}}
}

// decodeStatistics returns nil unless the document has the statistics of a low-rank fit.
func decodeStatistics(document object, density mixture.Density, online *fit.Online) *fit.LowRank {
	if !document.has("low_rank") {
		return nil
	}
	if c, composite := density.(*mixture.Composite); composite {
		density = c.Parts().Numeric
	}
	numeric, ok := density.(*mixture.LowRank)
	if !ok {
		document.failf("low_rank", "does not belong to a density that is not of low rank")
	}
	o, k, d := document.object("low_rank"), numeric.Len(), numeric.Dim()
	l := &fit.LowRank{Density: numeric, Counts: o.amounts("counts", k), LowRankModel: fit.LowRankModel{
		Shared: o.truth("shared"), Student: o.truth("student"),
		Rank: o.count("rank"), Centre: o.numbers("centre", d), Least: o.positives("least", d),
	}}
	if floats.Sum(l.Counts) <= 0 {
		o.failf("counts", "must have a positive sum")
	}
	if online != nil {
		online.LogNormalizer = o.number("log_normalizer")
	}
	l.Sums = o.lists("sums", k)
	if sums, ok := analyser.SumsOf(l.Sums[0], d); !ok || l.Rank > fit.MaxRank || l.Rank > 0 && l.Rank < sums.Inner.Rows-1 {
		o.failf("sums", "has lists of %d, which does not fit the rank in %d columns", len(l.Sums[0]), d)
	}
	return l
}

// encodeLowRankBound lays out a variational fit of low rank, whose prior and posterior follow
// from its statistics.
func encodeLowRankBound(r *vb.Result) fields {
	return append(elboLayout(&r.ELBO), field{"prior", fields{{"concentration", r.Prior.Concentration}}},
		field{"weight_prior", encodeWeightPrior(r.Weights)})
}

func decodeLowRankBound(o object, outcome fit.Outcome) *vb.Result {
	r := &vb.Result{Outcome: outcome}
	o.fill(elboLayout(&r.ELBO))
	r.Prior.Concentration = o.object("prior").number("concentration")
	r.Weights = decodeWeightPrior(o.object("weight_prior"), r.Prior.Concentration, r.Mixture.Len())
	return r
}

// encodeLowRankClasses lays out low-rank classes as one density with a component for each, so
// that shared loadings are written once. It returns nil for classes of any other kind.
func encodeLowRankClasses(classes []classify.Class) fields {
	var components []mixture.FactorAnalyser
	for _, class := range classes {
		if class.LowRank != nil {
			_, own := class.LowRank.Parameters()
			if components = append(components, own...); len(own) > 1 {
				failf("a low-rank class has more than one component")
			}
		}
	}
	if components == nil {
		return nil
	}
	return encodeLowRank(must(mixture.NewLowRank(equalWeights(len(classes)), components, len(classes))))
}

func equalWeights(n int) []float64 { return slices.Repeat([]float64{1 / float64(n)}, n) }
