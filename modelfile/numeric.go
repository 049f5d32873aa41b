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
		return encodeStudents(numeric)
	case *mixture.LowRank:
		return encodeLowRank(numeric)
	}
	return fields{{"family", noFamily}, {"weights", p.Weights}}
}

// decodeNumeric sets the numeric part or the weights, and returns how many terms there are.
func decodeNumeric(o object, p *mixture.Parts) (terms int) {
	family, weights := o.text("family"), o.list("weights")
	if n := len(weights); n < len(p.Clusters) || n > 2*rows.MaxComponents {
		o.failf("weights", "has %d entries, but must have from %d to %d", n, len(p.Clusters), 2*rows.MaxComponents)
	}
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
		p.Numeric = decodeStudents(o, weights, d, len(p.Clusters))
	case lowRankFamily:
		p.Numeric = decodeLowRank(o, weights, d, len(p.Clusters))
	default:
		o.failf("family", "is %.60q, but must be %s, %s, %s or %s", family, gaussianFamily, studentFamily, lowRankFamily, noFamily)
	}
	return len(weights)
}

func encodeStudents(p *mixture.Predictive) fields {
	weights, students := p.Parameters()
	d := p.Dim()
	diagonal := !slices.ContainsFunc(students, func(s mixture.Student) bool { return len(s.Scale) > d })
	var dofs []float64
	var means, scales [][]float64
	for _, s := range students {
		if !diagonal && len(s.Scale) == d {
			s.Scale = linalg.Dense(s.Scale, d)
		}
		means, scales, dofs = append(means, s.Mean), append(scales, s.Scale), append(dofs, s.Dof)
	}
	return fields{
		{"family", studentFamily}, {"independent", students[0].Independent},
		{"weights", weights}, {"dof", dofs}, {"means", stack(means, d)}, {"scales", stack(scales, matrixShape(d, diagonal)...)},
	}
}

func decodeStudents(o object, weights []float64, d, listed int) mixture.Numeric {
	n := len(weights)
	independent, dofs, means := get[bool](o, "independent", "true or false"), o.numbers("dof", n), o.items("means", n, d)
	scales := o.items("scales", n, matrixShape(d, len(o.shape("scales")) == 2)...)
	return o.predictive("family", weights, dofs, means, scales, independent, listed)
}

// predictive returns the mixture of Student's t with the parameters that were read, or blames the key.
func (o object) predictive(key string, weights, dofs []float64, means, scales [][]float64, independent bool, listed int) *mixture.Predictive {
	if !o.ok() {
		return nil
	}
	students := make([]mixture.Student, len(weights))
	for k := range students {
		students[k] = mixture.Student{Mean: means[k], Scale: scales[k], Dof: dofs[k], Independent: independent}
	}
	p, err := mixture.NewPredictive(weights, students, listed)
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
			shape := fields{{"diagonal", c.Noise}}
			if q := len(c.Loadings) / d; q > 0 {
				shape = append(shape, field{"loadings", array{[]int{d, q}, c.Loadings}})
			}
			shapes = append(shapes, shape)
		}
		means, dofs, shapeOf = append(means, c.Mean), append(dofs, c.Dof), append(shapeOf, len(shapes)-1)
	}
	return fields{{"family", lowRankFamily}, {"weights", weights}, {"dof", dofs}, {"means", stack(means, d)}, {"shape_of", shapeOf}, {"shapes", shapes}}
}

func decodeLowRank(o object, weights []float64, d, listed int) mixture.Numeric {
	n := len(weights)
	dofs, means, shapeOf := o.amounts("dof", n), o.items("means", n, d), o.indices("shape_of", n)
	if len(shapeOf) != n || !slices.IsSorted(shapeOf) {
		o.failf("shape_of", "must give the shape of each of the %d components, in ascending order", n)
	}
	if !o.ok() {
		return nil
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
	if !o.ok() {
		return nil
	}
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
