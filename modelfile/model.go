package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/atomicfile"
	"github.com/gmm/gmm/mixture"
)

// Format is the number of the layout that is written wherever it can express the model; the others
// have format 2. Keys may be added within a format, and are ignored by releases that do not know
// them; any other change takes a new number.
const Format = 1

// A Model is a result, with the names of the columns that it was fitted to.
type Model struct {
	// Result has the type that its estimator returns, such as *vb.Result. For parameters
	// with no record of a fit, it is a *fit.Outcome or a *Parameters, whose Weight is zero.
	fit.Result

	Columns []string // nil if they have no names
	Names   []string // of the clusters; likewise

	// Missing has the codes that marked a missing value in those columns, as dataset.Options.Missing does.
	Missing []string

	Calibration *Calibration // nil unless one was saved with the model
}

// Load reads the model in a file.
func Load(path string) (*Model, error) { return fromFile(path, Read) }

// Read reads a model. An error names the key that is at fault.
func Read(r io.Reader) (*Model, error) { return read(r, decodeModel) }

// Save writes the model to a file, whole or not at all.
func (m Model) Save(path string) error { return atomicfile.Write(path, m.Write) }

// Write writes the model, or nothing if it cannot be saved.
func (m Model) Write(w io.Writer) error {
	text, err := m.MarshalJSON()
	if err != nil {
		return err
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

// MarshalJSON lets a model be part of a larger document.
func (m Model) MarshalJSON() (_ []byte, err error) {
	if m.Result == nil || m.Common().Mixture == nil {
		return nil, errors.New("there is no model to save")
	}
	defer catch(&err, "cannot save the model: ")
	return m.encode().marshal(), nil
}

// UnmarshalJSON is Read for a model that is part of a larger document.
func (m *Model) UnmarshalJSON(text []byte) error {
	read, err := Read(bytes.NewReader(text))
	if err == nil {
		*m = *read
	}
	return err
}

func fromFile[T any](path string, read func(io.Reader) (T, error)) (value T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer func() { _ = file.Close() }() // it was only read
	if value, err = read(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return value, err
}

// encode lays out the whole file: the parameters first, and the long lists last.
func (m Model) encode() fields {
	if r, ok := m.Result.(*auto.Result); ok {
		return m.encodeAuto(r)
	}
	outcome, density, format := m.Common(), m.storedDensity(), Format
	if density != nil || hasLaterWeights(m.Result) {
		format = densityFormat
	}
	columns := validNames(m.Columns)
	if err := checkNames(columns, outcome.Mixture.Dim(), "column"); columns != nil && err != nil {
		failf("the list of columns %w", err)
	}
	if err := m.CheckNames(validNames(m.Names)); len(m.Names) > 0 && err != nil {
		failf("the list of clusters %w", err)
	}
	document := append(fields{
		{"format", format}, when(outcome.Method != "", "method", outcome.Method), {"covariance", structureOf(outcome.Mixture, density).String()},
		encodeNames("columns", columns), encodeNames("missing", m.Missing), encodeNames("cluster_names", m.Names),
	}, encodeMixture(outcome.Mixture)...)

	own, stored, calibration := encodeResult(m.Result), encodeDensity(density, outcome.Mixture), encodeCalibration(m.Calibration, outcome.Mixture.Dim())
	if own == nil && outcome.Weight == 0 {
		return slices.Concat(document, stored, calibration)
	}
	totals := fields{encodeSettings(outcome.Settings), {"total_weight", outcome.Weight}, {"log_likelihood", outcome.LogLikelihood}}
	return slices.Concat(document, totals, own, stored, encodeStatistics(outcome), encodeOnline(m.Result), encodeRun(outcome, columns), calibration)
}

// checkFormat returns the format of a file, which is 1 if it does not say.
func checkFormat(o object) int {
	if !o.has("format") {
		return Format
	}
	format := o.number("format")
	if format != Format && format != densityFormat {
		o.failf("format", "is %g, but this release reads only formats %d and %d", format, Format, densityFormat)
	}
	return int(format)
}

func decodeModel(o object) *Model {
	format := checkFormat(o)
	if isClassifier(o) {
		o.failf("method", "says that this is a classifier, not one mixture; use gmm classify predict, or LoadClassifier")
	}
	outcome := fit.Outcome{Mixture: decodeMixture(o, format), Method: optional(o, "method", o.text)}
	d := outcome.Mixture.Dim()
	model := &Model{Result: &outcome, Columns: decodeColumns(o, d), Missing: decodeMissing(o), Calibration: decodeCalibration(o, d)}
	model.Names = optional(o, "cluster_names", o.names)
	if err := model.CheckNames(model.Names); model.Names != nil && err != nil {
		o.failf("cluster_names", "%w", err)
	}
	var density mixture.Density
	if format == densityFormat && (o.has("density") || !o.has("posterior")) {
		density = decodeDensity(o, outcome.Mixture)
		model.Result = &Parameters{Outcome: outcome, Model: density}
	}
	// Without these keys the file is from another tool, and only its parameters are taken.
	if o.has("total_weight") || o.has("posterior") {
		outcome.Weight, outcome.LogLikelihood = o.positive("total_weight"), o.number("log_likelihood")
		outcome.Settings = decodeSettings(o)
		decodeRun(o, &outcome)
		decodeOnline(o, &outcome)
		if model.Result = decodeResult(o, outcome, density); o.has("auto") {
			model.Result = decodeAuto(o, model.Result)
		}
	}
	return model
}
