package dataset

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gmm/gmm/dataset/internal/format"
)

// A store is a sequence of numbers that is written once and then read, from several
// goroutines, in any order.
type store interface {
	add(values []float64) error
	read(dst []float64, first int) error
}

type memoryStore []float64

func (m *memoryStore) add(values []float64) error {
	*m = append(format.Reserve(*m, len(values)), values...)
	return nil
}

func (m *memoryStore) read(dst []float64, first int) error {
	copy(dst, (*m)[first:])
	return nil
}

// A diskStore is read with plain reads. Mapping the file would be no faster, and would count
// all of it as the process's memory.
type diskStore struct {
	file   *os.File
	offset int64
}

func (d diskStore) add(values []float64) error {
	if _, err := d.file.Write(format.Bytes(values)); err != nil {
		return fmt.Errorf("cannot store the rows (set TMPDIR to a folder with room): %w", err)
	}
	return nil
}

func (d diskStore) read(dst []float64, first int) error {
	_, err := d.file.ReadAt(format.Bytes(dst), d.offset+8*int64(first))
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: the file has been cut short since it was opened", d.file.Name())
	}
	return err
}
