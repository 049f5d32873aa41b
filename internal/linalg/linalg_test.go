package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

var sizes = []int{1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 23, 33, 70}

// randomScatter returns XᵀX for n standard normal rows.
func randomScatter(n, d int) []float64 {
	rng := rand.New(rand.NewPCG(uint64(n), uint64(d)))
	x := mat.NewDense(d, n, nil)
	x.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, x)
	var s mat.SymDense
	s.SymOuterK(1, x)
	return Flatten(&s, false)
}

// inUnits multiplies column j and row j of m by 10^(step (j mod 3)), and returns the
// change in log|m|.
func inUnits(m []float64, d int, step float64) (logDet float64) {
	for i := range d {
		logDet += 2 * step * float64(i%3) * math.Ln10
		for j := range d {
			m[i*d+j] *= math.Pow(10, step*float64(i%3+j%3))
		}
	}
	return logDet
}

func TestWhitenAgreesWithGonum(t *testing.T) {
	for _, d := range sizes {
		cov := randomScatter(2*d+3, d)
		var chol mat.Cholesky
		require.True(t, chol.Factorize(Sym(cov, d)))
		w, logDet, ok := Whiten(cov, d)
		require.True(t, ok)
		assert.InDelta(t, chol.LogDet(), logDet, 1e-11)

		var l mat.TriDense
		chol.LTo(&l)
		assert.True(t, mat.EqualApprox(&l, mat.NewDense(d, d, Unwhiten(w, d)), 1e-11), "d=%d", d)
		var precision mat.SymDense
		require.NoError(t, chol.InverseTo(&precision))
		assert.InDeltaSlice(t, Flatten(&precision, false), Gram(w, d), 1e-12)
		x := mat.NewVecDense(d, cov[:d])
		assert.InEpsilon(t, mat.Inner(x, &precision, x), Distance(w, cov[:d], make([]float64, d)), 1e-11)

		want := logDet + inUnits(cov, d, 50)
		_, logDet, ok = Whiten(cov, d)
		require.True(t, ok)
		assert.InDelta(t, want, logDet, 1e-9)
	}
}

func TestWhitenRootAgreesWithWhiten(t *testing.T) {
	for _, d := range sizes {
		root, transposed, cov := randomScatter(4*d, d), make([]float64, d*d), make([]float64, d*d)
		root[d-1]++ // no longer symmetric
		var want mat.Dense
		want.Mul(mat.NewDense(d, d, root), mat.NewDense(d, d, root))
		Product(cov, root, root, d)
		assert.InDeltaSlice(t, want.RawMatrix().Data, cov, 1e-9)

		Transpose(transposed, root, d)
		CrossProduct(cov, transposed, d)
		wantW, wantLogDet, _ := Whiten(cov, d)
		w := make([]float64, d*d)
		logDet, ok := WhitenRoot(w, root, d)
		require.True(t, ok)
		assert.InDelta(t, wantLogDet, logDet, 1e-10)
		assert.InDeltaSlice(t, wantW, w, 1e-10)
	}
}

func TestDiagonalForm(t *testing.T) {
	cov := []float64{3, 15}
	AddDiagonal(cov, 0.5, []float64{2, 2})
	w, logDet, ok := Whiten(cov, 2)
	require.True(t, ok)
	assert.Equal(t, []float64{0.5, 0.25}, w)
	assert.InDelta(t, math.Log(64), logDet, 1e-15)
	assert.Equal(t, []float64{2, 4}, Unwhiten(w, 2))
	assert.Equal(t, []float64{0.25, 0.0625}, Gram(w, 2))
	assert.InDelta(t, 2, Distance(w, []float64{3, 5}, []float64{1, 1}), 0)
	assert.Equal(t, []float64{4, 0, 0, 16}, Flatten(Sym(cov, 2), false))
	assert.Equal(t, cov, Diagonal(Dense(cov, 2), 2))
	assert.Equal(t, cov, Flatten(Sym(cov, 2), true))
}

func TestBadMatricesAreRefused(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, m := range [][]float64{{1, nan}, {inf, 1}, {1, nan, nan, 1}, {1, 0, 0, inf}} {
		_, _, ok := Whiten(m, 2)
		assert.False(t, ok, "%v", m)
		_, _, ok = Eigen(m, 2)
		assert.False(t, ok, "%v", m)
	}
	for _, m := range [][]float64{{1, 0}, {1, 1, 1, 1}, {1, 2, 2, 1}} {
		_, _, ok := Whiten(m, 2)
		assert.False(t, ok, "%v", m)
	}
}

func TestEigenRebuildsTheMatrix(t *testing.T) {
	for _, d := range sizes {
		full := randomScatter(2*d, d)
		for _, m := range [][]float64{full, randomScatter(1, d), Diagonal(full, d), Dense(Diagonal(full, d), d), make([]float64, d*d)} {
			values, vectors, ok := Eigen(m, d)
			require.True(t, ok)
			assert.True(t, slices.IsSorted(values))
			v := mat.NewDense(d, d, vectors)
			var rebuilt, identity mat.Dense
			rebuilt.Product(v.T(), mat.NewDiagDense(d, values), v)
			assert.True(t, mat.EqualApprox(Sym(m, d), &rebuilt, 1e-11), "d=%d", d)
			identity.Mul(v, v.T())
			assert.True(t, mat.EqualApprox(Sym(slices.Repeat([]float64{1}, d), d), &identity, 1e-13), "d=%d", d)
		}
	}
}

func TestEigenKeepsSmallValuesInMixedUnits(t *testing.T) {
	for _, d := range sizes {
		m := randomScatter(2*d+3, d)
		inUnits(m, d, 6)
		_, logDet, _ := Whiten(m, d)
		values, _, ok := Eigen(m, d)
		require.True(t, ok)
		assert.InDelta(t, logDet, LogProduct(values), 1e-9, "d=%d", d)
	}
}

func BenchmarkFactorizations(b *testing.B) {
	for _, d := range []int{2, 4, 7, 8, 13, 64, 128, 512} {
		m, w, gram := randomScatter(2*d, d), make([]float64, d*d), make([]float64, d*d)
		b.Run(fmt.Sprint("Gram/", d), func(b *testing.B) {
			for b.Loop() {
				GramTo(gram, w, d)
			}
		})
		b.Run(fmt.Sprint("Whiten/", d), func(b *testing.B) {
			for b.Loop() {
				WhitenTo(w, m, d)
			}
		})
		b.Run(fmt.Sprint("Eigen/", d), func(b *testing.B) {
			for b.Loop() {
				Eigen(m, d)
			}
		})
	}
}
