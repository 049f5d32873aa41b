package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/atomicfile"
)

// Format is the number of the layout that is written. Keys may be added within a format, and
// are ignored by releases that do not know them; any other change takes a new number.
const Format = 1

// A Model is a result, with the names of the columns that it was fitted to.
type Model struct {
	// Result has the type that its estimator returns, such as *vb.Result. For parameters
	// with no record of a fit, it is a *fit.Outcome whose Weight is zero.
	fit.Result

	Columns []string // nil if they have no names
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
