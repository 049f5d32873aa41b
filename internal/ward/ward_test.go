package ward

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/rows"
)

var builders = map[string]func([]float64, int, []float64) *Dendrogram{"Ward": Tree, "Gaussian": GaussianTree}

func TestCutsAgreeWithR(t *testing.T) {
	var cases []struct {
		D              int
		X              []float64
		Ward, Gaussian [][]int // for k = 2, 3, ...
	}
	text, err := os.ReadFile("testdata/peers.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		ward, gaussian := Tree(c.X, c.D, nil), GaussianTree(c.X, c.D, nil)
		for i := range c.Ward {
			assert.True(t, slices.Equal(c.Ward[i], ward.Cut(i+2)), "Ward, d=%d, k=%d", c.D, i+2)
			assert.True(t, slices.Equal(c.Gaussian[i], gaussian.Cut(i+2)), "Gaussian, d=%d, k=%d", c.D, i+2)
		}
	}
}

func randomTable(rng *rand.Rand, n, d int) []float64 {
	x := make([]float64, n*d)
	for i := range x {
		x[i] = rng.NormFloat64() + float64(3*((i/d%5*(i%d+1))%4))
	}
	return x
}

// greedyTree tries every pair at every step.
func greedyTree(points, weights []float64, cost func(rows.Moments) float64) *Dendrogram {
	tree, d := &Dendrogram{rows: len(weights)}, len(points)/len(weights)
	clusters := make([]rows.Moments, tree.rows)
	for i, w := range weights {
		clusters[i] = rows.MomentsOf(points[i*d:(i+1)*d], w, false)
	}
	for range tree.rows - 1 {
		best := merge{cost: math.Inf(1)}
		for a, ca := range clusters {
			for b, cb := range clusters[:a] {
				if ca.Count == 0 || cb.Count == 0 {
					continue
				}
				if rise := cost(ca.Merge(cb)) - cost(ca) - cost(cb); rise < best.cost {
					best = merge{a, b, rise}
				}
			}
		}
		clusters[best.a], clusters[best.b] = clusters[best.a].Merge(clusters[best.b]), rows.Moments{}
		tree.merges = append(tree.merges, best)
	}
	return tree
}

func TestTreesAreGreedy(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 16 {
		n, d := 15+rng.IntN(20), 1+rng.IntN(5)
		x, given := randomTable(rng, n, d), make([]float64, n)
		for i := range given {
			given[i] = float64(1 + rng.IntN(1+trial%4))
		}
		points, weights, squares := prepare(x, d, given)
		trace := func(m rows.Moments) float64 { return mat.Trace(mat.NewDense(d, d, m.Scatter)) }
		ward := greedyTree(points, weights, trace)

		points, _ = scaledSVD(points, weights, squares)
		tau := newForest(points, d, weights).tau
		gaussian := greedyTree(points, weights, func(m rows.Moments) float64 {
			det := mat.Det(mat.NewDense(d, d, m.Scatter)) / math.Pow(m.Count, float64(d))
			return m.Count * math.Log(det+(trace(m)+tau)/m.Count)
		})
		for k := 1; k <= n; k++ {
			require.Equal(t, ward.Cut(k), Tree(x, d, given).Cut(k))
			require.Equal(t, gaussian.Cut(k), GaussianTree(x, d, given).Cut(k))
		}
	}
}

func TestAwkwardTables(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	grid := make([]float64, 600)
	for i := range grid {
		grid[i] = 0.1 * float64(rng.IntN(4))
	}
	nan := math.NaN()
	for name, build := range builders {
		assert.Empty(t, build(nil, 2, nil).Cut(1), name)
		assert.Equal(t, []int{0}, build([]float64{1, 2}, 2, nil).Cut(5), name)
		missing := []float64{0, nan, 7, 9, nan, 7, 0.1, nan, 7, 9.1, nan, nan}
		assert.Equal(t, []int{0, 1, 0, 1}, build(missing, 3, nil).Cut(2), name)
		assert.Equal(t, []int{0, 0, 0, 0}, build(missing, 3, []float64{1, 0, 0, 1}).Cut(0), name)
		for _, tree := range []*Dendrogram{build(grid, 3, nil), build(grid, 60, nil), build(make([]float64, 40), 2, nil)} {
			assert.Equal(t, 6, slices.Max(tree.Cut(7)), name)
		}
	}
}

func BenchmarkTrees(b *testing.B) {
	for _, shape := range [][2]int{{150, 4}, {2000, 2}, {2000, 6}, {2000, 13}, {2000, 64}} {
		x := randomTable(rand.New(rand.NewPCG(5, 6)), shape[0], shape[1])
		for name, build := range builders {
			b.Run(fmt.Sprintf("%s/%dx%d", name, shape[0], shape[1]), func(b *testing.B) {
				for b.Loop() {
					build(x, shape[1], nil)
				}
			})
		}
	}
}
