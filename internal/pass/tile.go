package pass

import (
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
func unitWeights(n int) []float64 { return onesThenZeros[MaxTileRows-n:][:kernel.InStrips(n)] }

// frame returns tile i with unit weights, and with its lines if they are held.
func (t *Data) frame(i int) tile {
	first := i * t.height
	n := min(t.height, t.n-first)
	weights := unitWeights(n)
	f := tile{first: first, rows: n, weights: weights, x: kernel.Lines{Stride: t.stride, Count: t.d, Len: len(weights)}}
	if t.tiles != nil {
		f.x.Data = t.tiles[i*t.width()*t.stride:][:t.width()*t.stride]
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
// Held tiles are asked for while summing. New rows are only scored, and are asked for then.
type lookAhead []float64

// lookAhead returns tile i, if it is in memory and comes before tile limit.
func (t *Data) lookAhead(i, limit int) lookAhead {
	switch {
	case i == limit:
	case t.InMemory():
		return t.tiles[i*t.width()*t.stride:][:t.width()*t.stride]
	case t.origin.stride == t.width():
		return t.origin.values[i*t.height*t.width() : min((i+1)*t.height, t.n)*t.width()]
	}
	return nil
}

// prefetch asks for part i of that many.
func (l lookAhead) prefetch(set *kernel.Set, i, parts int) {
	if l != nil {
		set.Prefetch(l[i*len(l)/parts : (i+1)*len(l)/parts])
	}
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
