package experiments

import (
	"fmt"
	"math"
)

// A footprint is the size of a sample, as far as it decides the memory of a cell.
type footprint struct {
	rows                float64 // fitted and held out
	columns, components int
}

// bytes estimates the memory of one cell. The rows are held twice, since a preparation or a
// method may copy them. Each has about ten numbers besides: labels, predictions and their garbage.
// A covariance is held as itself, its factor and its scatter, in the truth and in the fit.
func (f footprint) bytes() float64 {
	const rowCopies, numbersBesides, covarianceCopies = 2, 10, 6
	d := float64(f.columns)
	return 8 * (f.rows*(rowCopies*d+numbersBesides) + covarianceCopies*float64(f.components)*d*d)
}

// check refuses a sample on which not even one cell at a time can be fitted.
func (f footprint) check(available float64) error {
	if f.bytes() > available {
		return fmt.Errorf("%.0f rows of %d columns need about %.1f GB of memory, which is past this process's limit of %.1f GB; use fewer",
			f.rows, f.columns, f.bytes()/1e9, available/1e9)
	}
	return nil
}

// cellsAtOnce returns how many such cells the memory holds.
func (f footprint) cellsAtOnce(available float64) int {
	return int(max(1, min(available/max(1, f.bytes()), math.MaxInt32)))
}

// A sizedSource makes its rows anew for each draw, and knows how many before it does.
type sizedSource interface{ footprint() footprint }
