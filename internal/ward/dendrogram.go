package ward

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/lists"
)

// A Dendrogram is the sequence of merges that takes single rows to one cluster.
// It is safe for concurrent use.
type Dendrogram struct {
	rows   int
	merges []merge
}

// A merge joins the clusters that hold rows a and b.
type merge struct {
	a, b int
	cost float64
}

// Cut returns the label of each row when k clusters are left, numbered in order of their
// first rows. k is brought into the range from 1 to the number of rows.
func (t *Dendrogram) Cut(k int) []int {
	parent := lists.UpTo(t.rows)
	root := func(i int) int {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for _, m := range t.merges[:max(0, t.rows-max(k, 1))] {
		a, b := root(m.a), root(m.b)
		parent[max(a, b)] = min(a, b)
	}
	labels, clusters := make([]int, t.rows), 0
	for i, p := range parent {
		if p == i {
			labels[i] = clusters
			clusters++
		} else {
			labels[i] = labels[p]
		}
	}
	return labels
}

// prepare returns a centred copy of x with no missing values, positive weights with a mean
// of 1, and each column's sum of squares.
func prepare(x []float64, d int, given []float64) (points, weights, squares []float64) {
	n := len(x) / d
	weights = slices.Repeat([]float64{1}, n)
	if total := floats.Sum(given); total > 0 {
		const lightest = 1e-9
		for i, w := range given {
			weights[i] = max(w/total*float64(n), lightest)
		}
	}
	points, squares = make([]float64, len(x)), make([]float64, d)
	for j := range d {
		var mean, seen float64
		for i, w := range weights {
			if v := x[i*d+j]; !math.IsNaN(v) {
				seen += w
				mean += w / seen * (v - mean) // exact for a constant column
			}
		}
		for i, w := range weights {
			if v := x[i*d+j] - mean; !math.IsNaN(v) {
				points[i*d+j] = v
				squares[j] += w * v * v
			}
		}
	}
	return points, weights, squares
}

// squaredDistance returns |a - b|² over the entries of a.
func squaredDistance(a, b []float64) float64 {
	b = b[:len(a)]
	var even, odd float64
	j := 1
	for ; j < len(a); j += 2 {
		u, v := a[j-1]-b[j-1], a[j]-b[j]
		even += u * u
		odd += v * v
	}
	if j == len(a) {
		even += (a[j-1] - b[j-1]) * (a[j-1] - b[j-1])
	}
	return even + odd
}

// moveToward moves the centre a by the given share of the way to b.
func moveToward(a, b []float64, share float64) {
	for j, v := range a {
		a[j] += share * (b[j] - v)
	}
}
