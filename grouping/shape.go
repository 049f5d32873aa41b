package grouping

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/lists"
)

// shapes returns the edges that join pieces of one shape, and notes the seams that it rejects.
func (s *scene) shapes(seams []seam) []edge {
	level := func(m seam) float64 { return min(s.parts[m.a].peak, s.parts[m.b].peak) - costInLevel*m.cost }
	slices.SortStableFunc(seams, func(m, n seam) int { return cmp.Compare(level(n), level(m)) })

	// The worst of many true seams looks worse than the worst of a few.
	_, plain := s.sew(seams, func(m seam) bool { return m.cost < plainSeam && !m.nested })
	limit := seamLimit + limitGrowth*math.Log1p(float64(len(plain)))
	_, likely := s.sew(seams, func(m seam) bool { return m.cost < limit+4*limitError && !m.nested })
	limit = steadiest(likely, limit)

	shapes, sewn := s.sew(seams, func(m seam) bool { return m.nested || m.slope || m.cost < limit })
	tiled := s.tiled(shapes, sewn, len(plain))
	_, sewn = s.sew(seams, func(m seam) bool { return m.nested || m.slope || m.cost < limit && tiled[m.a] && tiled[m.b] })

	separation := func(m seam) float64 { return math.Exp((m.cost - limit) / costPerFold) }
	for _, m := range seams { // one that was refused for other reasons is in doubt if the two abut
		s.rejected.SetSym(m.a, m.b, max(separation(m), 1+faint+(doubt-1)*s.distance.At(m.a, m.b)/abutting))
	}
	edges := make([]edge, len(sewn))
	for i, m := range sewn {
		if m.nested {
			m.cost = min(m.cost, 0)
		} else if m.slope {
			m.cost = min(m.cost, limit-limitError)
		}
		edges[i] = edge{m.a, m.b, separation(m)}
	}
	return edges
}

// sew joins along the seams that pass, from the densest down. Two groups stay apart if both
// rise far above the seam: a thin background touches every cluster, and must not join them. Nor may
// the tip of a tail, whose few rows leave its height in doubt.
func (s *scene) sew(seams []seam, passes func(seam) bool) (groups lists.Groups, sewn []seam) {
	groups, summit, largest := s.singletons(), make([]float64, len(s.parts)), make([]float64, len(s.parts))
	for k, p := range s.parts {
		summit[k], largest[k] = p.peak, p.count
	}
	for _, m := range seams {
		g, h, p, q := groups[m.a], groups[m.b], &s.parts[m.a], &s.parts[m.b]
		if g == h || !passes(m) {
			continue
		}
		rise := min(summit[g], summit[h]) - min(p.peak, q.peak)
		if rise > prominence+peakError/math.Sqrt(min(p.count, q.count)) || hostSize*min(p.count, q.count) < min(largest[g], largest[h]) {
			continue
		}
		groups.Merge(m.a, m.b)
		summit[g], largest[g], sewn = max(summit[g], summit[h]), max(largest[g], largest[h]), append(sewn, m)
	}
	return groups, sewn
}

// steadiest moves a limit, which is only known to within limitError, into the gap between
// the seams' costs where it most probably lies. A run of similar seams is then not cut in two.
func steadiest(seams []seam, limit float64) float64 {
	costs := []float64{math.Inf(-1), math.Inf(1)}
	for _, m := range seams {
		costs = append(costs, m.cost)
	}
	slices.Sort(costs)
	belief := distuv.Normal{Mu: limit, Sigma: limitError}
	var most float64
	for i, high := range costs[1:] {
		if from, to := belief.CDF(costs[i]), belief.CDF(high); to-from > most {
			most, limit = to-from, belief.Quantile((from+to)/2)
		}
	}
	return limit
}
