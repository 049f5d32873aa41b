package modelfile

import (
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/kmeans"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

// encodeResult lays out what a result has beyond its Outcome.
func encodeResult(result fit.Result) fields {
	switch r := result.(type) {
	case *mle.Result:
		if r.Tails != nil {
			return encodeTails(r)
		}
		return encodeEM(r)
	case *kmeans.Result:
		return fields{{"inertia", r.Inertia}, {"sizes", r.Sizes}}
	case *vb.Result:
		if r.LowRank != nil {
			return encodeLowRankBound(r)
		}
		if r.Composite != nil {
			return encodeFamilies(r)
		}
		return encodeVariational(r)
	case *gibbs.Result:
		return encodeSampled(r)
	}
	switch result.Density().(type) {
	case *mixture.Mixture, *mixture.Composite, *mixture.LowRank:
	default:
		failf("a %T predicts with a density that the format does not hold", result)
	}
	return nil
}

// decodeResult returns a result of the type that the outcome's method gives. For a method
// that is not known, that is the outcome itself. The density is nil in format 1.
func decodeResult(o object, outcome fit.Outcome, density mixture.Density) fit.Result {
	var kind fit.Result
	if record, err := method.Lookup(outcome.Method); err == nil {
		kind = record.New().Result
	}
	if outcome.LowRank = decodeStatistics(o, density, outcome.Online); outcome.LowRank != nil && density == mixture.Density(outcome.LowRank.Density) {
		switch kind.(type) {
		case *vb.Result:
			return decodeLowRankBound(o, outcome)
		case *mle.Result:
			return decodeEM(o, outcome)
		}
	}
	if density != nil && o.has("point") {
		return decodeFamilies(o, kind, outcome, density)
	}
	if density != nil {
		return &Parameters{Outcome: outcome, Model: density}
	}
	switch kind.(type) {
	case *vb.Result:
		return decodeVariational(o, outcome)
	case *gibbs.Result:
		return decodeSampled(o, outcome)
	}
	if o.has("posterior") {
		o.failf("method", "is %.60q, which is not a Bayesian method of this release, but there is a posterior", outcome.Method)
	}
	switch kind.(type) {
	case *mle.Result:
		return decodeEM(o, outcome)
	case *kmeans.Result:
		return &kmeans.Result{Outcome: outcome, Inertia: o.number("inertia"), Sizes: o.amounts("sizes", outcome.Mixture.Len())}
	}
	return &outcome
}

func encodeEM(r *mle.Result) fields {
	encoded := fields{{"parameters", r.Parameters}, {"bic", r.BIC}, {"aic", r.AIC}, {"icl", r.ICL}, {"collapsed", r.Collapsed}}
	if r.Prior != nil {
		encoded = append(encoded, field{"prior", encodePrior(*r.Prior, r.Mixture)})
	}
	return encoded
}

func decodeEM(o object, outcome fit.Outcome) *mle.Result {
	r := &mle.Result{
		Outcome: outcome, Parameters: o.count("parameters"),
		BIC: o.number("bic"), AIC: o.number("aic"), ICL: o.number("icl"),
		Collapsed: o.indices("collapsed", outcome.Mixture.Len()),
	}
	if outcome.Method == method.MAP {
		spec, _ := decodePrior(o, outcome.Mixture)
		r.Prior = &spec
	}
	return r
}
