package experiments

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// check reports a sample whose parts do not agree.
func (s *Sample) check() error {
	if s == nil || s.X == nil || s.X.IsEmpty() {
		return errors.New("the generator returned no rows")
	}
	n, d := s.X.Dims()
	var testRows, testColumns int
	if s.Test != nil {
		if testRows, testColumns = s.Test.Dims(); testColumns != d {
			return fmt.Errorf("the sample's Test has %d columns, and its X has %d", testColumns, d)
		}
	}
	for _, part := range []struct {
		name      string
		got, want int
	}{
		{"Weights", len(s.Weights), n}, {"Labels", len(s.Labels), n}, {"Columns", len(s.Columns), d}, {"Levels", len(s.Levels), d},
		{"TestWeights", len(s.TestWeights), testRows}, {"TestLogDensity", len(s.TestLogDensity), testRows},
	} {
		if part.got != 0 && part.got != part.want {
			return fmt.Errorf("the sample has %d %s, but needs %d", part.got, part.name, part.want)
		}
	}
	return nil
}

// hash returns the SHA-256 of everything in the sample.
func (s *Sample) hash() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %d %d", s.Columns, s.Components, s.Labels)
	if s.Levels != nil {
		fmt.Fprintf(h, "%q", s.Levels)
	}
	var buffer []byte
	write := func(values []float64) {
		buffer = binary.LittleEndian.AppendUint64(buffer[:0], uint64(len(values)))
		buffer, _ = binary.Append(buffer, binary.LittleEndian, values) // fails only for other types
		h.Write(buffer)
	}
	for _, x := range []*mat.Dense{s.X, s.Test} {
		for i := 0; x != nil && i < x.RawMatrix().Rows; i++ {
			write(x.RawRowView(i))
		}
		write(nil)
	}
	write(s.Weights)
	write(s.TestWeights)
	write(s.TestLogDensity)
	return hex.EncodeToString(h.Sum(nil))
}

// clone returns a copy that shares no memory with s.
func (s *Sample) clone() *Sample {
	c := &Sample{
		X: mat.DenseCopyOf(s.X), Weights: slices.Clone(s.Weights), Columns: slices.Clone(s.Columns),
		Labels: slices.Clone(s.Labels), Components: s.Components,
		TestWeights: slices.Clone(s.TestWeights), TestLogDensity: slices.Clone(s.TestLogDensity),
	}
	if s.Levels != nil {
		c.Levels = collect(s.Levels, slices.Clone)
	}
	if s.Test != nil {
		c.Test = mat.DenseCopyOf(s.Test)
	}
	return c
}
