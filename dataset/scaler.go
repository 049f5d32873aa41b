package dataset

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
)

// A Scaler standardises columns: z = (x - Mean) / Scale.
type Scaler struct {
	Mean  []float64
	Scale []float64 // the standard deviation, or 1 for a constant column
}

// FitScaler finds the mean and standard deviation of each column, over the values that are
// not missing. The variance is divided by their total weight. Nil weights are ones.
func FitScaler(x mat.Matrix, weights []float64) (*Scaler, error) {
	if err := checkRows(x, weights); err != nil {
		return nil, err
	}
	n, d := x.Dims()
	s := &Scaler{Mean: make([]float64, d), Scale: make([]float64, d)}
	totals := make([]float64, d)
	for i := range n {
		w := lists.Weight(weights, i)
		for j := range d {
			if value := x.At(i, j); w > 0 && !math.IsNaN(value) { // Welford's update
				totals[j] += w
				step := value - s.Mean[j]
				s.Mean[j] += step * (w / totals[j])
				s.Scale[j] += w * step * (value - s.Mean[j])
			}
		}
	}
	for j, total := range totals {
		switch s.Scale[j] = math.Sqrt(s.Scale[j] / total); {
		case total == 0:
			return nil, fmt.Errorf("dataset: column %d has no values of positive weight", j+1)
		case s.Scale[j] == 0:
			s.Scale[j] = 1
		case !(s.Scale[j] <= math.MaxFloat64):
			return nil, fmt.Errorf("dataset: the variance of column %d overflows", j+1)
		}
	}
	return s, nil
}

// Apply returns the standardised rows. Missing values stay missing.
func (s *Scaler) Apply(x mat.Matrix) (*mat.Dense, error) {
	return mapColumns(x, len(s.Mean), func(j int, value float64) float64 { return (value - s.Mean[j]) / s.Scale[j] })
}

// Invert returns standardised rows to their own units.
func (s *Scaler) Invert(z mat.Matrix) (*mat.Dense, error) {
	return mapColumns(z, len(s.Mean), func(j int, value float64) float64 { return value*s.Scale[j] + s.Mean[j] })
}

func mapColumns(x mat.Matrix, d int, f func(column int, value float64) float64) (*mat.Dense, error) {
	if err := checkRows(x, nil); err != nil {
		return nil, err
	}
	if _, columns := x.Dims(); columns != d {
		return nil, fmt.Errorf("dataset: the rows have %d columns, and the transform takes %d", columns, d)
	}
	var mapped mat.Dense
	mapped.Apply(func(_, j int, value float64) float64 { return f(j, value) }, x)
	return &mapped, nil
}

func checkRows(x mat.Matrix, weights []float64) error {
	var n, d int
	if dense, isDense := x.(*mat.Dense); x != nil && (!isDense || dense != nil) {
		n, d = x.Dims()
	}
	switch {
	case n == 0 || d == 0:
		return errors.New("dataset: no rows")
	case weights != nil && len(weights) != n:
		return fmt.Errorf("dataset: %d weights for %d rows", len(weights), n)
	}
	for i := range n {
		if w := lists.Weight(weights, i); !(w >= 0 && w <= math.MaxFloat64) {
			return fmt.Errorf("dataset: row %d has the weight %g", i+1, w)
		}
		for j := range d {
			if math.IsInf(x.At(i, j), 0) {
				return fmt.Errorf("dataset: row %d, column %d is infinite", i+1, j+1)
			}
		}
	}
	return nil
}
