package profile

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
)

const (
	fewLevels   = 10   // or fewer make a column coarse; a column of codes has at most twice as many
	rowsPerCode = 5    // on average, or the levels may just be a few rows that are repeated
	rareCode    = 0.01 // the share below which a level is an outlier, and no code
	lonelyCodes = 0.05 // the least share of the rows on levels without a neighbour
)

// A Column describes one column of a table.
type Column struct {
	pass.Column

	// Spread and Fine are the width that the column would have if all its values were as
	// dense as the typical ones, and as the densest tenth. Neither outliers nor the gaps
	// between clusters count towards them.
	Spread, Fine float64

	Step      float64 // the spacing of the grid that the values lie on, or 0
	Collinear bool    // a linear function of earlier columns
	PointMass bool    // without a step, yet one value takes a large share of the rows

	mean, deviation float64 // of the sample
	resolution      float64 // the step or, if values repeat without one, their usual gap
	cell            float64 // the step or, if the values are the centres of bins, their usual gap
	coarse          bool    // few levels, or one that dominates
	codeGap         float64 // the widest gap between a few unevenly spaced codes, or 0
	heaviest        float64 // the largest share of the rows that one value has
	median          float64 // of the distinct values
}

// Constant reports whether the column has only one value.
func (c Column) Constant() bool { return c.Min == c.Max }

// Redundant reports whether the column adds no dimension to the ones before it.
func (c Column) Redundant() bool { return c.Constant() || c.Collinear }

func (c Column) redundancy() float64 {
	if c.Redundant() {
		return redundantVariance * c.Fine * c.Fine
	}
	return 0
}

// describe describes column j from some of the rows and its extent over all of them.
func (s *sorter) describe(some *sample.Rows, j int, extent pass.Column, rowWeight float64) (Column, error) {
	c := Column{Column: extent}
	switch {
	case extent.Min > extent.Max:
		return c, errors.New("has no values; leave it out")
	case c.Constant():
		c.mean, c.Spread = c.Min, math.Abs(c.Min)
		if c.Spread < 1e-100 {
			c.Spread = 1
		}
		c.Fine = c.Spread
		return c, nil
	}
	values, weights := s.levels(some, j)
	if len(values) < 2 { // the sample missed the rare values
		values, weights = []float64{c.Min, c.Max}, []float64{1, 1}
	}
	if c.mean, c.deviation = stat.PopMeanStdDev(values, weights); !(c.deviation <= math.MaxFloat64) {
		return c, errors.New("has weighted squares that overflow; divide it or the weights by a constant")
	}

	widths := s.localWidths(values)
	c.Spread, c.Fine = widths[(len(widths)-1)/2], widths[len(widths)/10]
	if c.Spread < 1e-140 {
		return c, errors.New("varies by less than 1e-140, so its variance cannot be represented; rescale it")
	}
	c.Fine = max(c.Fine, 1e-6*c.Spread)

	s.gaps = lists.Resize(s.gaps, len(values)-1)
	gaps := floats.SubTo(s.gaps, values[1:], values[:len(s.gaps)])
	heaviest, total := slices.Max(weights), 0.0
	for _, w := range weights {
		total += w
	}
	repeats := heaviest > 2.5*rowWeight
	if repeats || len(values) >= 8 {
		c.Step = commonStep(gaps)
	}
	if c.resolution, c.cell = c.Step, c.Step; c.Step == 0 && repeats {
		binned := regular(gaps)
		slices.Sort(gaps)
		if c.resolution = gaps[(len(gaps)-1)/2]; binned {
			c.cell = c.resolution
		}
		c.PointMass = heaviest >= max(5*rowWeight, total/10)
	}
	c.coarse, c.heaviest = repeats && (len(values) <= fewLevels || heaviest > total/4), heaviest/total
	c.median = values[len(values)/2]
	if repeats && total >= rowsPerCode*rowWeight*float64(len(values)) {
		c.codeGap = codeGap(values, weights, c.Step)
	}
	return c, nil
}

// codeGap returns the widest gap between the common levels of a column of codes, such as 0, 1,
// 5 and 20, and 0 for any other column. Codes are few, and one that is not rare has no neighbour
// on the grid, which a rounded cluster of measurements would have.
func codeGap(values, weights []float64, step float64) (widest float64) {
	total, lonely := floats.Sum(weights), 0.0
	var common []float64
	for i, value := range values {
		if weights[i] < rareCode*total {
			continue
		}
		if common = append(common, value); len(common) > 1 {
			widest = max(widest, value-common[len(common)-2])
		}
		if (i == 0 || value-values[i-1] > 1.5*step) && (i == len(values)-1 || values[i+1]-value > 1.5*step) {
			lonely += weights[i]
		}
	}
	if len(values) > 2*fewLevels || lonely < lonelyCodes*total {
		return 0
	}
	return widest
}

// localWidths returns, in ascending order, the reciprocal of the density of the sorted
// values in up to 40 windows.
func (s *sorter) localWidths(values []float64) []float64 {
	gaps := len(values) - 1
	window := max(1, gaps/20)
	windows := min(40, gaps)
	s.widths = lists.Resize(s.widths, windows)
	widths := s.widths
	for w := range widths {
		first := w * (gaps - window) / max(1, windows-1)
		widths[w] = (values[first+window] - values[first]) * float64(len(values)) / float64(window)
	}
	s.sort(widths)
	return widths
}

// regular reports whether most gaps are close to the one before, as those between bins are
// and those between random draws are not.
func regular(gaps []float64) bool {
	var alike int
	for i := 1; i < len(gaps); i++ {
		if max(gaps[i], gaps[i-1]) < 1.5*min(gaps[i], gaps[i-1]) {
			alike++
		}
	}
	return 2*alike >= len(gaps)-1
}

// commonStep returns the smallest gap if all the others are multiples of it, or else 0. It
// allows for values that have passed through single precision or a change of units.
func commonStep(gaps []float64) float64 {
	smallest := slices.Min(gaps)
	var length, steps float64
	var checked int
	for _, gap := range gaps {
		multiple := gap / smallest
		if multiple > 100 {
			continue // the error in the smallest gap, multiplied, would decide
		}
		if math.Abs(multiple-math.Round(multiple)) > 0.002*multiple {
			return 0
		}
		length, steps, checked = length+gap, steps+math.Round(multiple), checked+1
	}
	if 2*checked <= len(gaps) {
		return 0
	}
	return length / steps
}
