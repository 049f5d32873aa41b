package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
)

// A cut labels each row of a site 0 or 1, as the start of a split, or returns nil. It is
// given the rows with their missing values filled in.
type cut func(s *site, filled *sample.Columns) []int

// space returns the space in which the site's rows have unit variance in every column or,
// if the model depends on the columns' units, in the widest.
func (s *site) space() space {
	d := s.rows.D
	units, floor := linalg.Diagonal(s.whole.Scatter, d), s.Profile.Floor()
	for j := range units {
		units[j] = math.Sqrt(units[j]/s.whole.Count + floor[j])
	}
	if s.CommonScale {
		units = slices.Repeat([]float64{slices.Max(units)}, d)
	}
	return scaledSpace(s.whole.Mean, units)
}

// acrossBestColumn cuts the column whose values fall most clearly into two groups.
func acrossBestColumn(s *site, filled *sample.Columns) []int {
	some, rounding := filled, s.Profile.Rounding()
	if s.rows.Len() > cutRows {
		some = s.rows.Thin(cutRows, s.Seed).Filled(s.whole.Mean).Columns()
	}
	var best struct {
		column           int
		threshold, score float64
	}
	for j := range some.Dim() {
		if threshold, score := twoMeans(some.Column(j), some.Weights, rounding[j]); score > best.score {
			best.column, best.threshold, best.score = j, threshold, score
		}
	}
	return labelAbove(filled.Column(best.column), best.threshold)
}

// acrossLongestAxis cuts across the principal axis of the rows in the site's space.
func acrossLongestAxis(s *site, filled *sample.Columns) []int {
	space := s.space()
	points := space.points(s.rows.Thin(cutRows, s.Seed))
	return s.across(filled, space, principalAxis(points, s.Seed))
}

// acrossFlattestAxis cuts across the direction in which the rows are least peaked, as two
// groups side by side are. It finds groups that lie apart along a short axis, where no
// variance gives them away.
func acrossFlattestAxis(s *site, filled *sample.Columns) []int {
	d := filled.Dim()
	if s.Diagonal || d == 1 || s.rows.Len() < rowsPerColumn*d {
		return nil
	}
	white := space{s.whole.Mean, s.single.Whiten}
	points := white.points(s.rows.Thin(cutRows+cutRowsPerColumn*d, s.Seed))
	return s.across(filled, white, flattestAxis(points, rand.New(rand.NewPCG(s.Seed, 0))))
}

// acrossSideColumns cuts across the principal axis of the side columns, if there are any.
func acrossSideColumns(s *site, _ *sample.Columns) []int {
	side := s.rows.Side
	if side == nil {
		return nil
	}
	side = side.Filled(make([]float64, side.D))
	means, units, columns := make([]float64, side.D), make([]float64, side.D), side.Columns()
	for j := range means {
		means[j], units[j] = stat.PopMeanStdDev(columns.Column(j), side.Weights)
		units[j] = max(units[j], leastSideUnit)
	}
	space := scaledSpace(means, units)
	return s.across(columns, space, principalAxis(space.points(side.Thin(cutRows, s.Seed)), s.Seed))
}

// betweenCoreAndHalo parts the rows near the centre from the rest, as for a tight cluster
// inside a broad one.
func betweenCoreAndHalo(s *site, filled *sample.Columns) []int {
	distances := filled.Distances(s.whole.Mean, s.single.Whiten)
	return labelAbove(distances, linalg.Dot(distances, filled.Weights)/floats.Sum(filled.Weights))
}

// aroundWorstRow parts the row that is farthest from the centre, with the nearest of the
// rows on its side, from the rest.
func aroundWorstRow(s *site, filled *sample.Columns) []int {
	fromCentre := filled.Distances(s.whole.Mean, s.single.Whiten)
	fromWorst := filled.Distances(filled.Row(floats.MaxIdx(fromCentre)), s.single.Whiten)
	var near []float64
	for i, distance := range fromWorst {
		if distance < fromCentre[i] {
			near = append(near, distance)
		} else {
			fromWorst[i] = math.Inf(1)
		}
	}
	if near == nil {
		return nil
	}
	slices.Sort(near)
	return labelAbove(fromWorst, near[min(len(near)-1, int(2*profile.Handful(filled.Dim()))-1)])
}

// across cuts across a direction that is given in some space.
func (s *site) across(filled *sample.Columns, space space, axis []float64) []int {
	values := filled.Project(space.origin, linalg.PullBack(space.whiten, axis))
	threshold, _ := twoMeans(values, filled.Weights, 0)
	return labelAbove(values, threshold)
}

// labelAbove labels the values above the threshold 1. It returns nil if that is all or none.
func labelAbove(values []float64, threshold float64) []int {
	labels, above := make([]int, len(values)), 0
	for i, value := range values {
		label := lists.OneIf(value > threshold)
		labels[i], above = label, above+label
	}
	if above == 0 || above == len(values) {
		return nil
	}
	return labels
}

// twoMeans returns the threshold that best divides the values in two (Otsu 1979), and the
// share of their variance, with the given noise added, that the division explains.
func twoMeans(values, weights []float64, noise float64) (threshold, score float64) {
	low := floats.Min(values)
	width := (floats.Max(values) - low) / (cutBins - 0.5)
	if !(width > 0) || math.IsInf(width, 0) {
		return low, 0
	}
	var counts, sums [cutBins]float64
	var count, sum, squares float64
	for i, value := range values {
		t, w := (value-low)/width, weights[i]
		counts[int(t)%cutBins] += w
		sums[int(t)%cutBins] += w * t
		count, sum, squares = count+w, sum+w*t, squares+w*t*t
	}
	scatter := squares - sum*sum/count + count*noise/width/width
	var leftCount, leftSum float64
	for b := range cutBins - 1 {
		leftCount, leftSum = leftCount+counts[b], leftSum+sums[b]
		excess := leftSum - leftCount*sum/count
		if between := excess * excess * count / (leftCount * (count - leftCount)); between > score*scatter && between <= 2*scatter {
			threshold, score = low+float64(b+1)*width, between/scatter
		}
	}
	return threshold, score
}
