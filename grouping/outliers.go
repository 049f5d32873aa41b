package grouping

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/profile"
)

// drawIn puts the values beyond the bulk of each column on a logarithmic scale. They stay far out,
// and in their order, but no longer turn the differences among the other rows into rounding error.
// It returns which rows have such a value.
func drawIn(x *mat.Dense) (far []bool) {
	n, d := x.Dims()
	far = make([]bool, n)
	some := make([]float64, min(n, profile.BulkRows))
	for j := range d {
		for i := range some {
			some[i] = x.At(i*n/len(some), j)
		}
		middle, reach := profile.Bulk(some)
		for i := range n {
			if offset := x.At(i, j) - middle; math.Abs(offset) > reach {
				x.Set(i, j, middle+math.Copysign(reach*(1+math.Log(math.Abs(offset))-math.Log(reach)), offset))
				far[i] = true
			}
		}
	}
	return far
}

// strays returns the far rows in the tail of a component whose other rows are mostly not far. Even
// when drawn in they would set its shape, so they take no part in the grouping.
func strays(resp *mat.Dense, far []bool) []bool {
	stray := slices.Clone(far)
	if !slices.Contains(far, true) {
		return stray
	}
	_, k := resp.Dims()
	excess := make([]int, k) // of far rows over the others
	for i := range far {
		if owner := floats.MaxIdx(resp.RawRowView(i)); far[i] {
			excess[owner]++
		} else {
			excess[owner]--
		}
	}
	for i := range far {
		stray[i] = far[i] && excess[floats.MaxIdx(resp.RawRowView(i))] < 0
	}
	return stray
}

// setWithin sets the mean covariance. A component with far rows would be all of it, so it counts
// only if every component has some.
func (s *scene) setWithin(far []bool) {
	usual := slices.DeleteFunc(slices.Clone(s.parts), func(p part) bool {
		return p.count == 0 || slices.ContainsFunc(p.rows, func(row int) bool { return far[row] })
	})
	if len(usual) == 0 {
		usual = s.parts
	}
	var total float64
	s.within = make([]float64, len(usual[0].covariance))
	for _, p := range usual {
		floats.AddScaled(s.within, p.count, p.covariance)
		total += p.count
	}
	floats.Scale(1/max(total, faint), s.within)
}
