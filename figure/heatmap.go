package figure

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/internal/lists"
)

// heatSide is the most cells along a side of a heat map. Larger matrices are averaged in blocks.
const heatSide = 120

// HeatMap draws a matrix as shades, with row 0 at the top and NaN in grey. The axes x and y give the
// labels, and any categories, of the columns and the rows. scale gives the label of the shades and,
// if its Min and Max differ, their range.
func HeatMap(values mat.Matrix, x, y, scale Axis) (*Figure, error) {
	if (Data{X: values}).rows() == 0 {
		return nil, errors.New("the matrix is empty")
	}
	rows, columns := values.Dims()
	if x.Log || y.Log || scale.Log || x.Min != x.Max || y.Min != y.Max || scale.Categories != nil {
		return nil, errors.New("a heat map has no logarithmic axis, a range only for its scale, and categories only for x and y")
	}
	if err := scale.check(); err != nil {
		return nil, err
	}
	if x.Categories != nil && len(x.Categories) != columns || y.Categories != nil && len(y.Categories) != rows {
		return nil, fmt.Errorf("%d row and %d column categories for a %d × %d matrix", len(y.Categories), len(x.Categories), rows, columns)
	}
	f := &Figure{PanelWidth: 290, PanelHeight: 280}
	h := &heat{xs: blockEdges(columns), ys: blockEdges(rows)}
	means := h.average(values)
	if len(means) < rows*columns {
		f.note("The %d × %d matrix is averaged in blocks.", rows, columns)
	}
	shown := slices.DeleteFunc(slices.Clone(means), math.IsNaN)
	if len(shown) == 0 {
		return nil, errors.New("the matrix has no finite value")
	}
	if len(shown) < len(means) {
		f.note("Grey cells have no finite value.")
	}
	scale.flush = true
	low, high := scale.limits(slices.Min(shown), slices.Max(shown))
	f.legend.scale = &colorScale{label: scale.Label, low: low, high: high}
	for _, v := range means {
		h.shades = append(h.shades, f.legend.scale.shade(v))
	}
	x.whole, x.flush = true, true
	y.whole, y.flush, y.inverted = true, true, true
	f.panels = []*panel{{x: x, y: y, plotters: []plot.Plotter{h}}}
	return f, nil
}

// CoClustering draws the probability that each pair of rows shares a cluster. Given labels, one for
// each row, it sorts the rows by them, so that clusters show as blocks.
func CoClustering(probability mat.Matrix, labels []int) (*Figure, error) {
	n := (Data{X: probability}).rows()
	if n == 0 {
		return nil, errors.New("the matrix is empty")
	}
	if _, columns := probability.Dims(); columns != n || labels != nil && len(labels) != n {
		return nil, fmt.Errorf("a %d × %d matrix and %d labels: want a square one, with a label for each row or none", n, columns, len(labels))
	}
	axis := Axis{Label: "row"}
	if labels != nil {
		probability, axis.Label = permuted{probability, lists.Ascending(labels)}, "rows, sorted by cluster"
	}
	return HeatMap(probability, axis, axis, Axis{Label: "probability of the same cluster", Min: 0, Max: 1})
}

// permuted is a square matrix with its rows and columns in another order.
type permuted struct {
	mat.Matrix
	order []int
}

func (p permuted) At(i, j int) float64 { return p.Matrix.At(p.order[i], p.order[j]) }
func (p permuted) T() mat.Matrix       { return mat.Transpose{Matrix: p} }

// heat is the plotter of a heat map.
type heat struct {
	xs, ys []int // where each block of columns and of rows begins, and the last ends
	shades []int // of the blocks, row by row
}

func blockEdges(n int) []int {
	edges := make([]int, min(n, heatSide)+1)
	for i := range edges {
		edges[i] = i * n / (len(edges) - 1)
	}
	return edges
}

// average returns the mean of the finite values in each block, or NaN if it has none.
func (h *heat) average(values mat.Matrix) (means []float64) {
	for row := range len(h.ys) - 1 {
		for column := range len(h.xs) - 1 {
			var sum, n float64
			for i := h.ys[row]; i < h.ys[row+1]; i++ {
				for j := h.xs[column]; j < h.xs[column+1]; j++ {
					if v := values.At(i, j); finite(v) {
						sum, n = sum+v, n+1
					}
				}
			}
			means = append(means, sum/n)
		}
	}
	return means
}

func (h *heat) DataRange() (xmin, xmax, ymin, ymax float64) {
	return -0.5, float64(slices.Max(h.xs)) - 0.5, -0.5, float64(slices.Max(h.ys)) - 0.5
}

func (h *heat) Plot(c draw.Canvas, plt *plot.Plot) {
	place := func(edges []int, to func(float64) vg.Length) (places []vg.Length) {
		for _, e := range edges {
			places = append(places, to(float64(e)-0.5))
		}
		return places
	}
	toX, toY := plt.Transforms(&c)
	fillCells(c, place(h.xs, toX), place(h.ys, toY), h.shades, func(shade int) {
		if shade < 0 {
			c.SetColor(grey(0xAA))
		} else {
			c.SetColor(sequential(float64(shade) / (shades - 1)))
		}
	})
}
