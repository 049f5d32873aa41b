package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
)

// The routines here do their d³ work in matrix products, on a band of rows at a time.
const (
	blockedFrom = 16 // the least d for which that pays
	band        = 4
)

// factorizeBlocked is factorize. It finds Lᵀ row by row in the upper triangle of l.
func factorizeBlocked(l, cov []float64, d int) bool {
	Transpose(l, cov, d)
	for j := range d {
		// The first row of a band takes the rows above it out of the whole band.
		above, rows := j-j%band, 1
		if above == j {
			above, rows = 0, min(band, d-j)
		}
		addProduct(d, block{l[j*d+j:], rows, d - j}, -1, byColumns(l[above*d+j:], d), l[above*d+j:], j-above)
		row := l[j*d : (j+1)*d]
		if !IsPositive(row[j]) {
			return false
		}
		inverse := 1 / math.Sqrt(row[j])
		row[j] = inverse
		floats.Scale(inverse, row[j+1:])
	}
	lower(l, d)
	return true
}

// invertLowerBlocked is invertLower.
func invertLowerBlocked(l []float64, d int) {
	space := borrow(band * d)
	defer spare.Put(space)
	factors := *space
	for top := 0; top < d; top += band {
		rows := min(band, d-top)
		for r := range rows {
			i := top + r
			floats.ScaleTo(factors[r*d:][:i], -l[i*d+i], l[i*d:][:i])
			clear(l[i*d:][:i])
		}
		// The rows above a strip's first column have only zeros in it.
		for j := 0; j < top; j += kernel.Strip {
			addProduct(d, block{l[top*d+j:], rows, min(kernel.Strip, top-j)}, 1, byRows(factors[j:], d), l[j*d+j:], top-j)
		}
		for r := 1; r < rows; r++ {
			addProduct(d, block{l[(top+r)*d:], 1, top + r}, 1, byRows(factors[r*d+top:], d), l[top*d:], r)
		}
	}
}
