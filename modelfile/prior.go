package modelfile

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

var priorKeys = []string{"concentration", "mean", "mean_precision", "dof", "scale"}

// LoadPrior is ReadPrior for a file.
func LoadPrior(path string, d int) (priors.Spec, error) {
	return fromFile(path, func(r io.Reader) (priors.Spec, error) { return ReadPrior(r, d) })
}

// ReadPrior reads a prior for data with d columns: an object with any of the keys
// concentration, mean, mean_precision, dof and scale. The scale is a d × d matrix, its
// diagonal, or one number for all of that. Any other key is an error, and so is a zero, which
// a Spec would take for a value that is not set. What depends on the covariance structure,
// such as the least dof, is left for the fit to check.
func ReadPrior(r io.Reader, d int) (priors.Spec, error) {
	return read(r, func(o object) priors.Spec { return decodePartialPrior(o, d) })
}

func decodePartialPrior(o object, d int) (spec priors.Spec) {
	for _, key := range slices.Sorted(maps.Keys(o.values)) {
		switch key {
		case "concentration":
			spec.Concentration = o.positive(key)
		case "mean":
			spec.Mean = o.numbers(key, d)
		case "mean_precision":
			spec.MeanPrecision = o.positive(key)
		case "dof":
			spec.Dof = o.positive(key)
		case "scale":
			spec.Scale = decodeAnyScale(o, d)
		default:
			o.failf(key, "is not a key of a prior, which has %s", strings.Join(priorKeys, ", "))
		}
	}
	return spec
}

func decodeAnyScale(o object, d int) []float64 {
	rank := min(len(o.shape("scale")), 2)
	scale := o.numbers("scale", []int{d, d}[:rank]...)
	for i := 0; i < len(scale); i += linalg.DiagonalStride(scale, d) {
		if scale[i] <= 0 {
			o.failf("scale", "has %g on its diagonal, but must be positive definite", scale[i])
		}
	}
	return scale
}

// encodePrior lays out the prior of a fit, in a form that ReadPrior takes.
func encodePrior(spec priors.Spec, m *mixture.Mixture) fields {
	return fields{
		{"concentration", spec.Concentration},
		{"mean", spec.Mean},
		{"mean_precision", spec.MeanPrecision},
		{"dof", spec.Dof},
		{"scale", array{covarianceShape(m), spec.Scale}},
	}
}

// decodePrior returns the whole prior of a fit, and its part for one component.
func decodePrior(document object, m *mixture.Mixture) (spec priors.Spec, prior priors.NormalWishart) {
	form, _, err := priors.FormOf(m.Structure())
	document.check("covariance", err)
	o, d := document.object("prior"), m.Dim()
	spec = priors.Spec{
		Concentration: o.positive("concentration"),
		Mean:          o.numbers("mean", d),
		MeanPrecision: o.positive("mean_precision"),
		Dof:           o.positive("dof"),
		Scale:         o.numbers("scale", matrixShape(d, form != priors.Full)...),
	}
	prior, err = spec.NormalWishart(form, d)
	document.check("prior", err)
	return spec, prior
}
