package auto

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/sample"
)

const (
	mostIndicators = 256 // limits the columns in which categories are looked at

	// What is left of a Gaussian that loses 2% of its rows or more to a limit has its mean within
	// limitDeviations of it.
	limitDeviations = 2.25
)

// coordinates returns the points in which to look for valleys between components: the numeric
// columns, spread over their cells so that a grid has none, and an indicator for each level of the
// categorical ones. A piled value is missing, unless its component has been cut off there.
func (v *survey) coordinates(space Space, some *sample.Rows, components []int) mat.Matrix {
	type indicator struct {
		column int
		code   float64
	}
	var indicators []indicator
	e := space.Encoding
	columns, sources := e.Columns(), e.Sources()
	for t, codes := range e.Codes() {
		if column := e.Numeric() + t; columns[sources[column]].IsCategorical() && len(indicators)+codes <= mostIndicators {
			for code := range codes - lists.OneIf(codes == 2) {
				indicators = append(indicators, indicator{column, float64(code)})
			}
		}
	}
	if e.Numeric()+len(indicators) == 0 {
		return nil
	}
	cells := make([]float64, some.D)
	for _, j := range sources[:e.Numeric()] {
		cells[j] = max(space.Cells[j], v.steps[j])
	}
	points := mat.NewDense(some.Len(), e.Numeric()+len(indicators), nil)
	row, encoded := make([]float64, some.D), make([]float64, space.width())
	random := rand.New(rand.NewPCG(0, 0))
	for i := range some.Len() {
		copy(row, some.Row(i))
		spreadOverCells(row, cells, columns, random.Uint64())
		e.Encode(encoded, row)
		point := points.RawRowView(i)
		copy(point, encoded[:e.Numeric()])
		for t, at := range indicators {
			if point[e.Numeric()+t] = float64(lists.OneIf(encoded[at.column] == at.code)); math.IsNaN(encoded[at.column]) {
				point[e.Numeric()+t] = math.NaN()
			}
		}
	}
	members := lists.Members(components, slices.Max(components)+1)
	for t, j := range sources[:e.Numeric()] {
		for end, limit := range []float64{v.ranges[j].Min, v.ranges[j].Max} {
			reach := v.overhangs[j][end] * float64(2*end-1)
			if reach == 0 || !slices.Contains(columns[j].Piles, limit) {
				continue
			}
			values, forward := mat.Col(nil, t, points), columns[j].Transform.Forward
			for _, rows := range members {
				if !reaches(lists.Pick(values, rows), forward(limit)) {
					continue
				}
				for _, i := range rows {
					if some.Row(i)[j] == limit {
						points.Set(i, t, forward(limit+reach*math.Abs(random.NormFloat64())))
					}
				}
			}
		}
	}
	return points
}

// reaches reports whether a component's values run up to a limit, or are mostly missing there. If
// they do not, its pile is a zero in excess, which says nothing of where a row lies. It overwrites them.
func reaches(values []float64, limit float64) bool {
	observed := slices.DeleteFunc(values, math.IsNaN)
	if float64(len(observed)) < max(2, (1-stuckShare)*float64(len(values))) {
		return true
	}
	mean, deviation := stat.MeanStdDev(observed, nil)
	return math.Abs(mean-limit) < limitDeviations*deviation
}
