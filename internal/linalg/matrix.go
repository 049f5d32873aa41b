package linalg

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// DiagonalStride returns the distance between the diagonal entries of either form.
func DiagonalStride(m []float64, d int) int {
	if len(m) == d {
		return 1
	}
	return d + 1
}

// Diagonal returns a copy of the diagonal of either form.
func Diagonal(m []float64, d int) []float64 {
	diagonal := make([]float64, d)
	stride := DiagonalStride(m, d)
	for j := range diagonal {
		diagonal[j] = m[j*stride]
	}
	return diagonal
}

// AddDiagonal adds alpha v to the diagonal of either form, in place.
func AddDiagonal(m []float64, alpha float64, v []float64) {
	stride := DiagonalStride(m, len(v))
	for j, value := range v {
		m[j*stride] += alpha * value
	}
}

// Dense returns a d × d copy of either form.
func Dense(m []float64, d int) []float64 {
	if len(m) != d {
		return slices.Clone(m)
	}
	dense := make([]float64, d*d)
	AddDiagonal(dense, 1, m)
	return dense
}

// Sym returns a copy of either form as a gonum matrix.
func Sym(m []float64, d int) *mat.SymDense {
	return mat.NewSymDense(d, Dense(m, d))
}

// Flatten returns all the entries of s, or just its diagonal.
func Flatten(s mat.Symmetric, diagonal bool) []float64 {
	d := s.SymmetricDim()
	if diagonal {
		m := make([]float64, d)
		for j := range m {
			m[j] = s.At(j, j)
		}
		return m
	}
	m := make([]float64, d*d)
	for i := range d {
		for j := range d {
			m[i*d+j] = s.At(i, j)
		}
	}
	return m
}

// PickRows returns a copy of the given rows of x.
func PickRows(x mat.Matrix, indices []int) *mat.Dense {
	_, d := x.Dims()
	picked := mat.NewDense(len(indices), d, nil)
	for i, row := range indices {
		mat.Row(picked.RawRowView(i), row, x)
	}
	return picked
}
