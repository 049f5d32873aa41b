package mixture

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/rows"
)

// A group is a set of rows that lack the same columns.
type group struct{ rows, observed, missing []int }

// groupByPattern checks x and returns its rows in groups, and how many rows there are. Groups
// are small enough to share among threads, and large enough to repay a factorisation.
func groupByPattern(x mat.Matrix, columns int) (groups []group, n int, err error) {
	if n, err = countRows(x, columns); err != nil {
		return nil, 0, err
	}
	size := max(2048, 8*columns)
	open := map[string]int{}
	row, pattern := make([]float64, columns), make([]byte, columns)
	for i := range n {
		if err := checkValues(mat.Row(row, i, x)); err != nil {
			return nil, 0, fmt.Errorf("row %d, %w", i+1, err)
		}
		clear(pattern)
		for j, v := range row {
			if math.IsNaN(v) {
				pattern[j] = 1
			}
		}
		g, ok := open[string(pattern)]
		if !ok || len(groups[g].rows) == size {
			observed, missing := splitMissing(row)
			g, groups = len(groups), append(groups, group{observed: observed, missing: missing})
			open[string(pattern)] = g
		}
		groups[g].rows = append(groups[g].rows, i)
	}
	return groups, n, nil
}

// condition conditions c on each row of the group in turn, and visits it.
func (g group) condition(c *conditioner, x mat.Matrix, visit func(row int)) {
	values := make([]float64, len(g.observed))
	for _, i := range g.rows {
		for position, j := range g.observed {
			values[position] = x.At(i, j)
		}
		c.condition(values)
		visit(i)
	}
}

// splitMissing returns the positions in a row that hold a value, and those that hold NaN.
func splitMissing(row []float64) (observed, missing []int) {
	for j, x := range row {
		if math.IsNaN(x) {
			missing = append(missing, j)
		} else {
			observed = append(observed, j)
		}
	}
	return observed, missing
}

// checkValues holds a row to the limit that scoring does.
func checkValues(row []float64) error {
	for j, x := range row {
		if math.Abs(x) > rows.MaxMagnitude {
			return fmt.Errorf("column %d holds %g: want a number within ±1e150, or NaN if it is missing", j+1, x)
		}
	}
	return nil
}
