package modelfile

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

// The kinds of prior on the weights.
const (
	dirichletKind = "dirichlet"
	sticksKind    = "sticks"
	pitmanYorKind = "pitman-yor"
	finiteKind    = "finite"
	customKind    = "custom" // a type of the user's: only its posterior is kept
)

// elboLayout serves both to write a bound and to read it.
func elboLayout(elbo *vb.ELBO) fields {
	return fields{{"elbo", &elbo.Total}, {"elbo_terms", fields{
		{"likelihood", &elbo.Likelihood}, {"assignments", &elbo.Assignments}, {"entropy", &elbo.Entropy},
		{"weights", &elbo.Weights}, {"means", &elbo.Means}, {"precisions", &elbo.Precisions},
	}}, {"log_hyperprior", &elbo.LogHyperprior}}
}

func encodeVariational(r *vb.Result) fields {
	if r.Posterior == nil {
		failf("the result has no posterior")
	}
	return append(elboLayout(&r.ELBO), fields{
		when(r.Rounding != nil, "rounding", r.Rounding),
		{"prior", encodePrior(r.Prior, r.Mixture)},
		{"weight_prior", encodeWeightPrior(r.Weights)},
		{"posterior", encodePosterior(r.Posterior, r.Mixture)},
	}...)
}

func decodeVariational(o object, outcome fit.Outcome) *vb.Result {
	r := &vb.Result{Outcome: outcome, Rounding: decodeRounding(o, outcome.Mixture.Dim())}
	o.fill(elboLayout(&r.ELBO))
	var prior priors.NormalWishart
	r.Prior, prior = decodePrior(o, r.Mixture)
	r.Weights = decodeWeightPrior(o.object("weight_prior"), r.Prior.Concentration, r.Mixture.Len())
	r.Posterior, r.Predictive = decodePosterior(o, prior, r.Mixture)
	r.Posterior.Weights.Concentration = r.Prior.Concentration
	return r
}

func decodeRounding(o object, d int) []float64 {
	return optional(o, "rounding", func(key string) []float64 { return o.amounts(key, d) })
}

func encodeWeightPrior(prior priors.Weights) fields {
	switch p := prior.(type) {
	case priors.SymmetricDirichlet:
		return fields{{"kind", dirichletKind}, {"components", p.Components}}
	case priors.StickBreaking:
		if g := p.ConcentrationPrior; g != nil {
			return fields{{"kind", sticksKind}, {"shape", g.Shape}, {"rate", g.Rate}}
		}
		return fields{{"kind", sticksKind}}
	case priors.PitmanYor:
		return fields{{"kind", pitmanYorKind}, {"discount", p.Discount}}
	case priors.FiniteMixture:
		return fields{{"kind", finiteKind}, {"mean_components", p.MeanComponents}}
	}
	return fields{{"kind", customKind}}
}

func decodeWeightPrior(o object, concentration float64, k int) priors.Weights {
	switch kind := o.text("kind"); {
	case kind == dirichletKind:
		n := o.count("components")
		if n != 0 && n < k {
			o.failf("components", "is %d, but the model has %d", n, k)
		}
		return priors.SymmetricDirichlet{Concentration: concentration, Components: n}
	case kind == sticksKind && (o.has("shape") || o.has("rate")):
		return priors.StickBreaking{ConcentrationPrior: &priors.Gamma{Shape: o.positive("shape"), Rate: o.positive("rate")}}
	case kind == sticksKind:
		return priors.StickBreaking{Concentration: concentration}
	case kind == pitmanYorKind:
		return proper(o, "discount", priors.PitmanYor{Concentration: concentration, Discount: o.number("discount")})
	case kind == finiteKind:
		return proper(o, "mean_components", priors.FiniteMixture{Concentration: concentration, MeanComponents: o.number("mean_components")})
	case kind != customKind:
		o.failf("kind", "is %.60q, but must be %s, %s, %s, %s or %s", kind, dirichletKind, sticksKind, pitmanYorKind, finiteKind, customKind)
	}
	return nil
}

// proper returns the prior, and blames the key if it is improper.
func proper(o object, key string, prior priors.Weights) priors.Weights {
	_, err := prior.Posterior([]float64{1})
	o.check(key, err)
	return prior
}

// encodePosterior stores the expectations of the weights beside the counts that they come
// from, so that predictions do not depend on how a later release would compute them.
func encodePosterior(q *vb.Posterior, m *mixture.Mixture) fields {
	var meanPrecisions, dofs []float64
	var means, scales [][]float64
	for k, c := range q.Components {
		means, meanPrecisions = append(means, c.Mean), append(meanPrecisions, c.MeanPrecision)
		if k == 0 || m.Structure().Code() != mixture.Tied.Code() {
			dofs, scales = append(dofs, c.Precision.Dof()), append(scales, c.Precision.Scale())
		}
	}
	order := q.Listing
	for k := len(order); k < len(q.Components); k++ {
		order = append(order, k)
	}
	return fields{
		{"order", order},
		{"counts", q.Counts},
		{"expected_weights", q.Weights.Mean},
		{"expected_log_weights", q.Weights.ExpectedLog},
		{"unused_weight", q.Weights.Unused},
		{"weights_kl", q.Weights.KL},
		{"mean", stack(means, m.Dim())},
		{"mean_precision", meanPrecisions},
		{"dof", dofs},
		{"scale", stack(scales, covarianceShape(m)...)},
	}
}

// decodePosterior returns the posterior whose point summary is m, and its predictive.
func decodePosterior(document object, prior priors.NormalWishart, m *mixture.Mixture) (*vb.Posterior, *mixture.Predictive) {
	o, k := document.object("posterior"), m.Len()
	q := &vb.Posterior{
		Covariance: m.Structure(), Prior: prior,
		Listing: o.indices("order", k), Counts: o.amounts("counts", k),
		Weights: priors.WeightPosterior{
			Mean: o.amounts("expected_weights", k), ExpectedLog: o.numbers("expected_log_weights", k),
			Unused: o.number("unused_weight"), KL: o.number("weights_kl"),
		},
		Components: decodeComponents(o, m),
	}
	if q.Weights.Unused < 0 {
		o.failf("unused_weight", "must not be negative")
	}
	if len(q.Listing) != k {
		o.failf("order", "must name each of the %d components once", k)
	}
	point, err := q.Mixture()
	document.check("posterior", err)
	if !sameParameters(point, m) {
		document.failf("posterior", "does not agree with weights, means and covariances; to use changed parameters, "+
			"keep only the keys covariance, columns, weights, means and covariances")
	}
	predictive, err := q.Predictive()
	document.check("posterior", err)
	return q, predictive
}

func decodeComponents(o object, m *mixture.Mixture) []priors.NormalWishart {
	k, d := m.Len(), m.Dim()
	form, tied, _ := priors.FormOf(m.Structure()) // checked with the prior
	precisions := k
	if tied {
		precisions = 1
	}
	means, meanPrecisions := o.items("mean", k, d), o.positives("mean_precision", k)
	dofs, scales := o.numbers("dof", precisions), o.items("scale", precisions, matrixShape(d, form != priors.Full)...)

	var components []priors.NormalWishart
	var precision *priors.Wishart
	for c := range k {
		if c < precisions {
			var err error
			if precision, err = priors.NewWishart(form, d, dofs[c], scales[c]); err != nil {
				o.failf("scale", "and \"dof\" are no Wishart in entry %d: %w", c, err)
			}
		}
		components = append(components, priors.NormalWishart{Mean: means[c], MeanPrecision: meanPrecisions[c], Precision: precision})
	}
	return components
}

// sameParameters allows for rounding, which may differ between processors and releases.
func sameParameters(a, b *mixture.Mixture) bool {
	flat := func(m *mixture.Mixture) []float64 {
		weights, means, covariances := m.Parameters()
		return slices.Concat(weights, slices.Concat(means...), slices.Concat(covariances...))
	}
	_, noise := b.Noise()
	return !noise && floats.EqualFunc(flat(a), flat(b), func(x, y float64) bool { return scalar.EqualWithinRel(x, y, 1e-9) })
}
