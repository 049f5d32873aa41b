package modelfile

import (
	"slices"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

func encodeMixture(m *mixture.Mixture) fields {
	weights, means, covariances := m.Parameters()
	noise, noisy := m.Noise()
	return fields{
		{"weights", weights},
		{"means", stack(means, m.Dim())},
		{"covariances", stack(covariances, covarianceShape(m)...)},
		when(noisy, "noise", fields{{"weight", noise.Weight}, {"min", noise.Min}, {"max", noise.Max}}),
	}
}

func covarianceShape(m *mixture.Mixture) []int {
	return matrixShape(m.Dim(), m.Structure().AxisAligned())
}

// decodeMixture takes K and d from the means.
func decodeMixture(o object, format int) *mixture.Mixture {
	name := o.text("covariance")
	if format == densityFormat && name == string(mixture.LowRankStructure) { // the moments are variances
		name = string(mixture.Diagonal)
	}
	structure, err := mixture.ParseStructure(name)
	o.check("covariance", err)
	shape := o.shape("means")
	switch {
	case len(shape) != 2 || size(shape) == 0:
		o.failf("means", "is %s, but must be K × d: a list of numbers for each component", describeShape(shape))
	case shape[0] > rows.MaxComponents || shape[1] > rows.MaxColumns:
		o.failf("means", "is %s, past the limit of %d components and %d columns", describeShape(shape), rows.MaxComponents, rows.MaxColumns)
	}
	k, d := shape[0], shape[1]
	weights, means := o.numbers("weights", k), o.items("means", k, d)
	covariances := decodeCovariances(o, structure, k, d)
	if !o.has("noise") {
		return must(mixture.New(structure, weights, means, covariances))
	}
	box := o.object("noise")
	noise := mixture.Noise{Weight: box.number("weight"), Min: box.numbers("min", d), Max: box.numbers("max", d)}
	return must(mixture.NewWithNoise(structure, weights, means, covariances, noise))
}

// decodeCovariances also takes scikit-learn's shapes, which have one dimension fewer than ours:
// a single matrix if they are tied, and one variance each if they are spherical.
func decodeCovariances(o object, structure mixture.Structure, k, d int) (covariances [][]float64) {
	const key = "covariances"
	switch rank := len(o.shape(key)); {
	case rank == 2 && structure.Code() == mixture.Tied.Code():
		return slices.Repeat([][]float64{o.numbers(key, d, d)}, k)
	case rank == 1 && structure.Code() == mixture.Spherical.Code():
		for _, variance := range o.numbers(key, k) {
			covariances = append(covariances, slices.Repeat([]float64{variance}, d))
		}
		return covariances
	}
	return o.items(key, k, matrixShape(d, structure.AxisAligned())...)
}
