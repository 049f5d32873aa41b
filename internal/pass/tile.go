package pass

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// MaxTileRows is the most rows in a tile.
const MaxTileRows = 256

// tileHeight returns the rows in a tile, so that a wide one still fits the second cache.
func tileHeight(d int) int {
	if d > 256 {
		return MaxTileRows / 2
	}
	return MaxTileRows
}

func roundUp(n, step int) int { return ceilDiv(n, step) * step }
func ceilDiv(n, step int) int { return (n + step - 1) / step }

func (t *Data) tileCount() int { return ceilDiv(t.n, t.height) }

// A tile is a run of rows with a line for each column. It is padded to a whole number of
// strips with copies of its last row that weigh nothing.
type tile struct {
	x           kernel.Lines // with zero for a missing value
	first, rows int          // first counts this process's rows only
	weights     []float64
	weighted    bool      // whether weights were given
	gaps        *gaps     // nil if no value is missing
	rowMajor    []float64 // the same rows, if they are at hand
	rowStride   int
}

func (f *tile) anyComplete() bool { return f.gaps == nil || len(f.gaps.rows) < f.x.Len }

var onesThenZeros = func() []float64 {
	values := kernel.Aligned(MaxTileRows + kernel.Strip)
	lists.Fill(values[:MaxTileRows], 1)
	return values
}()

// unitWeights returns that many ones, padded with zeros.
func unitWeights(n int) []float64 { return onesThenZeros[MaxTileRows-n:][:roundUp(n, kernel.Strip)] }

// frame returns tile i with unit weights, and with its lines if they are held.
func (t *Data) frame(i int) tile {
	first := i * t.height
	n := min(t.height, t.n-first)
	weights := unitWeights(n)
	f := tile{first: first, rows: n, weights: weights, x: kernel.Lines{Stride: t.stride, Count: t.d, Len: len(weights)}}
	if t.tiles != nil {
		f.x.Data = t.tiles[i*t.d*t.stride:][:t.d*t.stride]
	}
	return f
}

// held returns tile i of rows in memory.
func (t *Data) held(i int) tile {
	f := t.frame(i)
	f.gaps = t.gaps[i]
	if t.weights != nil {
		f.weights, f.weighted = t.weights[f.first:][:f.x.Len], true
	}
	return f
}

// A lookAhead is the next tile, to be prefetched a little at a time while this one is worked on.
type lookAhead []float64

// lookAhead returns tile i, if it is in memory and comes before tile limit.
func (t *Data) lookAhead(i, limit int) lookAhead {
	switch {
	case i == limit:
	case t.InMemory():
		return t.tiles[i*t.d*t.stride:][:t.d*t.stride]
	case t.origin.stride == t.d:
		return t.origin.values[i*t.height*t.d : min((i+1)*t.height, t.n)*t.d]
	}
	return nil
}

// prefetch asks for part i of that many.
func (l lookAhead) prefetch(set *kernel.Set, i, parts int) {
	if l != nil {
		set.Prefetch(l[i*len(l)/parts : (i+1)*len(l)/parts])
	}
}

// An origin is where rows come from: a source, or row-major values.
type origin struct {
	source   rows.Source
	weighted rows.Weighted // nil unless the source has weights

	values  []float64
	stride  int
	weights []float64
	trusted bool // not to be checked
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
	r.chunk = chunk{first: first, end: end, stride: t.d}
	if from.weights != nil {
		r.weights = from.weights[first:end]
	}
	if from.source == nil {
		r.values, r.stride = from.values[first*from.stride:], from.stride
		return nil
	}
	r.values = r.valueSpace.take((end - first) * t.d)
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

// fetch returns tile i of an origin, unchecked and with NaN for missing values. It may read
// ahead as far as the start of tile limit.
func (r *reader) fetch(set *kernel.Set, t *Data, i, limit int) (tile, error) {
	f := t.frame(i)
	if f.first < r.first || f.first >= r.end {
		end := min(i+max(1, chunkValues/(t.height*t.d)), limit)
		if err := r.read(t, f.first, min(end*t.height, t.n)); err != nil {
			return f, err
		}
	}
	if f.x.Data == nil {
		f.x.Data = r.lineSpace.take(t.d * t.stride)
	}
	f.rowMajor, f.rowStride = r.values[(f.first-r.first)*r.stride:], r.stride
	set.Transpose(f.x, f.rowMajor, f.rowStride, padded(r.indices[:0], f.rows, kernel.Strip))
	if r.weights != nil {
		f.weights, f.weighted = r.paddedWeights.take(f.x.Len), true
		clear(f.weights[copy(f.weights, r.weights[f.first-r.first:][:f.rows]):])
	}
	return f, nil
}

var ascending = func() (indices [rows.MaxColumns]int32) {
	for i := range indices {
		indices[i] = int32(i)
	}
	return indices
}()

// padded returns 0, 1, … n-1, with the last repeated up to a multiple of step. The result
// must not be changed, and may be stored in buffer.
func padded(buffer []int32, n, step int) []int32 {
	if n%step == 0 {
		return ascending[:n]
	}
	return repeatLast(append(buffer, ascending[:n]...), step)
}

func repeatLast(indices []int32, step int) []int32 {
	for last := indices[len(indices)-1]; len(indices)%step != 0; {
		indices = append(indices, last)
	}
	return indices
}

// A space is aligned scratch memory that grows as needed.
type space []float64

// take returns n values with any content, in place of those taken before.
func (s *space) take(n int) []float64 {
	if len(*s) < n {
		*s = kernel.Aligned(n)
	}
	return (*s)[:n]
}

// lines returns count lines with the length and stride of like. A strip of slack follows.
func (s *space) lines(count int, like kernel.Lines) kernel.Lines {
	return kernel.Lines{Data: s.take(count*like.Stride + kernel.Strip), Stride: like.Stride, Count: count, Len: like.Len}
}
