package pass

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/rows"
)

// RowWise is a family for many columns, where to turn a tile costs as much as to score it. It is used
// with Outlines. In its tiles row i begins at X[i*Columns], and only the lines are padded.
type RowWise interface {
	family.Scorer

	// Notes returns how many more lines its tiles have. What Score writes there is still there for Add.
	Notes() int
}

// An Outliner is a RowWise family with Statistics. The pass sums no moments for it.
type Outliner interface {
	// Outline sets a rough mean and diagonal scatter, from the count and the sums.
	Outline(m *rows.Moments)
}

// View is Load for a RowWise family. If it can, it reads x in place, which must then not change.
func View(x mat.Matrix, weights []float64) (*Data, error) {
	from, _, d := matrixOrigin(x)
	if from == nil || from.stride != d {
		return Load(x, weights)
	}
	t, err := unchecked(x, weights, 0)
	if err != nil {
		return nil, err
	}
	t.gaps = make([]*gaps, t.tileCount())
	if err := t.inspect(context.Background()); err != nil {
		return nil, err
	}
	t.origin.viewed = true
	return t.unlessWeightless()
}

// IsView reports whether the rows are read in place.
func (t *Data) IsView() bool { return t.origin != nil && t.origin.viewed }

// fetchRows makes tile i the worker's, with its rows one after another.
func (w *worker) fetchRows(p *plan, i, limit int) (err error) {
	t, f := p.data, &w.tile
	if t.InMemory() {
		*f = t.held(i)
		f.rowMajor = w.shownSpace.take(f.rows * t.d)
		indices := make([]int, f.rows)
		for row := range indices {
			indices[row] = f.first + row
		}
		t.gatherHeld(f.rowMajor, w.oneRowSpace.take(f.rows), indices)
		return nil
	}
	switch *f, err = w.locate(t, i, limit); {
	case err != nil:
		return err
	case t.IsView():
		f.gaps = t.gaps[i]
	case f.weighted || f.rowStride != t.d || !allInRange(p.set, f.rowMajor[:f.rows*t.d]):
		if *f, err = w.fetchChecked(p.set, t, i, limit, nil); err != nil {
			return err
		}
	}
	if f.rowStride != t.d {
		packed := w.shownSpace.take(f.rows * t.d)
		for row := range f.rows {
			copy(packed[row*t.d:][:t.d], f.rowMajor[row*f.rowStride:])
		}
		f.rowMajor = packed
	}
	return nil
}

// allInRange reports whether all the values are valid, and none is missing.
func allInRange(set *kernel.Set, values []float64) bool {
	whole := len(values) / kernel.Strip * kernel.Strip
	if whole > 0 {
		if low, high, sum := set.Extent(values[:whole]); math.IsNaN(sum) || max(-low, high) > rows.MaxMagnitude {
			return false
		}
	}
	return !slices.ContainsFunc(values[whole:], func(v float64) bool { return !(math.Abs(v) <= rows.MaxMagnitude) })
}

// showRows is showTile for a RowWise family.
func (w *worker) showRows(p *plan) {
	f := &w.tile
	w.shown = family.Tile{
		Len: f.rows, Columns: p.d, Components: len(p.Components), Complete: f.gaps == nil,
		X: f.rowMajor[:f.rows*p.d], Lines: w.scores.Data, Stride: w.scores.Stride,
	}
}
