package grouping

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/linalg"
)

// A seam is where two neighbouring components meet.
type seam struct {
	a, b int
	cost float64 // the case for a boundary there: see seamCost
	halo bool    // one lies around the other, with the same centre
}

// seams returns the edges that join pieces of one shape.
func (s *scene) seams(ctx context.Context) ([]edge, error) {
	var seams []seam
	var peaks []float64
	volumes := s.volumes()
	for a := range s.parts {
		for b := range a {
			distance := s.distance.At(a, b)
			if s.x == nil || distance > adjacent {
				continue
			}
			if peaks == nil {
				peaks = s.peaks()
			}
			contrast := math.Abs(peaks[a] - peaks[b])
			mixing := s.contacts.At(a, b) * (1/volumes[a] + 1/volumes[b])
			seams = append(seams, seam{a, b, s.seamCost(a, b, contrast, mixing), distance < concentric && contrast > haloContrast})
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if seams == nil {
		return nil, nil
	}
	level := func(m seam) float64 { return min(peaks[m.a], peaks[m.b]) - costInLevel*m.cost }
	slices.SortStableFunc(seams, func(m, n seam) int { return cmp.Compare(level(n), level(m)) })

	// The worst of many true seams looks worse than the worst of a few.
	_, plain := s.sew(seams, peaks, func(m seam) bool { return m.cost < plainSeam && !m.halo })
	limit := seamLimit + limitGrowth*math.Log1p(float64(len(plain)))
	_, all := s.sew(seams, peaks, func(m seam) bool { return m.cost < limit+4*limitError && !m.halo })
	limit = steadiest(all, limit)
	shapes, sewn := s.sew(seams, peaks, func(m seam) bool { return m.cost < limit || m.halo })
	if len(sewn) > 0 {
		tiled := s.tiled(shapes)
		_, sewn = s.sew(seams, peaks, func(m seam) bool { return m.halo || m.cost < limit && tiled[m.a] && tiled[m.b] })
	}

	separation := func(m seam) float64 { return math.Exp((m.cost - limit) / costPerFold) }
	for _, m := range seams {
		s.rejected.SetSym(m.a, m.b, max(separation(m), 1+s.distance.At(m.a, m.b)/10))
	}
	edges := make([]edge, len(sewn))
	for i, m := range sewn {
		if edges[i] = (edge{m.a, m.b, separation(m)}); m.halo {
			edges[i].separation = min(edges[i].separation, s.distance.At(m.a, m.b)/concentric)
		}
	}
	return edges, nil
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

// peaks returns the log density of each component at its mean, less a constant. Each is
// given one more row, of the mean covariance, so that it has a volume.
func (s *scene) peaks() []float64 {
	peaks := make([]float64, len(s.parts))
	for k, p := range s.parts {
		covariance := floats.ScaleTo(make([]float64, len(s.within)), priorRows/(p.count+priorRows), s.within)
		floats.AddScaled(covariance, p.count/(p.count+priorRows), p.covariance)
		_, logDet := s.whiten(covariance, 0)
		peaks[k] = (math.Log(p.count) - logDet/2) / max(1, float64(s.dim)/2)
	}
	return peaks
}

// sew joins along the seams that pass, from the densest down. Two groups stay apart if both
// rise far above the seam: a thin background touches every cluster, and must not join them.
func (s *scene) sew(seams []seam, peaks []float64, passes func(seam) bool) (groups partition, sewn []seam) {
	groups = s.singletons()
	summit := slices.Clone(peaks)
	for _, m := range seams {
		g, h := groups[m.a], groups[m.b]
		if g == h || !passes(m) {
			continue
		}
		rise := min(summit[g], summit[h]) - min(peaks[m.a], peaks[m.b])
		if rise > prominence+peakError/math.Sqrt(min(s.parts[m.a].count, s.parts[m.b].count)) {
			continue
		}
		groups.merge(m.a, m.b)
		summit[g], sewn = max(summit[g], summit[h]), append(sewn, m)
	}
	return groups, sewn
}

// seamCost adds up the signs of a boundary between two components, in the units of valley:
// a valley, a step in the rows per unit of length or in the density, and few neighbours across.
func (s *scene) seamCost(a, b int, contrast, mixing float64) float64 {
	p, q, ax := &s.parts[a], &s.parts[b], s.axis(a, b)
	valley := s.valley(ax, p, q)
	step := math.Abs(math.Log(p.count / ax.spread[0] * ax.spread[1] / q.count))
	steps := stepCost*min(step, largestStep) + contrastCost*min(contrast, largestStep)

	// Down the side of one hill, steps are to be expected.
	steps *= min(1, slopeShare+valley) * min(1, ax.distance()/abutting)
	cost := valley + steps - mixingCost*math.Log((mixing+leastMixing)/usualMixing)

	// Lines that cross have one centre, yet share almost no rows.
	size := 2 / (1/p.count + 1/q.count)
	if ax.distance() < abutting {
		cost += crossCost * max(0, math.Log(usualOverlap*size/(s.overlap.At(a, b)+0.3)))
	}
	return cost + sizeCost*(math.Log(size)-4)
}

// valley returns the depth of the deepest dip in the rows of two components between their
// means, as √peak - √dip. The square root of a count has the same variance at any count.
func (s *scene) valley(ax axis, p, q *part) float64 {
	// The rows are binned, and the bins are smoothed by a Gaussian kernel.
	const binsPerWidth, widths = 8, 3
	width := bandwidth * min(ax.spread[0], ax.spread[1])
	length := max(ax.mean[1]-ax.mean[0], 0) / width
	if !(length < farthest) { // one is a spike, on which no other rows could show a dip
		return 0
	}
	const margin = widths * binsPerWidth
	bins := make([]float64, int(length*binsPerWidth)+2*margin+2)
	for _, c := range []*part{p, q} {
		for i, row := range c.rows {
			t := (linalg.Dot(ax.direction, s.x.RawRowView(row)) - ax.mean[0]) / width
			if at := t*binsPerWidth + margin + 0.5; at >= 0 && at < float64(len(bins)) {
				bins[int(at)] += c.shares[i]
			}
		}
	}
	var kernel [2*margin + 1]float64
	for i := range kernel {
		u := float64(i-margin) / binsPerWidth
		kernel[i] = math.Exp(-u * u / 2)
	}
	counts := make([]float64, len(bins)-2*margin)
	for g := range counts {
		counts[g] = linalg.Dot(kernel[:], bins[g:])
	}
	var depth float64
	for g, count := range counts {
		peak := min(floats.Max(counts[:g+1]), floats.Max(counts[g:]))
		depth = max(depth, math.Sqrt(peak)-math.Sqrt(count))
	}
	return depth
}
