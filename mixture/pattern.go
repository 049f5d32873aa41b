package mixture

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/rows"
)

// A group is a set of rows that lack the same columns, and are in a pile in the same columns.
type group struct {
	rows    []int
	given   []int // the numeric columns that their encodings have
	missing []int // the columns of the data that are NaN
}

// A table holds some columns of the data's rows.
type table struct {
	mat.Matrix
	columns []int // of the model, or nil for all of them
	model   *Composite
}

// visit calls f for each listed row, with all of the model's columns in x and their encoding in z.
func (t table) visit(indices []int, f func(i int, x, z []float64) error) error {
	e := t.model.encoding
	_, width := t.Dims()
	values, x, z := make([]float64, width), make([]float64, e.Dim()), make([]float64, e.width())
	for _, i := range indices {
		if err := readRow(values, t.Matrix, i); err != nil {
			return err
		}
		if t.columns == nil {
			copy(x, values)
		} else {
			lists.Fill(x, math.NaN())
		}
		for position, j := range t.columns {
			x[j] = values[position]
		}
		if e.shares != nil {
			e.shares.Complete(x)
		}
		if t.model.identity {
			copy(z, x)
		} else {
			e.Encode(z, x)
		}
		if err := f(i, x, z); err != nil {
			return err
		}
	}
	return nil
}

// eachGroup checks the first n rows, and calls f for each group of them, in parallel. Groups are small
// enough to share among threads, and large enough to repay a factorisation.
func (t table) eachGroup(ctx context.Context, n int, f func(group) error) error {
	if n == 0 {
		return ctx.Err()
	}
	var groups []group
	var pattern []byte
	size, numeric, open := max(2048, 8*t.model.Dim()), t.model.terms.dim, map[string]int{}
	err := t.visit(lists.UpTo(n), func(i int, x, z []float64) error {
		pattern = appendGaps(appendGaps(pattern[:0], x), z[:numeric])
		g, ok := open[string(pattern)]
		if !ok || len(groups[g].rows) == size {
			given, _ := splitMissing(z[:numeric])
			_, missing := splitMissing(x)
			g, groups = len(groups), append(groups, group{given: given, missing: missing})
			open[string(pattern)] = g
		}
		groups[g].rows = append(groups[g].rows, i)
		return nil
	})
	if err != nil {
		return err
	}
	return parallel.For(ctx, t.model.terms.threads, len(groups), func(_, g int) error { return f(groups[g]) })
}

// appendGaps appends a byte for each value: 1 if it is missing, and otherwise 0.
func appendGaps(pattern []byte, row []float64) []byte {
	for _, x := range row {
		pattern = append(pattern, byte(lists.OneIf(math.IsNaN(x))))
	}
	return pattern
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

// readRow copies row i of x to dst, and checks it.
func readRow(dst []float64, x mat.Matrix, i int) error {
	if dense, ok := x.(*mat.Dense); ok {
		copy(dst, dense.RawRowView(i))
	} else {
		mat.Row(dst, i, x)
	}
	if err := checkValues(dst); err != nil {
		return rows.Errorf("%v, %w", rows.Row(i), err)
	}
	return nil
}

// checkValues holds a row to the limit that scoring does.
func checkValues(row []float64) error {
	for j, x := range row {
		if math.Abs(x) > rows.MaxMagnitude {
			return rows.Errorf("%v holds %g: want a number within ±1e150, or NaN if it is missing", rows.Column(j), x)
		}
	}
	return nil
}
