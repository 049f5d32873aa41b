package auto

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// A survey is what a sample of the rows shows of each column.
type survey struct {
	rows     *sample.Rows
	distinct int  // of those rows
	wide     bool // they are too few for full covariances
	inPlace  bool // and only a low-rank fit will read them
	sparse   bool // piles are the rule in them, as zeros are in counts of words, so none is set apart
	weighing weighing

	declared []mixture.Column // as the user has them: numeric, or with levels
	found    []mixture.Column // with the piles and codes that the rows show
	heaps    []float64        // the round number on which each column's values are heaped, or 0

	overhangs [][2]float64 // how far a pile at each end of a column would reach without the limit
	steps     []float64    // of the grid that each column lies on, or 0
	cells     []float64    // the width of a uniform error as large as each column's rounding
	levels    []int        // how many different values each column has
	ranges    []profile.Column
}

// newSurvey looks at some rows of a table.
func newSurvey(ctx context.Context, some *sample.Rows, t *table) (*survey, error) {
	d, ranges, s, wide := some.D, t.ranges(), t.settings, t.wide()
	v := &survey{rows: some, wide: wide, ranges: ranges, declared: make([]mixture.Column, d), heaps: make([]float64, d), overhangs: make([][2]float64, d), steps: make([]float64, d), cells: make([]float64, d), levels: make([]int, d)}
	for j := 0; s.Levels != nil && j < d; j++ {
		v.declared[j].Levels = s.Levels[j]
		if len(s.Levels[j]) > 0 && (ranges[j].Min < 0 || ranges[j].Max >= float64(len(s.Levels[j]))) {
			return nil, rows.Errorf("%v has %d levels, but holds codes from %g to %g", rows.Column(j), len(s.Levels[j]), ranges[j].Min, ranges[j].Max)
		}
	}
	v.found = slices.Clone(v.declared)
	if t.unsurveyed() {
		v.inPlace = true
		if !v.takeLogarithms() {
			v.stretchPiles()
		}
		return v, nil // nothing would read the rest, which costs a third of such a fit
	}
	unique := distinct(some)
	v.distinct = unique.Len()
	described, err := profile.New(ctx, some.Data(), true, s.Threads)
	if err != nil {
		return v, ctx.Err() // the fit names the cause, unless it lies only in the sample
	}
	if v.weighing, err = weighingOf(ctx, some, described, s.Weighting); err != nil {
		return nil, err
	}
	codes, piled := make(strangers, d), 0.0
	for j, variance := range described.Rounding() {
		if s.categorical(j) || ranges[j].Constant() {
			continue
		}
		levels := levelsOf(mat.Col(nil, j, matrixOf(unique)))
		v.steps[j], v.cells[j], v.levels[j] = described.Columns[j].Step, math.Sqrt(12*variance), len(levels)
		if wide {
			continue
		}
		v.heaps[j] = heapOf(levels, described.Columns[j].Step)
		v.found[j].Piles = pilesOf(levels, unique.Len(), v.heaps[j])
		for _, l := range levels {
			piled += l.count * float64(lists.OneIf(slices.Contains(v.found[j].Piles, l.value)))
		}
		for end, limit := range []float64{ranges[j].Min, ranges[j].Max} {
			if slices.Contains(v.found[j].Piles, limit) {
				v.overhangs[j][end] = overhang(levels)
			}
			slices.Reverse(levels)
		}
		for i := 0; isCoded(levels) && i < len(levels); i++ {
			codes[j] = append(codes[j], levels[i].value)
		}
	}
	if v.sparse = piled > mostPiled*float64(unique.Len()); v.sparse {
		v.found = slices.Clone(v.declared)
	}
	if s.Family != "" || s.Covariance != "" || slices.ContainsFunc(s.Transform, isMap) { // these speak of numbers
		return v, nil
	}
	return v, v.takeCodes(ctx, t.data, codes, s.Threads)
}

// plain returns the space that takes the columns as they are declared.
func (v *survey) plain() (Space, error) {
	return newSpace(v.declared, nil, make([]float64, len(v.declared)))
}

// cellSpace returns the space in which no value that is not a point is taken for one.
func (v *survey) cellSpace() (Space, error) {
	space, err := newSpace(v.found, nil, v.heaps)
	space.inPlace = v.inPlace
	return space, err
}

// values returns column j as a transform meets it: spread over its cells, and without its piles.
func (v *survey) values(some *sample.Rows, j int) []float64 {
	values, cell := mat.Col(nil, j, matrixOf(some)), max(v.cells[j], v.heaps[j])
	for i, x := range values {
		if values[i] = x + cell*(math.Mod(float64(i)*math.Phi, 1)-0.5); slices.Contains(v.found[j].Piles, x) {
			values[i] = math.NaN()
		}
	}
	return values
}
