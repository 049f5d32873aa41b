package figure

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// Data are the rows to draw with a mixture. The zero Data draws the mixture alone.
type Data struct {
	X     mat.Matrix // with all the mixture's columns; NaN is missing
	Names []string   // of the columns; nil numbers them

	// Weights are those of the rows; nil means ones. They count in a histogram. Markers do not
	// show them, but rows of weight 0 have none.
	Weights []float64
}

func (d Data) rows() int {
	if dense, ok := d.X.(*mat.Dense); d.X == nil || ok && dense == nil {
		return 0
	}
	n, _ := d.X.Dims()
	return n
}

func (d Data) name(j int) string {
	if d.Names == nil {
		return fmt.Sprint("column ", j)
	}
	return d.Names[j]
}

func (d Data) weight(i int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[i]
}

// check reports whether the data suit the mixture.
func (d Data) check(m *mixture.Mixture) error {
	if m == nil {
		return errors.New("the mixture is nil")
	}
	if d.Names != nil && len(d.Names) != m.Dim() {
		return fmt.Errorf("%d column names for a mixture of %d columns", len(d.Names), m.Dim())
	}
	if d.rows() > 0 {
		if _, columns := d.X.Dims(); columns != m.Dim() {
			return fmt.Errorf("the data have %d columns, but the mixture has %d", columns, m.Dim())
		}
	}
	if d.Weights != nil && len(d.Weights) != d.rows() {
		return fmt.Errorf("%d weights for %d rows", len(d.Weights), d.rows())
	}
	if i := slices.IndexFunc(d.Weights, func(w float64) bool { return w < 0 || !finite(w) }); i >= 0 {
		return rows.Errorf("%v has weight %g", rows.Row(i), d.Weights[i])
	}
	return nil
}
