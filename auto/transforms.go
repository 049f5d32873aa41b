package auto

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/transform"
)

const (
	// shapeRows are enough to fit the one parameter of a column's transform.
	shapeRows = 500

	// columnGain, in nats on those rows, is what a column's own transform must win. Chance gives a
	// Gaussian column that much once in 20,000 times.
	columnGain = 8

	// leastLevels is the fewest values that a column needs for its shape to mean anything.
	leastLevels = 6

	// printedError, as a share of the columns' ranges, allows for numbers printed to four digits or more.
	printedError = 1e-3

	// leastSkew is the skewness within the clusters below which no transform is sought.
	leastSkew = 0.3
)

// transformed returns the space of the cells, with a map for each column. One that has a map is
// spread over its cells.
func (v *survey) transformed(maps []transform.Map, shares *transform.LogRatios) (Space, error) {
	columns, cells := slices.Clone(v.found), slices.Clone(v.heaps)
	for j, m := range maps {
		if !m.IsIdentity() {
			columns[j].Transform, cells[j] = m, max(cells[j], v.cells[j])
		}
	}
	for j := 0; shares != nil && j < len(shares.Columns); j++ {
		columns[shares.Columns[j]], cells[shares.Columns[j]] = mixture.Column{}, 0 // or their sum would vary
	}
	return newSpace(columns, shares, cells)
}

// asked returns the space with the given kind of transform in each column. The groups label the
// rows, or are nil.
func (v *survey) asked(kinds []string, groups []int) (_ Space, err error) {
	maps, parts := make([]transform.Map, len(kinds)), []int(nil)
	for j, name := range kinds {
		if name == logRatio {
			parts = append(parts, j)
		} else if name != "" && !v.ranges[j].Constant() {
			kind, _ := transform.ParseKind(name) // checked with the settings
			if maps[j], err = transform.Fit(kind, v.values(v.rows, j), v.rows.Weights, groups); err != nil {
				return Space{}, rows.Errorf("%v cannot be transformed: %w", rows.Column(j), err)
			}
		}
	}
	var shares *transform.LogRatios
	if parts != nil {
		if shares, err = transform.FitLogRatios(matrixOf(v.rows), parts); err != nil {
			return Space{}, err
		}
	}
	return v.transformed(maps, shares)
}

// shares returns the log-ratios of the columns that are not negative, if those sum to a constant.
func (v *survey) shares() *transform.LogRatios {
	var parts []int
	for j := range v.found {
		if v.shapely(j) && v.ranges[j].Min >= 0 {
			if v.found[j].Piles != nil {
				return nil // a share that is often zero has no logarithm
			}
			parts = append(parts, j)
		}
	}
	if len(parts) < 2 {
		return nil
	}
	// Columns that vary little have nearly the same sum too, so only rounding may move it.
	least, most := math.Inf(1), math.Inf(-1)
	for i := range v.rows.Len() {
		if sum := floats.Sum(lists.Pick(v.rows.Row(i), parts)); !math.IsNaN(sum) {
			least, most = min(least, sum), max(most, sum)
		}
	}
	var widths float64
	for _, j := range parts {
		widths += v.ranges[j].Max - v.ranges[j].Min
	}
	if most-least > floats.Sum(lists.Pick(v.cells, parts))+printedError*widths {
		return nil
	}
	shares, _ := transform.FitLogRatios(matrixOf(v.rows), parts) // nil unless they are shares
	return shares
}

// shapely reports whether a transform could change the shape of a column.
func (v *survey) shapely(j int) bool { return v.levels[j] >= leastLevels }

// proposals returns the sets of maps that are worth a trial, given a group for each row. The first
// takes the logarithm of every amount, which keeps products and ratios of columns linear. The second
// gives each column that is plainly skewed within the groups the map that suits it best.
func (v *survey) proposals(groups []int, threads int) (proposals [][]transform.Map) {
	many := v.wide || v.rows.D > fewColumns
	if many && slices.ContainsFunc(v.ranges, func(c profile.Column) bool { return (c.Min < 0 || c.Min == 0 && !v.sparse) && !c.Constant() }) {
		return nil
	}
	labelled := *v.rows
	labelled.Labels = groups
	some := labelled.Thin(shapeRows, 0)
	some.Labels = lists.Compact(some.Labels)
	logs, own := make([]transform.Map, some.D), make([]transform.Map, some.D)
	_ = parallel.For(context.Background(), threads, some.D, func(_, j int) error {
		if !v.shapely(j) {
			return nil
		}
		values, extent := v.values(some, j), v.ranges[j]
		fit := func(kind transform.Kind) transform.Map {
			m, _ := transform.Fit(kind, values, nil, some.Labels) // no map if there are too few values
			return m
		}
		switch {
		case extent.Min > max(v.cells[j], v.heaps[j]):
			logs[j] = fit(transform.Log)
		case extent.Min >= 0: // its cells reach zero
			logs[j] = fit(transform.Asinh)
		}
		if many {
			return nil
		}
		plain, skew := withinGroups(transform.Map{}, values, some)
		rivals := []transform.Map{logs[j]}
		if skew > leastSkew && extent.Min >= 0 && extent.Max <= 1 {
			rivals = append(rivals, fit(transform.Logit))
		} else if skew > leastSkew && extent.Min < 0 {
			rivals = append(rivals, fit(transform.YeoJohnson))
		}
		best := plain + columnGain
		for _, m := range rivals {
			if reached, _ := withinGroups(m, values, some); reached > best {
				own[j], best = m, reached
			}
		}
		return nil
	})
	for _, maps := range [][]transform.Map{logs, own} {
		mapped := slices.ContainsFunc(maps, func(m transform.Map) bool { return !m.IsIdentity() })
		if mapped && (proposals == nil || !slices.Equal(maps, proposals[0])) {
			proposals = append(proposals, maps)
		}
	}
	return proposals
}

// withinGroups returns, up to a constant, the log-likelihood of some values if each group is Gaussian
// under a map, and the size of the groups' skewness as a root mean square. Each group's variance has
// one row's worth of the pooled one, so that a group of few rows cannot decide.
func withinGroups(m transform.Map, values []float64, some *sample.Rows) (logLikelihood, skew float64) {
	groups, mapped := make([]struct{ count, mean, squares, cubes float64 }, slices.Max(some.Labels)+1), slices.Clone(values)
	for i, x := range values {
		if g := &groups[some.Labels[i]]; !math.IsNaN(x) {
			var logDerivative float64
			mapped[i], logDerivative = m.Apply(x)
			g.count++
			g.mean, logLikelihood = g.mean+(mapped[i]-g.mean)/g.count, logLikelihood+logDerivative
		}
	}
	var count, squares float64
	for i, y := range mapped {
		if g := &groups[some.Labels[i]]; !math.IsNaN(y) {
			y -= g.mean
			g.squares, g.cubes, count, squares = g.squares+y*y, g.cubes+y*y*y, count+1, squares+y*y
		}
	}
	for _, g := range groups {
		variance := (g.squares + squares/count) / (g.count + 1)
		logLikelihood -= g.count / 2 * math.Log(variance)
		if g.count > 0 { // less the 6/n that chance gives a squared skewness
			skew += (g.cubes*g.cubes/(g.count*variance*variance*variance) - min(6, g.count)) / count
		}
	}
	return logLikelihood, math.Sqrt(max(skew, 0))
}

func matrixOf(some *sample.Rows) *mat.Dense { return mat.NewDense(some.Len(), some.D, some.X) }
