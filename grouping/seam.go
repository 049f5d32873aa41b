package grouping

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// A seam is where two adjacent components meet.
type seam struct {
	a, b   int
	cost   float64 // the case for a boundary there: see seamCost
	nested bool
	slope  bool // see markSlopes
}

// measureSeams returns the seam of each adjacent pair. If there is any, it describes the parts.
func (s *scene) measureSeams(ctx context.Context) (seams []seam, err error) {
	volumes := s.volumes()
	for a := range s.parts {
		for b := range a {
			if s.x == nil || s.distance.At(a, b) > adjacent {
				continue
			}
			if seams == nil {
				s.describeParts()
			}
			contrast := math.Abs(s.parts[a].peak - s.parts[b].peak)
			mixing := s.contacts.At(a, b) * (1/volumes[a] + 1/volumes[b])
			seams = append(seams, seam{a, b, s.seamCost(a, b, contrast, mixing), s.nested(a, b, contrast), false})
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if s.dim == 1 {
		s.markSlopes(seams)
	}
	return seams, nil
}

// markSlopes marks the seams within each run of three or more components that make one hill. A single
// column cannot tell so many overlapping clusters from the slopes of a skewed one.
func (s *scene) markSlopes(seams []seam) {
	slope := func(m seam) bool {
		p, q, limit := &s.parts[m.a], &s.parts[m.b], shoulder
		if hostSize*min(p.count, q.count) < max(p.count, q.count) { // the tip of a tail
			limit = clearGap
		}
		return s.distance.At(m.a, m.b) < limit && s.valley(s.axis(m.a, m.b), p, q) < chanceValley
	}
	hills, _ := s.sew(seams, slope)
	pieces := lists.Members(hills, len(hills))
	for i, m := range seams {
		seams[i].slope = len(pieces[hills[m.a]]) >= 3 && slope(m)
	}
}

// describeParts sets the peak and the misfit of each component. A peak is taken per two
// columns, since chance differences between volumes grow with the columns.
func (s *scene) describeParts() {
	for k := range s.parts {
		p := &s.parts[k]
		covariance := floats.ScaleTo(make([]float64, len(s.within)), priorRows/(p.count+priorRows), s.within)
		floats.AddScaled(covariance, p.count/(p.count+priorRows), p.covariance)
		_, logDet := s.whiten(covariance, 0)
		p.peak = (math.Log(p.count) - logDet/2) / max(1, float64(s.dim)/2)
		if p.count > fewRows {
			p.kurtosis, p.skewness = s.misfit(p)
		}
	}
}

// nested reports whether two components describe one place: a core and its halo, two with one
// centre that share their rows, or a cluster and the copies of one of its rows.
func (s *scene) nested(a, b int, contrast float64) bool {
	distance, size := s.distance.At(a, b), min(s.parts[a].count, s.parts[b].count)
	isPoint := func(k int) bool { return s.parts[k].count > fewRows && floats.Max(s.parts[k].covariance) < leastSpread }
	return distance < concentric && contrast > haloContrast ||
		distance < concentric/2 && s.overlap.At(a, b) > sharedRows*size ||
		isPoint(a) != isPoint(b) && contrast > spikeContrast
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
		cost += crossCost * max(0, math.Log(usualOverlap*size/(s.overlap.At(a, b)+leastOverlap)))
	}
	return cost + sizeCost*math.Log(size/usualSize)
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
