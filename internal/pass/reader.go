package pass

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/rows"
)

// An origin is where rows come from: a source, or row-major values.
type origin struct {
	source   rows.Source
	weighted rows.Weighted // nil unless the source has weights

	values  []float64
	stride  int
	weights []float64
	trusted bool // not to be checked
	viewed  bool // the values have been checked, and lie one row after another
}

func matrixOrigin(x mat.Matrix) (from *origin, n, d int) {
	if x == nil || x == (*mat.Dense)(nil) {
		return nil, 0, 0
	}
	n, d = x.Dims()
	if dense, ok := x.(mat.RawMatrixer); ok {
		raw := dense.RawMatrix()
		return &origin{values: raw.Data, stride: raw.Stride}, n, d
	}
	return &origin{source: matrixSource{x}}, n, d
}

type matrixSource struct{ mat.Matrix }

func (m matrixSource) ReadRows(dst []float64, first int) error {
	_, d := m.Dims()
	for i := range len(dst) / d {
		mat.Row(dst[i*d:][:d], first+i, m.Matrix)
	}
	return nil
}

// A chunk is a run of rows from an origin.
type chunk struct {
	first, end      int
	values, weights []float64
	stride          int
}

// chunkValues is how much is asked of a source at once: enough to make the cost of a call
// small, and little enough to stay in the second cache.
const chunkValues = 1 << 15

// A reader turns the rows of an origin into tiles.
type reader struct {
	chunk
	valueSpace, weightSpace, lineSpace, paddedWeights space
	indices                                           [MaxTileRows]int32
}

// read makes the rows in [first, end) the reader's chunk.
func (r *reader) read(t *Data, first, end int) error {
	from := t.origin
	r.chunk = chunk{first: first, end: end, stride: t.width()}
	if from.weights != nil {
		r.weights = from.weights[first:end]
	}
	if from.source == nil {
		r.values, r.stride = from.values[first*from.stride:], from.stride
		return nil
	}
	r.values = r.valueSpace.take((end - first) * t.width())
	err := from.source.ReadRows(r.values, first)
	if err == nil && from.weighted != nil {
		r.weights = r.weightSpace.take(end - first)
		err = from.weighted.ReadWeights(r.weights, first)
	}
	if err != nil {
		r.chunk = chunk{}
		return fmt.Errorf("reading rows %d to %d: %w", t.first+first+1, t.first+end, err)
	}
	return nil
}

// locate returns tile i of an origin, with its rows and weights but no lines. It may read
// ahead as far as the start of tile limit.
func (r *reader) locate(t *Data, i, limit int) (tile, error) {
	f := t.frame(i)
	if f.first < r.first || f.first >= r.end {
		end := min(i+max(1, chunkValues/(t.height*t.width())), limit)
		if err := r.read(t, f.first, min(end*t.height, t.n)); err != nil {
			return f, err
		}
	}
	f.rowMajor, f.rowStride = r.values[(f.first-r.first)*r.stride:], r.stride
	if r.weights != nil {
		f.weights, f.weighted = r.paddedWeights.take(f.x.Len), true
		clear(f.weights[copy(f.weights, r.weights[f.first-r.first:][:f.rows]):])
	}
	return f, nil
}

// fetch is locate with the lines, unchecked and with NaN for missing values.
func (r *reader) fetch(set *kernel.Set, t *Data, i, limit int) (tile, error) {
	f, err := r.locate(t, i, limit)
	if err != nil {
		return f, err
	}
	if f.x.Data == nil {
		f.x.Data = r.lineSpace.take(t.width() * t.stride)
	}
	all := f.x
	all.Count = t.width()
	set.Transpose(all, f.rowMajor, f.rowStride, padded(r.indices[:0], f.rows, kernel.Strip))
	return f, nil
}
