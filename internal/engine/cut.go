package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/sample"
)

// A cut labels each row of a site 0 or 1, as the start of a split, or returns nil. It is
// given the rows with their missing values filled in.
type cut func(s *site, filled *sample.Rows) []int

// cutRows is how many rows are enough to compare directions.
const cutRows = 600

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
func acrossBestColumn(s *site, filled *sample.Rows) []int {
	some, rounding := filled.Thin(cutRows, s.Seed), s.Profile.Rounding()
	values := make([]float64, some.Len())
	var best struct {
		column           int
		threshold, score float64
	}
	for j := range some.D {
		for i := range values {
			values[i] = some.X[i*some.D+j]
		}
		if threshold, score := twoMeans(values, some.Weights, rounding[j]); score > best.score {
			best.column, best.threshold, best.score = j, threshold, score
		}
	}
	return labelAbove(project(filled, func(row []float64) float64 { return row[best.column] }), best.threshold)
}

// acrossLongestAxis cuts across the principal axis of the rows in the site's space.
func acrossLongestAxis(s *site, filled *sample.Rows) []int {
	space := s.space()
	points := space.points(filled.Thin(cutRows, s.Seed))
	return s.across(filled, space, principalAxis(points, s.Seed))
}

// acrossFlattestAxis cuts across the direction in which the rows are least peaked, as two
// groups side by side are. It finds groups that lie apart along a short axis, where no
// variance gives them away.
func acrossFlattestAxis(s *site, filled *sample.Rows) []int {
	d := filled.D
	if s.Diagonal || d == 1 || filled.Len() < 4*d {
		return nil
	}
	white := space{s.whole.Mean, s.single.Whiten}
	points := white.points(filled.Thin(cutRows+30*d, s.Seed))
	return s.across(filled, white, flattestAxis(points, rand.New(rand.NewPCG(s.Seed, 0))))
}

// betweenCoreAndHalo parts the rows near the centre from the rest, as for a tight cluster
// inside a broad one.
func betweenCoreAndHalo(s *site, filled *sample.Rows) []int {
	distances := s.distances(filled, s.whole.Mean)
	return labelAbove(distances, linalg.Dot(distances, filled.Weights)/floats.Sum(filled.Weights))
}

// aroundWorstRow parts the row that is farthest from the centre, with the nearest of the
// rows on its side, from the rest.
func aroundWorstRow(s *site, filled *sample.Rows) []int {
	fromCentre := s.distances(filled, s.whole.Mean)
	fromWorst := s.distances(filled, filled.Row(floats.MaxIdx(fromCentre)))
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
	return labelAbove(fromWorst, near[min(len(near)-1, 2*filled.D+8)])
}

// distances returns the squared Mahalanobis distance of each row from a point.
func (s *site) distances(filled *sample.Rows, point []float64) []float64 {
	return project(filled, func(row []float64) float64 { return linalg.Distance(s.single.Whiten, row, point) })
}

// across cuts across a direction that is given in some space.
func (s *site) across(filled *sample.Rows, space space, axis []float64) []int {
	d := filled.D
	direction := make([]float64, d) // whitenᵀ axis
	for j, a := range axis {
		if len(space.whiten) == d {
			direction[j] = a * space.whiten[j]
		} else {
			linalg.AddScaled(direction, a, space.whiten[j*d:][:j+1])
		}
	}
	values := project(filled, func(row []float64) (sum float64) {
		for j, x := range row {
			sum += direction[j] * (x - space.origin[j])
		}
		return sum
	})
	threshold, _ := twoMeans(values, filled.Weights, 0)
	return labelAbove(values, threshold)
}

func project(some *sample.Rows, f func(row []float64) float64) []float64 {
	values := make([]float64, some.Len())
	for i := range values {
		values[i] = f(some.Row(i))
	}
	return values
}

// labelAbove labels the values above the threshold 1. It returns nil if that is all or none.
func labelAbove(values []float64, threshold float64) []int {
	labels, above := make([]int, len(values)), 0
	for i, value := range values {
		if value > threshold {
			labels[i] = 1
			above++
		}
	}
	if above == 0 || above == len(values) {
		return nil
	}
	return labels
}

// twoMeans returns the threshold that best divides the values in two (Otsu 1979), and the
// share of their variance, with the given noise added, that the division explains.
func twoMeans(values, weights []float64, noise float64) (threshold, score float64) {
	const bins = 64
	low := floats.Min(values)
	width := (floats.Max(values) - low) / (bins - 0.5)
	if !(width > 0) || math.IsInf(width, 0) {
		return low, 0
	}
	var counts, sums [bins]float64
	var count, sum, squares float64
	for i, value := range values {
		t, w := (value-low)/width, weights[i]
		counts[int(t)%bins] += w
		sums[int(t)%bins] += w * t
		count, sum, squares = count+w, sum+w*t, squares+w*t*t
	}
	scatter := squares - sum*sum/count + count*noise/width/width
	var leftCount, leftSum float64
	for b := range bins - 1 {
		leftCount, leftSum = leftCount+counts[b], leftSum+sums[b]
		excess := leftSum - leftCount*sum/count
		if between := excess * excess * count / (leftCount * (count - leftCount)); between > score*scatter && between <= 2*scatter {
			threshold, score = low+float64(b+1)*width, between/scatter
		}
	}
	return threshold, score
}
