package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func gaussianRect(random *rand.Rand, rows, columns int) Rect {
	m := NewRect(rows, columns)
	for i := range m.Data {
		m.Data[i] = random.NormFloat64()
	}
	return m
}

func denseOf(m Rect) *mat.Dense { return mat.NewDense(m.Rows, m.Columns, m.Data) }

func TestTransposesAndDotsAreGonums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		d := 1 + random.IntN(220)
		a, b := gaussianRect(random, 1+random.IntN(20), d), gaussianRect(random, 1+random.IntN(70), d)
		var want mat.Dense
		want.Mul(denseOf(a), denseOf(b).T())
		require.True(t, mat.EqualApprox(&want, denseOf(a.Dots(b)), 1e-12))
		require.True(t, mat.Equal(denseOf(b).T(), denseOf(b.T())))
	}
}

// The shapes take each way: all eigenvalues, iterating on the matrix, and iterating on its factors.
func TestPrincipalComponentsAreThoseOfTheSVD(t *testing.T) {
	const rank = 5
	random := rand.New(rand.NewPCG(3, 4))
	for _, shape := range [][2]int{{11, 150}, {70, 150}, {200, 150}, {200, 7}} {
		n, d := shape[0], shape[1]
		x := gaussianRect(random, n, rank).Scaled([]float64{1e4, 1e3, 100, 30, 10}).Times(gaussianRect(random, rank, d))
		floats.AddScaled(x.Data, 0.01, gaussianRect(random, n, d).Data)
		weights, roots := make([]float64, d), make([]float64, d)
		for j := range weights {
			roots[j] = 0.5 + random.Float64()
			weights[j] = roots[j] * roots[j]
		}
		var svd mat.SVD
		var left, right mat.Dense
		require.True(t, svd.Factorize(denseOf(x.Scaled(roots)), mat.SVDThin))
		svd.UTo(&left)
		svd.VTo(&right)

		products := RowProducts{X: x, Weights: weights, Threads: 3}
		values, vectors := products.Principal(8, 3, Rect{})
		axes := products.Axes(values, vectors).Scaled(roots)
		for l, singular := range svd.Values(nil)[:rank] {
			assert.InEpsilon(t, singular*singular, values[l], 1e-5, "%v", shape)
			assert.InDelta(t, 1, math.Abs(floats.Dot(vectors.Row(l), mat.Col(nil, l, &left))), 1e-5, "%v", shape)
			assert.InDelta(t, 1, math.Abs(floats.Dot(axes.Row(l), mat.Col(nil, l, &right))), 1e-5, "%v", shape)
		}
		products.Threads = 1
		alone, _ := products.Principal(8, 3, Rect{})
		assert.Equal(t, values, alone)
	}
}

func TestGroupsAreAsGoodAsACentredCopy(t *testing.T) {
	const n, d = 300, 40
	random := rand.New(rand.NewPCG(5, 6))
	x, groups := gaussianRect(random, n, d), make([][]int, 3)
	for i := range n {
		k := random.IntN(len(groups))
		groups[k] = append(groups[k], i)
		floats.AddConst(1e4*float64(k), x.Row(i))
	}
	centred := x.Clone()
	for _, members := range groups {
		for _, i := range members {
			for _, other := range members {
				floats.AddScaled(centred.Row(i), -1/float64(len(members)), x.Row(other))
			}
		}
	}
	want, _ := RowProducts{X: centred}.Principal(d, 2, Rect{})
	got, _ := RowProducts{X: x, Groups: groups}.Principal(d, 2, Rect{})
	assert.InEpsilonSlice(t, want, got, 1e-7)
}
