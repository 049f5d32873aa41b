package figure

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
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

	// Density is the model itself, if the mixture only holds the moments of its clusters. Colours,
	// curves, contours and regions then follow it, and each of its components has an ellipse.
	Density *mixture.Composite

	// Clusters are the names of the clusters; nil numbers them.
	Clusters []string
}

func (d Data) cluster(k int) string {
	switch {
	case k == mixture.NoiseCluster:
		return "noise"
	case d.Clusters == nil:
		return fmt.Sprint("cluster ", k)
	}
	return d.Clusters[k]
}

// density returns what scores the rows.
func (d Data) density(m *mixture.Mixture) *mixture.Composite {
	if d.Density != nil {
		return d.Density
	}
	c, _ := mixture.Compose(m) // it takes any Mixture
	return c
}

// numericColumns returns those of the mixture's columns that are not categories.
func (d Data) numericColumns(m *mixture.Mixture) []int {
	columns := d.density(m).Parts().Encoding.Columns()
	return lists.Where(len(columns), func(j int) bool { return !columns[j].IsCategorical() })
}

// marginal returns the density of the columns that are to be the axes of a figure.
func (d Data) marginal(m *mixture.Mixture, axes ...int) (*mixture.Composite, error) {
	numeric := d.numericColumns(m)
	for _, j := range axes {
		if j >= 0 && j < m.Dim() && !slices.Contains(numeric, j) {
			return nil, fmt.Errorf("%q is categorical, so it cannot be an axis", d.name(j))
		}
	}
	return d.density(m).Marginal(axes...)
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

// check reports whether the data suit the mixture.
func (d Data) check(m *mixture.Mixture) error {
	if m == nil {
		return errors.New("the mixture is nil")
	}
	if d.Density != nil && (d.Density.Dim() != m.Dim() || d.Density.Len() != m.Len()) {
		return errors.New("the density and the mixture differ in their columns or clusters")
	}
	if d.Names != nil && len(d.Names) != m.Dim() {
		return fmt.Errorf("%d column names for a mixture of %d columns", len(d.Names), m.Dim())
	}
	distinct := lists.Distinct(d.Clusters)
	if d.Clusters != nil && (len(d.Clusters) != m.Len() || len(distinct) != m.Len() || distinct[0] == "") {
		return fmt.Errorf("the %d clusters need a different name each", m.Len())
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
