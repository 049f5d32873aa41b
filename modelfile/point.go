package modelfile

import (
	"slices"

	"github.com/gmm/gmm/family/categorical"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/vb"
)

// A fit with Student-t components or categories is stored as that of Gaussians is, but for the key
// "point". It has the parameters that the prior, the posterior and the online statistics speak of:
// the numeric columns only, and scales in place of covariances.

func encodePoint(point *mixture.Mixture, dofs []float64, more ...field) field {
	return field{"point", slices.Concat(fields{{"covariance", point.Structure().String()}}, encodeMixture(point), fields{when(dofs != nil, "dof", dofs)}, more)}
}

// fittedPoint returns the parameters that a result's file has under "point", or else its own.
func fittedPoint(result fit.Result) *mixture.Mixture {
	if r, ok := result.(*mle.Result); ok && r.Tails != nil {
		return r.Tails.Scales
	}
	if r, ok := result.(*vb.Result); ok && r.Composite != nil && r.Posterior != nil {
		if point, err := r.Posterior.Mixture(); err == nil {
			return point
		}
	}
	return result.Common().Mixture
}

// pointOf returns the parameters under "point" if there are any, and otherwise the model's own.
func pointOf(document object, own *mixture.Mixture) *mixture.Mixture {
	if !document.has("point") {
		return own
	}
	point := decodeMixture(document.object("point"), Format)
	if point.Len() != own.Len() || point.Dim() > own.Dim() {
		document.failf("point", "has %d components in %d columns, but the model has %d in %d", point.Len(), point.Dim(), own.Len(), own.Dim())
	}
	return point
}

func encodeTails(r *mle.Result) fields {
	gaussian := *r
	gaussian.Mixture = r.Tails.Scales
	return append(encodeEM(&gaussian), encodePoint(r.Tails.Scales, r.Tails.Dof))
}

func encodeFamilies(r *vb.Result) fields {
	q, gaussian := r.Posterior, *r
	gaussian.Mixture = fittedPoint(r)
	encoded := encodeVariational(&gaussian)
	if q.Categories == nil {
		return append(encoded, encodePoint(gaussian.Mixture, q.Dof))
	}
	terms := &encoded[slices.IndexFunc(encoded, func(f field) bool { return f.key == "elbo_terms" })]
	terms.value = append(terms.value.(fields), field{"categories", r.ELBO.Categories})
	return append(encoded, encodePoint(gaussian.Mixture, q.Dof, encodeCategories(q.Categories)...))
}

func encodeCategories(q *categorical.Posterior) fields {
	prior := slices.Concat(q.Prior...)
	var counts [][]float64
	for _, own := range q.Counts {
		counts = append(counts, slices.Concat(own...))
	}
	return fields{{"level_prior", []float64(prior)}, {"level_counts", stack(counts, len(prior))}}
}

// decodeFamilies returns a result of the same type as kind, which is a *vb.Result or a *mle.Result.
func decodeFamilies(document object, kind fit.Result, outcome fit.Outcome, density mixture.Density) fit.Result {
	moments, o := outcome.Mixture, document.object("point")
	outcome.Mixture = pointOf(document, moments)
	composite, _ := density.(*mixture.Composite)
	var levels categorical.Levels
	if composite != nil {
		levels = composite.Parts().Encoding.Codes()
	}
	if composite == nil || outcome.Mixture.Dim()+len(levels) != moments.Dim() {
		document.failf("point", "does not have the numeric columns of the density")
	}
	var dofs []float64
	sums := levels.Size()
	if o.has("dof") || len(levels) == 0 {
		dofs, sums = o.positives("dof", moments.Len()), sums+pass.TailSums
	}
	if state := outcome.Online; state != nil && slices.ContainsFunc(state.Moments, func(m rows.Moments) bool { return len(m.Sums) != sums }) {
		document.failf("online", "must have %d sums for each component", sums)
	}
	if _, variational := kind.(*vb.Result); !variational {
		if _, em := kind.(*mle.Result); !em || len(levels) > 0 {
			document.failf("point", "does not belong to a fit by %.60q", outcome.Method)
		}
		r := decodeEM(document, outcome)
		r.Tails, r.Mixture, r.Composite = &mle.Tails{Scales: outcome.Mixture, Dof: dofs}, moments, composite
		return r
	}
	r := decodeVariational(document, outcome)
	if r.Posterior.Dof = dofs; len(levels) > 0 {
		r.Posterior.Categories = decodeCategories(o, levels, moments.Len())
		r.ELBO.Categories = document.object("elbo_terms").number("categories")
	}
	var err error
	r.Predictive, err = r.Posterior.Predictive()
	document.check("point", err)
	r.Mixture, r.Composite = moments, composite
	return r
}

func decodeCategories(o object, levels categorical.Levels, k int) *categorical.Posterior {
	prior, counts := o.positives("level_prior", levels.Size()), o.items("level_counts", k, levels.Size())
	if slices.Min(slices.Concat(counts...)) < 0 {
		o.failf("level_counts", "must not be negative")
	}
	q := new(categorical.Posterior)
	for _, dirichlet := range levels.Split(prior) {
		q.Prior = append(q.Prior, dirichlet)
	}
	for _, own := range counts {
		q.Counts = append(q.Counts, levels.Split(own))
	}
	return q
}
