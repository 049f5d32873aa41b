package modelfile

import (
	"bytes"
	"cmp"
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
func Read(r io.Reader) (*Model, error) {
	o, err := readObject(r)
	if err != nil {
		return nil, err
	}
	return decodeModel(o)
}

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
func (m Model) MarshalJSON() ([]byte, error) {
	if m.Result == nil || m.Common().Mixture == nil {
		return nil, errors.New("there is no model to save")
	}
	var text bytes.Buffer
	document, err := m.encode()
	if err == nil {
		err = document.write(&text, "")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot save the model: %w", err)
	}
	return text.Bytes(), nil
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
func (m Model) encode() (fields, error) {
	if r, ok := m.Result.(*auto.Result); ok {
		return m.encodeAuto(r)
	}
	outcome, density := m.Common(), m.storedDensity()
	document := fields{{"format", Format}}
	if density != nil || hasLaterWeights(m.Result) {
		document[0].value = densityFormat
	}
	if outcome.Method != "" {
		document = append(document, field{"method", outcome.Method})
	}
	document = append(document, field{"covariance", structureOf(outcome.Mixture, density).String()})

	columns := validNames(m.Columns)
	if columns != nil {
		if err := checkColumns(columns, outcome.Mixture.Dim()); err != nil {
			return nil, fmt.Errorf("the list of columns %w", err)
		}
		document = append(document, field{"columns", columns})
	}
	document = append(document, encodeMissing(m.Missing)...)
	if names := validNames(m.Names); names != nil {
		if err := m.CheckNames(names); err != nil {
			return nil, fmt.Errorf("the list of clusters %w", err)
		}
		document = append(document, field{"cluster_names", names})
	}
	document = append(document, encodeMixture(outcome.Mixture)...)

	own, errOwn := encodeResult(m.Result)
	stored, errDensity := encodeDensity(density, outcome.Mixture)
	calibration, err := encodeCalibration(m.Calibration, outcome.Mixture.Dim())
	if err := cmp.Or(errOwn, errDensity, err); err != nil || own == nil && outcome.Weight == 0 {
		return slices.Concat(document, stored, calibration), err
	}
	totals := fields{{"total_weight", outcome.Weight}, {"log_likelihood", outcome.LogLikelihood}}
	return slices.Concat(document, encodeSettings(outcome.Settings), totals, own, stored, encodeStatistics(outcome), encodeOnline(m.Result), encodeRun(outcome, columns), calibration), nil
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

func decodeModel(o object) (*Model, error) {
	format := checkFormat(o)
	if isClassifier(o) {
		o.failf("method", "says that this is a classifier, not one mixture; use gmm classify predict, or LoadClassifier")
	}
	outcome := fit.Outcome{Mixture: decodeMixture(o, format)}
	if !o.ok() {
		return nil, *o.err
	}
	d := outcome.Mixture.Dim()
	model := &Model{Result: &outcome, Columns: decodeColumns(o, d), Missing: decodeMissing(o), Calibration: decodeCalibration(o, d)}
	if o.has("cluster_names") {
		model.Names = get[[]string](o, "cluster_names", "a list of names")
		if err := model.CheckNames(model.Names); err != nil {
			o.failf("cluster_names", "%w", err)
		}
	}
	if o.has("method") {
		outcome.Method = o.text("method")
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
		if model.Result = decodeResult(o, outcome, density); o.ok() && o.has("auto") {
			model.Result = decodeAuto(o, model.Result)
		}
	}
	if !o.ok() {
		return nil, *o.err
	}
	return model, nil
}
