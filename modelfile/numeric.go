package modelfile

import (
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// The families of the numeric part of a density.
const (
	noFamily       = "none"
	gaussianFamily = "gaussian"
	studentFamily  = "t"
	lowRankFamily  = "low-rank"
)

// encodeNumeric lays out the weights of the components, and their numeric part.
func encodeNumeric(p mixture.Parts) fields {
	switch numeric := p.Numeric.(type) {
	case *mixture.Mixture:
		return append(fields{{"family", gaussianFamily}, {"covariance", numeric.Structure().String()}}, encodeMixture(numeric)...)
	case *mixture.Predictive:
		s := studentsOf(numeric)
		return fields{
			{"family", studentFamily}, {"independent", s.independent},
			{"weights", s.weights}, {"dof", s.dofs}, {"means", stack(s.means, numeric.Dim())}, {"scales", s.stackedScales()},
		}
	case *mixture.LowRank:
		return encodeLowRank(numeric)
	}
	return fields{{"family", noFamily}, {"weights", p.Weights}}
}

// decodeNumeric sets the numeric part or the weights, and returns how many terms there are.
func decodeNumeric(o object, p *mixture.Parts) (terms int) {
	family, weights := o.text("family"), decodeWeights(o, len(p.Clusters))
	d := p.Encoding.Numeric()
	if (d == 0) != (family == noFamily) {
		o.failf("family", "is %.60q, but there are %d numeric columns", family, d)
	}
	switch family {
	case noFamily:
		p.Weights = weights
	case gaussianFamily:
		if p.Numeric = decodeMixture(o, Format); o.has("noise") {
			return len(weights) + 1
		}
	case studentFamily:
		n := len(weights)
		p.Numeric = students{
			independent: o.truth("independent"), weights: weights, dofs: o.numbers("dof", n), means: o.items("means", n, d),
			scales: o.items("scales", n, matrixShape(d, len(o.shape("scales")) == 2)...),
		}.predictive(o, "family", len(p.Clusters))
	case lowRankFamily:
		p.Numeric = decodeLowRank(o, weights, d, len(p.Clusters))
	default:
		o.failf("family", "is %.60q, but must be %s, %s, %s or %s", family, gaussianFamily, studentFamily, lowRankFamily, noFamily)
	}
	return len(weights)
}

// decodeWeights returns the weights of the k listed components, and of any others.
func decodeWeights(o object, k int) []float64 {
	weights := o.list("weights")
	if n := len(weights); n < max(k, 1) || n > 2*rows.MaxComponents {
		o.failf("weights", "has %d entries, but must have from %d to %d", n, max(k, 1), 2*rows.MaxComponents)
	}
	return weights
}

// students are a mixture of Student's t, parameter by parameter.
type students struct {
	weights, dofs []float64
	means, scales [][]float64
	independent   bool
}

func studentsOf(p *mixture.Predictive) students {
	weights, components := p.Parameters()
	s := students{weights: weights, independent: components[0].Independent}
	for _, c := range components {
		s.means, s.scales, s.dofs = append(s.means, c.Mean), append(s.scales, c.Scale), append(s.dofs, c.Dof)
	}
	return s
}

// stackedScales returns diagonals if all are, and otherwise matrices.
func (s students) stackedScales() array {
	d := len(s.means[0])
	diagonal := !slices.ContainsFunc(s.scales, func(scale []float64) bool { return len(scale) > d })
	for k, scale := range s.scales {
		if !diagonal && len(scale) == d {
			s.scales[k] = linalg.Dense(scale, d)
		}
	}
	return stack(s.scales, matrixShape(d, diagonal)...)
}

// predictive returns the mixture, or blames a key.
func (s students) predictive(o object, key string, listed int) *mixture.Predictive {
	components := make([]mixture.Student, len(s.weights))
	for k := range components {
		components[k] = mixture.Student{Mean: s.means[k], Scale: s.scales[k], Dof: s.dofs[k], Independent: s.independent}
	}
	p, err := mixture.NewPredictive(s.weights, components, listed)
	o.check(key, err)
	return p
}

// encodeLowRank stores a run of components with the same loadings and diagonal as one shape.
func encodeLowRank(l *mixture.LowRank) fields {
	weights, components := l.Parameters()
	d := l.Dim()
	var dofs []float64
	var means [][]float64
	var shapeOf []int
	var shapes lines
	for k, c := range components {
		if k == 0 || !slices.Equal(c.Noise, components[k-1].Noise) || !slices.Equal(c.Loadings, components[k-1].Loadings) {
			q := len(c.Loadings) / d
			shapes = append(shapes, fields{{"diagonal", c.Noise}, when(q > 0, "loadings", array{[]int{d, q}, c.Loadings})})
		}
		means, dofs, shapeOf = append(means, c.Mean), append(dofs, c.Dof), append(shapeOf, len(shapes)-1)
	}
	return fields{{"family", lowRankFamily}, {"weights", weights}, {"dof", dofs}, {"means", stack(means, d)}, {"shape_of", shapeOf}, {"shapes", shapes}}
}

func decodeLowRank(o object, weights []float64, d, listed int) *mixture.LowRank {
	n := len(weights)
	dofs, means, shapeOf := o.amounts("dof", n), o.items("means", n, d), o.indices("shape_of", n)
	if len(shapeOf) != n || !slices.IsSorted(shapeOf) {
		o.failf("shape_of", "must give the shape of each of the %d components, in ascending order", n)
	}
	shapes := make([]mixture.FactorAnalyser, shapeOf[n-1]+1)
	o.each("shapes", len(shapes), func(i int, item object, key string) {
		shape := item.object(key)
		if shapes[i].Noise = shape.numbers("diagonal", d); shape.has("loadings") {
			q := size(shape.shape("loadings")) / d
			if q > maxRankOf(d) {
				shape.failf("loadings", "has rank %d, past the limit of %d", q, maxRankOf(d))
			}
			shapes[i].Loadings = shape.numbers("loadings", d, q)
		}
	})
	components := lists.Pick(shapes, shapeOf)
	for k := range components {
		components[k].Mean, components[k].Dof = means[k], dofs[k]
	}
	l, err := mixture.NewLowRank(weights, components, listed)
	o.check("family", err)
	return l
}

// maxRankOf keeps the q × q matrices of a small file small. A marginal can have more factors than columns.
func maxRankOf(d int) int { return max(d, 1000) }
