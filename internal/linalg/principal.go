package linalg

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Principal returns the largest eigenvalues of xᵀx, largest first, and their eigenvectors as
// rows, by subspace iteration (Halko, Martinsson and Tropp 2011, algorithm 4.4). Its time is
// in proportion to the size of x, and to count and rounds.
//
// It begins with the rows of guess, which may be none, and with random ones. The answer is
// exact if count is the rank of x or more. Directions in which x does not vary are left out.
func Principal(x Rect, count, rounds int, guess Rect) (values []float64, axes Rect) {
	count = min(count, x.Rows, x.Columns)
	if count == min(x.Rows, x.Columns) {
		rounds = 1
	}
	axes = NewRect(count, x.Columns)
	random := rand.New(rand.NewPCG(1, 1))
	for i := copy(axes.Data, guess.Data); i < len(axes.Data); i++ {
		axes.Data[i] = random.Float64() - 0.5
	}
	for round := range rounds {
		if round > 0 {
			axes = orthonormal(axes.T()).T()
		}
		scores := orthonormal(x.Times(axes.T()))
		if round == rounds-1 {
			scores = orthonormal(scores) // twice is enough
		}
		axes = scores.Cross(x)
	}
	return Orthogonalize(axes)
}

// Orthogonalize returns the eigenvalues of bᵀb, largest first, and their eigenvectors as rows,
// for a b of few rows. Eigenvalues that are lost in rounding error are left out.
func Orthogonalize(b Rect) (values []float64, axes Rect) {
	const lost = 1e-14
	if b.Rows == 0 {
		return nil, b
	}
	all, vectors, ok := Eigen(b.Times(b.T()).Data, b.Rows)
	turn := Rect{Columns: b.Rows}
	for i := b.Rows - 1; ok && i >= 0 && all[i] > lost*all[b.Rows-1]; i-- {
		vector := vectors[i*b.Rows:][:b.Rows]
		floats.Scale(1/math.Sqrt(all[i]), vector)
		values, turn.Data, turn.Rows = append(values, all[i]), append(turn.Data, vector...), turn.Rows+1
	}
	return values, turn.Times(b)
}

// orthonormal returns orthonormal columns with the span of m's, by Cholesky QR. A column that
// depends on earlier ones comes out short.
func orthonormal(m Rect) Rect {
	const ridge = 1e-12
	gram := m.Cross(m).Data
	diagonal := Diagonal(gram, m.Columns)
	AddDiagonal(gram, ridge, diagonal)
	AddDiagonal(gram, 1e-300, slices.Repeat([]float64{1}, m.Columns))
	whiten, _, ok := Whiten(gram, m.Columns)
	if !ok {
		return m
	}
	return m.Times(Square(whiten, m.Columns).T())
}
