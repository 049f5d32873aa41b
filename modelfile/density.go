package modelfile

import (
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// densityFormat is the number of the layout that has a density beside the moments of the clusters.
// A reader of format 1 would skip that key, and take the moments for the model.
const densityFormat = 2

// Parameters is a result that is only a density, where that is not a Gaussian for each cluster.
// The Mixture of its Outcome holds the moments of the clusters.
type Parameters struct {
	fit.Outcome

	Model mixture.Density
}

// Density implements [fit.Result].
func (p *Parameters) Density() mixture.Density { return p.Model }

// Of returns the model of a density that has no record of a fit, such as a marginal or a conditional.
func Of(density mixture.Density, columns []string) (Model, error) {
	c, err := mixture.Compose(density)
	if err != nil {
		return Model{}, err
	}
	if m, ok := plain(c).(*mixture.Mixture); ok {
		return Model{Result: &fit.Outcome{Mixture: m}, Columns: columns}, nil
	}
	moments, err := mixture.Moments(c)
	return Model{Result: &Parameters{Outcome: fit.Outcome{Mixture: moments}, Model: c}, Columns: columns}, err
}

// Composite returns the density of a model whose Mixture holds only the moments of its clusters,
// and otherwise nil.
func (m Model) Composite() *mixture.Composite {
	switch density := m.Density().(type) {
	case *mixture.Composite, *mixture.LowRank:
		c, _ := mixture.Compose(density) // these always can be
		return c
	}
	return nil
}

// plain returns the numeric part of a Composite that adds nothing to it, and otherwise nil.
func plain(c *mixture.Composite) mixture.Numeric {
	if p := c.Parts(); p.Encoding.IsIdentity() && slices.Equal(p.Clusters, lists.UpTo(len(p.Clusters))) {
		return p.Numeric
	}
	return nil
}

// storedDensity returns the density that the model's file must hold, or nil if format 1 expresses it.
// A bare *mixture.Predictive is that of a Gaussian fit, and follows from its posterior.
func (m Model) storedDensity() *mixture.Composite {
	c := m.Composite()
	if c != nil {
		if gaussians, ok := plain(c).(*mixture.Mixture); ok && sameParameters(gaussians, m.Common().Mixture) {
			return nil
		}
	}
	return c
}

// structureOf returns what the key "covariance" says. Low-rank clusters have variances only.
func structureOf(moments *mixture.Mixture, c *mixture.Composite) mixture.Structure {
	if c != nil && moments.Structure().AxisAligned() {
		if _, lowRank := c.Parts().Numeric.(*mixture.LowRank); lowRank {
			return mixture.LowRankStructure
		}
	}
	return moments.Structure()
}

func encodeDensity(c *mixture.Composite, moments *mixture.Mixture) fields {
	if c == nil {
		return nil
	}
	if c.Dim() != moments.Dim() || c.Len() != moments.Len() {
		failf("the density has %d clusters in %d columns, but the moments have %d in %d", c.Len(), c.Dim(), moments.Len(), moments.Dim())
	}
	p := c.Parts()
	encoded := slices.Concat(fields{{"clusters", p.Clusters}}, encodeEncoding(p.Encoding), encodeNumeric(p))
	var tables lines
	for t, codes := range p.Encoding.Codes() {
		own := make([][]float64, len(p.Tables))
		for k := range own {
			own[k] = p.Tables[k][t]
		}
		tables = append(tables, stack(own, codes))
	}
	return fields{{"density", append(encoded, when(tables != nil, "tables", tables))}}
}

// decodeDensity returns a *mixture.LowRank if that is all there is, and otherwise a *mixture.Composite.
func decodeDensity(document object, moments *mixture.Mixture) mixture.Density {
	o := document.object("density")
	p := mixture.Parts{Clusters: o.indices("clusters", moments.Len()), Encoding: decodeEncoding(o, moments.Dim())}
	if len(p.Clusters) == 0 || slices.Max(p.Clusters) != moments.Len()-1 {
		o.failf("clusters", "must give some component to each of the %d clusters", moments.Len())
	}
	terms := decodeNumeric(o, &p)
	if _, noise := moments.Noise(); noise != o.has("noise") {
		o.failf("noise", "must be given if, and only if, the model has noise")
	}
	if codes := p.Encoding.Codes(); len(codes) > 0 {
		p.Tables = make([][][]float64, terms)
		o.each("tables", len(codes), func(t int, item object, key string) {
			for k, table := range item.items(key, terms, codes[t]) {
				p.Tables[k] = append(p.Tables[k], table)
			}
		})
	}
	c, err := mixture.NewComposite(p)
	document.check("density", err)
	if lowRank, ok := plain(c).(*mixture.LowRank); ok {
		return lowRank
	}
	return c
}
