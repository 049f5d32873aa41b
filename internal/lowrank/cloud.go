package lowrank

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/sample"
)

const (
	// faintestRoot stands in for the root of a smaller weight, so that such a row keeps its digits.
	faintestRoot = 1e-6

	// Up to copiedRows, the products of all pairs of rows are the cheapest way to their axes, and those need a centred copy.
	copiedRows = 512
)

func rootOf(weight float64) float64 { return max(math.Sqrt(weight), faintestRoot) }

// A group is some rows of a sample, with the mean and the sum of squared deviations of each column.
type group struct {
	members       []int
	mean, squares []float64
	gapped        bool // some value is missing
}

// newGroup describes the members. A column that they all lack has another row's value for its mean.
func newGroup(some *sample.Rows, members []int) group {
	g := group{members: members, mean: make([]float64, some.D), squares: make([]float64, some.D)}
	for j := range g.mean { // sums about a member lose few digits
		g.mean[j] = firstValue(some, members, j)
	}
	sums, y := make([]float64, some.D), make([]float64, some.D)
	present := slices.Repeat([]float64{floats.Sum(lists.Pick(some.Weights, members))}, some.D)
	add := func() {
		for _, i := range members {
			floats.SubTo(y, some.Row(i), g.mean)
			for j := 0; g.gapped && j < len(y); j++ {
				if math.IsNaN(y[j]) {
					y[j], present[j] = 0, present[j]-some.Weights[i]
				}
			}
			floats.AddScaled(sums, some.Weights[i], y)
			linalg.AddProducts(g.squares, some.Weights[i], y, y)
		}
	}
	if add(); floats.HasNaN(sums) {
		clear(sums)
		clear(g.squares)
		g.gapped = true
		add()
	}
	for j, sum := range sums {
		if present[j] > 0 {
			g.mean[j], g.squares[j] = g.mean[j]+sum/present[j], max(0, g.squares[j]-sum*(sum/present[j]))
		}
	}
	return g
}

// firstValue returns the first value in column j among the members, or else among all rows, or else zero.
func firstValue(some *sample.Rows, members []int, j int) float64 {
	for a := range len(members) + some.Len() {
		i := a - len(members)
		if i < 0 {
			i = members[a]
		}
		if x := some.X[i*some.D+j]; !math.IsNaN(x) {
			return x
		}
	}
	return 0
}

// deviation sets y to that of row i from the mean, times the root of its weight, with zero for a missing value.
func (g group) deviation(y []float64, some *sample.Rows, i int) {
	if floats.SubTo(y, some.Row(i), g.mean); some.Weights[i] != 1 {
		floats.Scale(rootOf(some.Weights[i]), y)
	}
	for j := 0; g.gapped && j < len(y); j++ {
		if math.IsNaN(y[j]) {
			y[j] = 0
		}
	}
}

// deviations returns the products of the groups' deviations. Where it can, it leaves the rows in place and
// in their order, which costs only the digits that an offset has already cost them. Otherwise they come
// group after group.
func deviations(some *sample.Rows, groups []group, threads int) linalg.RowProducts {
	firsts, members := []int{0}, make([][]int, len(groups))
	for k, g := range groups {
		firsts, members[k] = append(firsts, firsts[k]+len(g.members)), g.members
	}
	n, gapped := firsts[len(groups)], slices.ContainsFunc(groups, func(g group) bool { return g.gapped })
	if n == some.Len() && n > copiedRows && slices.Min(some.Weights) == 1 && slices.Max(some.Weights) == 1 && !gapped {
		return linalg.RowProducts{X: linalg.Rect{Data: some.X, Rows: n, Columns: some.D}, Groups: members, Threads: threads}
	}
	y := linalg.NewRect(n, some.D)
	_ = parallel.For(context.Background(), threads, len(groups), func(_, k int) error { // nothing can fail
		for a, i := range groups[k].members {
			groups[k].deviation(y.Row(firsts[k]+a), some, i)
		}
		return nil
	})
	return linalg.RowProducts{X: y, Threads: threads}
}
