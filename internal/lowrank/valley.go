package lowrank

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

const (
	// A valley falls to this share of the lower peak. Equal Gaussians have one from about 3½ deviations apart.
	valleyLevel = 0.6

	// The halves of a Gaussian are 2.7 deviations apart. Groups within crossing of each other
	// are not side by side, and differ in the directions in which they vary.
	crossing = 2

	// Groups this far apart by their covariances alone share under one row in a thousand.
	otherShape = 8

	// Two real classes often overlap. So pieces are joined only if some class is in leastPieces, or if
	// they are not Gaussian and hold so large a share of the rows that modularity would cut up any class.
	leastPieces, largeShare = 3, 0.4
)

// joinPieces returns labels under which pieces of one class are one. Both the likelihood and the
// modularity gain by cutting up a large class that varies in few directions.
func joinPieces(z linalg.Rect, weights []float64, labels []int, misshapen bool) []int {
	labels = lists.Compact(labels)
	wholes, joined := valleyless(z, weights, members(labels)), slices.Clone(labels)
	if len(wholes) == 1 && !misshapen { // they may as well be Gaussians that overlap
		return labels
	}
	inPieces := func(whole []int) bool { return len(lists.Distinct(lists.Pick(labels, whole))) >= leastPieces }
	tiled := slices.ContainsFunc(wholes, inPieces)
	for _, whole := range wholes {
		if tiled || misshapen && floats.Sum(lists.Pick(weights, whole)) >= largeShare*floats.Sum(weights) {
			for _, i := range whole {
				joined[i] = labels[whole[0]]
			}
		}
	}
	return joined
}

// valleyless joins groups, those with the highest saddle first, until valleys part them all.
func valleyless(z linalg.Rect, weights []float64, groups [][]int) [][]int {
	moments := make([]rows.Moments, len(groups))
	for k, group := range groups {
		moments[k] = momentsOf(z, weights, group)
	}
	levels := linalg.NewRect(len(groups), len(groups))
	measure := func(a, b int) {
		level := saddle(z, weights, [2][]int{groups[a], groups[b]}, moments[a], moments[b])
		levels.Row(a)[b], levels.Row(b)[a] = level, level
	}
	for a := range groups {
		for b := range a {
			measure(a, b)
		}
	}
	for {
		best := floats.MaxIdx(levels.Data)
		if levels.Data[best] <= valleyLevel {
			return slices.DeleteFunc(groups, func(group []int) bool { return group == nil })
		}
		a, b := best/len(groups), best%len(groups)
		groups[a], groups[b], moments[a] = append(groups[a], groups[b]...), nil, moments[a].Merge(moments[b])
		for c, group := range groups {
			before := max(levels.Row(a)[c], levels.Row(b)[c])
			if levels.Row(b)[c], levels.Row(c)[b] = 0, 0; c == a || group == nil {
				continue
			}
			// A piece that the growing whole has come to surround does not cross it.
			if _, distance := discriminant(moments[a], moments[c]); distance < crossing {
				levels.Row(a)[c], levels.Row(c)[a] = before, before
			} else {
				measure(a, c)
			}
		}
	}
}

// discriminant returns Fisher's for two groups, scaled to their pooled deviation, and the distance
// of their means along it. That is +Inf if they have too few rows to tell.
func discriminant(a, b rows.Moments) (axis []float64, distance float64) {
	q := len(a.Mean)
	within := floats.AddTo(make([]float64, q*q), a.Scatter, b.Scatter)
	floats.Scale(1/(a.Count+b.Count), within)
	whiten, _, ok := linalg.Whiten(within, q)
	if !ok {
		return nil, math.Inf(1)
	}
	apart := linalg.Times(whiten, floats.SubTo(make([]float64, q), b.Mean, a.Mean))
	distance = floats.Norm(apart, 2)
	floats.Scale(1/distance, apart)
	return linalg.PullBack(whiten, apart), distance
}

// anyCross reports whether two of the groups are crossing.
func anyCross(z linalg.Rect, weights []float64, groups [][]int) bool {
	var earlier []rows.Moments
	for _, group := range groups {
		m := momentsOf(z, weights, group)
		for _, other := range earlier {
			if _, distance := discriminant(m, other); distance < crossing {
				return true
			}
		}
		earlier = append(earlier, m)
	}
	return false
}

// saddle returns the least density of two groups' rows between their means, along their
// discriminant, as a share of that at the lower mean. It is 0 unless they lie side by side.
func saddle(z linalg.Rect, weights []float64, both [2][]int, a, b rows.Moments) float64 {
	const (
		steps    = 8
		farApart = 8   // deviations, which no pieces of one class are
		reach    = 1.1 // of Epanechnikov's kernel, whose deviation is then half that of the groups
	)
	axis, distance := discriminant(a, b)
	if distance < crossing || distance > farApart || shapeDistance(a, b) > otherShape {
		return 0
	}
	origin := floats.Dot(axis, a.Mean)
	var densities [steps + 1]float64
	for _, i := range slices.Concat(both[:]...) {
		place := linalg.Dot(axis, z.Row(i)) - origin
		for s := range densities {
			u := (place - distance*float64(s)/steps) / reach
			densities[s] += weights[i] * max(0, 1-u*u)
		}
	}
	return floats.Min(densities[1:steps]) / max(min(densities[0], densities[steps]), 1e-300)
}

// shapeDistance returns the part of Bhattacharyya's distance that is due to the covariances of two
// groups, less what chance gives it, or 0 if they have too few rows to tell.
func shapeDistance(a, b rows.Moments) float64 {
	q := len(a.Mean)
	first, second := a.Scale(1/a.Count).Scatter, b.Scale(1/b.Count).Scatter
	mean := floats.AddTo(make([]float64, q*q), first, second)
	floats.Scale(0.5, mean)
	distance := -float64(q*(q+1)) / 16 * (1/a.Count + 1/b.Count)
	for i, covariance := range [][]float64{mean, first, second} {
		_, logDet, ok := linalg.Whiten(covariance, q)
		if !ok {
			return 0
		}
		distance += []float64{0.5, -0.25, -0.25}[i] * logDet
	}
	return distance
}
