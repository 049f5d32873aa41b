package modelfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// encode lays out the whole file: the parameters first, and the long lists last.
func (m Model) encode() (fields, error) {
	outcome := m.Common()
	document := fields{{"format", Format}}
	if outcome.Method != "" {
		document = append(document, field{"method", outcome.Method})
	}
	document = append(document, field{"covariance", outcome.Mixture.Structure().String()})

	var columns []string
	for _, name := range m.Columns {
		columns = append(columns, strings.ToValidUTF8(name, "\ufffd"))
	}
	if columns != nil {
		if err := checkColumns(columns, outcome.Mixture.Dim()); err != nil {
			return nil, fmt.Errorf("the list of columns %w", err)
		}
		document = append(document, field{"columns", columns})
	}
	document = append(document, encodeMixture(outcome.Mixture)...)

	own, err := encodeResult(m.Result)
	if _, bare := m.Result.(*fit.Outcome); err != nil || bare && outcome.Weight == 0 {
		return document, err
	}
	totals := fields{{"total_weight", outcome.Weight}, {"log_likelihood", outcome.LogLikelihood}}
	return slices.Concat(document, totals, own, encodeOnline(outcome), encodeRun(outcome, columns)), nil
}

func checkFormat(o object) {
	if o.has("format") {
		if format := o.number("format"); format != Format {
			o.failf("format", "is %g, but this release reads only format %d", format, Format)
		}
	}
}

func decodeModel(o object) (*Model, error) {
	if checkFormat(o); isClassifier(o) {
		o.failf("method", "says that this is a classifier, not one mixture; use gmm classify predict, or LoadClassifier")
	}
	outcome := fit.Outcome{Mixture: decodeMixture(o)}
	if !o.ok() {
		return nil, *o.err
	}
	model := &Model{Result: &outcome}
	if o.has("method") {
		outcome.Method = o.text("method")
	}
	if o.has("columns") {
		model.Columns = get[[]string](o, "columns", "a list of names")
		if err := checkColumns(model.Columns, outcome.Mixture.Dim()); err != nil {
			o.failf("columns", "%w", err)
		}
	}
	// Without these keys the file is from another tool, and only its parameters are taken.
	if o.has("total_weight") || o.has("posterior") {
		outcome.Weight, outcome.LogLikelihood = o.positive("total_weight"), o.number("log_likelihood")
		decodeRun(o, &outcome)
		decodeOnline(o, &outcome)
		model.Result = decodeResult(o, outcome)
	}
	if !o.ok() {
		return nil, *o.err
	}
	return model, nil
}

func checkColumns(names []string, d int) error {
	if len(names) != d {
		return fmt.Errorf("has %d names, but the means have %d columns", len(names), d)
	}
	seen := make(map[string]bool, d)
	for _, name := range names {
		if name == "" || seen[name] {
			return fmt.Errorf("has the name %.60q, but names must differ and not be empty", name)
		}
		seen[name] = true
	}
	return nil
}

func encodeMixture(m *mixture.Mixture) fields {
	d, axisAligned := m.Dim(), m.Structure().AxisAligned()
	weights, means, covariances := m.Parameters()
	if axisAligned {
		for k, covariance := range covariances {
			covariances[k] = linalg.Diagonal(covariance, d)
		}
	}
	encoded := fields{
		{"weights", weights},
		{"means", stack(means, d)},
		{"covariances", stack(covariances, matrixShape(d, axisAligned)...)},
	}
	if noise, ok := m.Noise(); ok {
		encoded = append(encoded, field{"noise", fields{{"weight", noise.Weight}, {"min", noise.Min}, {"max", noise.Max}}})
	}
	return encoded
}

// decodeMixture takes K and d from the means.
func decodeMixture(o object) *mixture.Mixture {
	structure, err := mixture.ParseStructure(o.text("covariance"))
	o.check("covariance", err)
	shape := o.shape("means")
	switch {
	case len(shape) != 2 || size(shape) == 0:
		o.failf("means", "is %s, but must be K × d: a list of numbers for each component", describeShape(shape))
	case shape[0] > rows.MaxComponents || shape[1] > rows.MaxColumns:
		o.failf("means", "is %s, past the limit of %d components and %d columns", describeShape(shape), rows.MaxComponents, rows.MaxColumns)
	}
	if !o.ok() {
		return nil
	}
	k, d := shape[0], shape[1]
	weights, means := o.numbers("weights", k), o.items("means", k, d)
	covariances := o.items("covariances", k, matrixShape(d, structure.AxisAligned())...)
	var noise mixture.Noise
	if o.has("noise") {
		box := o.object("noise")
		noise = mixture.Noise{Weight: box.number("weight"), Min: box.numbers("min", d), Max: box.numbers("max", d)}
	}

	var m *mixture.Mixture
	switch {
	case !o.ok():
	case o.has("noise"):
		m, *o.err = mixture.NewWithNoise(structure, weights, means, covariances, noise)
	default:
		m, *o.err = mixture.New(structure, weights, means, covariances)
	}
	return m
}
