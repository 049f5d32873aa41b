package classify

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Shrinkage describes the Wishart prior that all components share. With P their pooled
// covariance and D a diagonal matrix, it is worth Rows rows that have the covariance
//
//	(1 - Diagonal) P + Diagonal D
type Shrinkage struct {
	Rows     float64
	Diagonal float64

	// ByRange makes D proportional to the columns' squared ranges, and not to P's diagonal.
	// That suits columns that are mostly at one value, whose variance understates what a new
	// row may do.
	ByRange bool
}

// The values that are tried, and where the search begins.
var (
	shrinkageRows      = []float64{1, 4, 16, 64, 256, 1024, 4096}
	shrinkageDiagonals = []float64{0.001, 0.03, 0.1, 0.3, 1}
	firstShrinkage     = Shrinkage{Rows: 16, Diagonal: 0.3}
)

// prior returns the Wishart that the shrinkage describes for components with these moments.
func (t *trainer) prior(moments []rows.Moments, s Shrinkage) (*priors.Wishart, error) {
	d, pooled := len(t.profile.Columns), engine.Pool(moments)

	// One more row, uniform over each column's spread, gives a variance where no class has any.
	extra := t.profile.Spreads(false)
	floats.Mul(extra, extra)
	linalg.AddDiagonal(pooled.Scatter, t.profile.RowWeight/12, extra)
	free := max(0, pooled.Count-float64(len(moments))*t.profile.RowWeight) + t.profile.RowWeight
	scale := pooled.Scale(1 / free).Scatter

	diagonal := linalg.Diagonal(scale, d)
	if s.ByRange {
		squares, ratios := make([]float64, d), make([]float64, d)
		for j, column := range t.profile.Columns {
			squares[j] = (column.Max - column.Min) * (column.Max - column.Min)
		}
		slices.Sort(floats.DivTo(ratios, diagonal, squares))
		floats.ScaleTo(diagonal, ratios[d/2], squares)
	}
	floats.Scale((1-s.Diagonal)*s.Rows, scale)
	linalg.AddDiagonal(scale, s.Diagonal*s.Rows, diagonal)
	return priors.NewWishart(t.form, d, t.form.MinDof(d)+s.Rows, scale)
}

// tune returns the shrinkage with the least leave-one-out loss, and that loss. It searches
// over the diagonal and over the rows in turn.
func (t *trainer) tune(ctx context.Context, l *layout) (Shrinkage, float64, error) {
	judge, err := t.newJudge(ctx, l)
	if err != nil {
		return Shrinkage{}, 0, err
	}
	best, least, tried := firstShrinkage, math.Inf(1), map[Shrinkage]bool{}
	try := func(s Shrinkage) {
		if tried[s] || err != nil {
			return
		}
		tried[s] = true
		var loss float64
		if loss, err = judge.loss(ctx, s); err == nil && loss < least-1e-9 {
			best, least = s, loss
		}
	}
	try(best)
	for before := math.NaN(); before != least && err == nil; {
		before = least
		strength := best.Rows
		for _, diagonal := range shrinkageDiagonals {
			try(Shrinkage{strength, diagonal, false})
			try(Shrinkage{strength, diagonal, true})
		}
		for _, strength := range shrinkageRows {
			try(Shrinkage{strength, best.Diagonal, best.ByRange})
		}
	}
	return best, least, err
}
