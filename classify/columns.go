package classify

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/priors"
)

// chooseColumns keeps the columns that add a dimension. Any other has only a nominal variance,
// by which a new row that broke the rule would be classified.
func (t *trainer) chooseColumns(ctx context.Context, result *Result) ([]int, error) {
	leaveOut := func(kind fit.WarningKind, why string, left []int) {
		if len(left) > 0 {
			result.Warnings = append(result.Warnings, fit.Warning{Kind: kind, Columns: left, Text: why + " in the training rows, so not used"})
		}
	}
	columns, constant := t.varying()
	if columns == nil {
		return nil, errors.New("every column is constant, so nothing tells the classes apart")
	}
	if err := t.keep(ctx, columns); err != nil {
		return nil, err
	}
	for _, warning := range engine.MissingWarnings(t.profile) {
		t.incomplete, warning.Columns = true, lists.Pick(columns, warning.Columns)
		result.Warnings = append(result.Warnings, warning)
	}
	leaveOut(fit.ConstantColumn, "constant", constant)

	// Where values are missing, a collinear column can stand in for another.
	redundant, kept := lists.Partition(len(columns), func(j int) bool { return t.profile.Columns[j].Collinear })
	if redundant == nil || t.incomplete {
		return columns, nil
	}
	leaveOut(fit.CollinearColumn, "a linear function of earlier columns", lists.Pick(columns, redundant))
	return lists.Pick(columns, kept), t.keep(ctx, kept)
}

// keep narrows the training rows to some of their columns, and profiles those.
func (t *trainer) keep(ctx context.Context, columns []int) (err error) {
	t.x = pickColumns(t.x, columns)
	t.profile, err = profile.New(ctx, t.data(), t.form != priors.Full, t.Threads)
	return err
}

// varying returns the columns that hold more than one value, and the rest.
func (set *labelled) varying() (varying, constant []int) {
	extents := set.data().Columns()
	return lists.Partition(len(extents), func(j int) bool { return extents[j].Min < extents[j].Max })
}

// pickColumns returns a copy of the given columns of x.
func pickColumns(x mat.Matrix, columns []int) *mat.Dense {
	n, d := x.Dims()
	values, row := make([]float64, 0, n*len(columns)), make([]float64, d)
	for i := range n {
		mat.Row(row, i, x)
		for _, j := range columns {
			values = append(values, row[j])
		}
	}
	return mat.NewDense(n, len(columns), values)
}
