package linalg

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/parallel"
)

// RowProducts is the matrix X diag(Weights) Xᵀ, of the inner products of some rows.
type RowProducts struct {
	X       Rect
	Weights []float64 // of the columns; nil means ones
	Groups  [][]int   // if not nil, they part the rows, and each counts as its deviation from its group's mean
	Threads int       // at most, or 0 for all cores
}

// Principal returns the count largest eigenvalues, largest first, and their eigenvectors as rows,
// by subspace iteration and Nyström's approximation (Halko, Martinsson and Tropp 2011, algorithms
// 4.4 and 5.5). Its time is at most in proportion to the size of X, and to count and rounds.
//
// It begins with the rows of guess, which may be none, and with random ones. The answer is
// exact if count is the rank of X or more. Directions in which X does not vary are left out.
func (g RowProducts) Principal(count, rounds int, guess Rect) (values []float64, vectors Rect) {
	const cheapRounds = 4
	n := g.X.Rows
	if count = min(count, n, g.X.Columns); count == 0 {
		return nil, Rect{Columns: n}
	}
	times := g.times
	if g.Cheap(count, rounds) {
		whole := g.Whole()
		if 2*n <= 3*count {
			return leading(whole, count)
		}
		rounds = max(rounds, cheapRounds)
		times = func(dst, u Rect) Rect { return g.of(whole).combine(dst, u).Dots(u) }
	} else if count == min(n, g.X.Columns) {
		rounds = min(rounds, 2)
	}
	vectors, spare := NewRect(count, n), NewRect(count, n)
	random := rand.New(rand.NewPCG(1, 1))
	for i := copy(vectors.Data, guess.Data); i < len(vectors.Data); i++ {
		vectors.Data[i] = random.Float64() - 0.5
	}
	for round := range rounds {
		if round > 0 {
			vectors, spare = g.of(vectors).combine(spare, whitener(g.of(vectors).Whole())), vectors
		}
		core := times(spare, vectors)
		g.of(spare).combine(vectors, whitener(core))
	}
	return g.of(vectors).orthogonalize()
}

// of returns the plain products of other rows, on as many threads.
func (g RowProducts) of(x Rect) RowProducts { return RowProducts{X: x, Threads: g.Threads} }

// Cheap reports whether the matrix itself costs less than such an iteration, and is no larger than X.
// More eigenvalues then cost next to nothing.
func (g RowProducts) Cheap(count, rounds int) bool {
	return g.Groups == nil && g.X.Rows <= min(4*count*rounds, g.X.Columns)
}

// Axes returns Xᵀv/√λ for each eigenvalue λ and its eigenvector v. Without weights, those are the
// principal axes of X.
func (g RowProducts) Axes(values []float64, vectors Rect) Rect {
	scaled := vectors.Clone()
	for l := range scaled.Rows {
		floats.Scale(1/math.Sqrt(values[l]), scaled.Row(l))
	}
	return g.combine(NewRect(scaled.Rows, g.X.Columns), scaled)
}

// Whole returns the matrix, of which it computes just over half. There must be no Groups.
func (g RowProducts) Whole() Rect {
	n := g.X.Rows
	m := NewRect(n, n)
	g.inBands(n, pieceRows, func(from, to int) {
		band := m.Slice(from, n).lines()
		band.Data, band.Len = band.Data[from:], to-from
		addDots(band, g.X.Slice(from, n), g.X.Slice(from, to), g.Weights)
	})
	Mirror(m.Data, n)
	return m
}

// combine sets product to u X, and returns it. With Groups it centres u.
func (g RowProducts) combine(product, u Rect) Rect {
	clear(product.Data)
	g.centre(u)
	g.inBands(g.X.Columns, 16*kernel.Vector, func(from, to int) {
		Multiply(product.band(from, to), 1, byRows(u.Data, u.Columns), g.X.band(from, to))
	})
	return product
}

// times sets dst to u A, for the matrix A, and returns u A uᵀ.
func (g RowProducts) times(dst, u Rect) (core Rect) {
	axes := g.combine(NewRect(u.Rows, g.X.Columns), u)
	core = RowProducts{X: axes, Weights: g.Weights, Threads: g.Threads}.Whole()
	if g.Weights != nil {
		axes = axes.Scaled(g.Weights)
	}
	g.Along(axes).transposeTo(dst)
	g.centre(dst)
	return core
}

// Along returns X axesᵀ, without the Weights and the Groups.
func (g RowProducts) Along(axes Rect) Rect {
	product, byColumn := NewRect(g.X.Rows, axes.Rows), axes.T()
	g.inBands(g.X.Rows, 8*kernel.Vector, func(from, to int) { product.Slice(from, to).AddProduct(1, g.X.Slice(from, to), byColumn) })
	return product
}

// centre overwrites each row of u with its deviations from the means of the Groups. That is a
// symmetric projection Q, so u (Q X) = (u Q) X, and X itself need not be centred.
func (g RowProducts) centre(u Rect) {
	for l := range u.Rows {
		row := u.Row(l)
		if len(g.Groups) == 1 {
			floats.AddConst(-floats.Sum(row)/float64(len(row)), row)
			continue
		}
		for _, members := range g.Groups {
			var mean float64
			for _, i := range members {
				mean += row[i]
			}
			mean /= float64(len(members))
			for _, i := range members {
				row[i] -= mean
			}
		}
	}
}

// inBands calls f on stretches of [0, n), which do not depend on the number of threads.
func (g RowProducts) inBands(n, width int, f func(from, to int)) {
	_ = parallel.For(context.Background(), g.Threads, (n+width-1)/width, func(_, i int) error { // nothing can fail
		f(i*width, min(n, (i+1)*width))
		return nil
	})
}

// Orthogonalize returns the eigenvalues of bᵀb, largest first, and their eigenvectors as rows,
// for a b of few rows. Eigenvalues that are lost in rounding error are left out.
func Orthogonalize(b Rect) (values []float64, axes Rect) {
	return RowProducts{X: b, Threads: 1}.orthogonalize()
}

func (g RowProducts) orthogonalize() (values []float64, axes Rect) {
	values, vectors := leading(g.Whole(), g.X.Rows)
	return values, g.Axes(values, vectors)
}

// leading returns up to count eigenvalues of a symmetric matrix that stand above its rounding
// error, largest first, and their eigenvectors as rows.
func leading(m Rect, count int) (values []float64, vectors Rect) {
	const lost = 1e-14
	vectors.Columns = m.Rows
	if m.Rows == 0 {
		return nil, vectors
	}
	all, each, ok := Eigen(m.Data, m.Rows)
	for i := m.Rows - 1; ok && i >= max(0, m.Rows-count) && all[i] > lost*all[m.Rows-1]; i-- {
		values, vectors.Data, vectors.Rows = append(values, all[i]), append(vectors.Data, each[i*m.Rows:][:m.Rows]...), vectors.Rows+1
	}
	return values, vectors
}

// whitener returns the map that makes rows with these inner products orthonormal, as in Cholesky
// QR. A row that depends on earlier ones comes out short. It overwrites its argument.
func whitener(products Rect) Rect {
	n := products.Rows
	Mirror(products.Data, n)
	diagonal := slices.Clone(Diagonal(products.Data, n))
	floats.AddConst(1e-3*floats.Max(diagonal)/float64(n)+1e-280, diagonal)
	for ridge := 1e-13; ridge < 1; ridge *= 100 {
		AddDiagonal(products.Data, ridge, diagonal)
		if whiten, _, ok := Whiten(products.Data, n); ok {
			return Square(whiten, n)
		}
	}
	return Identity(n)
}
