package linalg

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
)

// Product sets dst = a b, for d × d matrices.
func Product(dst, a, b []float64, d int) {
	clear(dst)
	addProduct(d, block{dst, d, d}, 1, byRows(a, d), b, d)
}

// CrossProduct sets dst = aᵀa, which is exactly symmetric.
func CrossProduct(dst, a []float64, d int) {
	clear(dst)
	addProduct(d, block{dst, d, d}, 1, byColumns(a, d), a, d)
	Mirror(dst, d)
}

// Times returns m u, for an m of either form.
func Times(m, u []float64) []float64 {
	product := make([]float64, len(u))
	if len(m) == len(u) {
		return floats.MulTo(product, m, u)
	}
	Dots(product, u, m)
	return product
}

// PullBack returns whitenᵀ axis: the direction in the data that an axis in the white space measures.
func PullBack(whiten, axis []float64) []float64 {
	d := len(axis)
	direction := make([]float64, d)
	for j, a := range axis {
		if len(whiten) == d {
			direction[j] = a * whiten[j]
		} else {
			AddScaled(direction, a, whiten[j*d:][:j+1])
		}
	}
	return direction
}

// A block is part of a matrix, from its first entry on.
type block struct {
	data          []float64
	rows, columns int
}

// byRows returns a matrix with d columns as a left factor, and byColumns its transpose.
func byRows(m []float64, d int) kernel.Factors    { return kernel.Factors{Data: m, Down: d, Across: 1} }
func byColumns(m []float64, d int) kernel.Factors { return kernel.Factors{Data: m, Down: 1, Across: d} }

// addProduct adds alpha a b to dst, where b has depth rows. Both dst and b lie in matrices
// with d columns.
func addProduct(d int, dst block, alpha float64, a kernel.Factors, b []float64, depth int) {
	if depth == 0 || dst.columns == 0 {
		return
	}
	kernels().Multiply(&kernel.Lines{Data: dst.data, Stride: d, Count: dst.rows, Len: dst.columns},
		alpha, &a, &kernel.Lines{Data: b, Stride: d, Count: depth, Len: dst.columns})
}
