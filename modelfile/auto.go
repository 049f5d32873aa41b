package modelfile

import (
	"slices"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/grouping"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

// An automatic or a grouped fit has the key "auto". If it is plain, the rest of its file is that of its
// components, which a reader of format 1 can use. Otherwise those are stored under "auto", as "components".

func (m Model) encodeAuto(r *auto.Result) fields {
	own := fields{{"choices", append([]auto.Choice{}, r.Choices...)}, {"tree", r.Tree}, when(slices.Max(r.Space.Cells) > 0, "cells", r.Space.Cells)}
	outcome := r.Outcome
	if r.IsPlain() {
		if m.Result = r.Components; r.Method == method.Auto {
			components := *r.Components.(*vb.Result)
			components.Outcome, components.Method, m.Result = outcome, method.VB, &components
		}
		return append(m.encode(), field{"auto", append(own, when(r.Method != method.Auto, "method", r.Method))})
	}

	outcome.Online, outcome.LowRank = nil, nil // those are the components'
	m.Result = &Parameters{Outcome: outcome, Model: r.Density()}
	document := m.encode()
	if r.Method != method.MLE {
		after := 1 + slices.IndexFunc(document, func(f field) bool { return f.key == "log_likelihood" })
		document = slices.Insert(document, after, field{"elbo", r.ELBO})
	}
	return append(document, field{"auto", append(own, field{"components", encodeComponents(r.Components)})})
}

// decodeAuto returns the automatic fit whose file, but for the key "auto", gave the result.
func decodeAuto(document object, stored fit.Result) fit.Result {
	o, d := document.object("auto"), stored.Common().Mixture.Dim()
	r := &auto.Result{
		Outcome: *stored.Common(), Space: auto.Space{Cells: make([]float64, d)},
		Choices: get[[]auto.Choice](o, "choices", "a list of choices"), Tree: new(get[grouping.Tree](o, "tree", "a tree")),
	}
	if r.Method != method.MLE {
		r.ELBO = document.number("elbo")
	}
	if o.has("cells") {
		r.Space.Cells = o.amounts("cells", d)
	}
	if len(r.Choices) == 0 {
		r.Choices = nil
	}
	composite, err := mixture.Compose(stored.Density())
	o.check("tree", r.Tree.Validate())
	o.check("components", err)
	r.Space.Encoding, r.Clusters = composite.Parts().Encoding, composite.Parts().Clusters
	switch {
	case !o.has("components"):
		if r.Components, r.Clusters = stored, lists.UpTo(composite.Len()); !o.has("method") {
			r.Method = method.Auto
		}
	case r.Space.Encoding.Numeric() == 0:
		r.Components = decodeClasses(o.object("components"), r)
	default:
		r.Components = decodeModel(o.object("components")).Result
	}
	switch r.Components.(type) {
	case *vb.Result, *auto.Classes:
	case *mle.Result:
		if r.Method != method.MLE {
			o.failf("components", "must be a variational fit")
		}
	default:
		o.failf("components", "must be a fit by mle, vb or dpmm")
	}
	if r.Tree.Components() != len(r.Clusters) || r.Components.Density().Len() != len(r.Clusters) {
		o.failf("tree", "and \"components\" must have the %d components of the density", len(r.Clusters))
	}
	r.Online, r.LowRank = r.Components.Common().Online, r.Components.Common().LowRank
	o.check("components", r.Assemble())
	return r
}

func encodeComponents(components fit.Result) fields {
	if c, ok := components.(*auto.Classes); ok {
		return slices.Concat(fields{{"elbo", c.ELBO}, {"counts", c.Counts}}, encodeCategories(c.Posterior), encodeOnline(c))
	}
	return Model{Result: components}.encode()
}

func decodeClasses(o object, r *auto.Result) *auto.Classes {
	k := len(r.Clusters)
	c := &auto.Classes{Outcome: r.Outcome, ELBO: o.number("elbo"), Counts: o.amounts("counts", k)}
	c.Posterior = decodeCategories(o, r.Space.Encoding.Codes(), k)
	o.check("counts", c.Assemble())
	decodeOnline(o, &c.Outcome)
	if c.Online != nil && len(c.Online.Moments[0].Sums) != c.Posterior.Prior.Levels().Size() {
		o.failf("online", "must have a sum for each level")
	}
	return c
}
