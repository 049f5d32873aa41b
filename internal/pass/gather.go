package pass

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
)

// Gather returns the rows with the given indices, which must not descend, in row-major
// order and with any side columns. The weights are never nil, and the labels are nil if there are none.
// All the rows of a view are not copied, and must not be changed.
func (t *Data) Gather(ctx context.Context, indices []int) (x, weights []float64, labels []int, err error) {
	if !slices.IsSorted(indices) || len(indices) > 0 && (indices[0] < 0 || indices[len(indices)-1] >= t.total) {
		return nil, nil, nil, fmt.Errorf("the indices of the rows to gather must ascend, from 0 to at most %d", t.total-1)
	}
	if t.IsView() && len(indices) == t.n && isRun(indices) {
		weights = slices.Repeat([]float64{t.scale}, t.n)
		floats.ScaleTo(weights[:len(t.origin.weights)], t.scale, t.origin.weights)
		return t.origin.values[: t.n*t.d : t.n*t.d], weights, slices.Clone(t.labels), nil
	}
	from, _ := slices.BinarySearch(indices, t.first)
	to, _ := slices.BinarySearch(indices, t.first+t.n)
	mine := indices[from:to]

	values := make([]float64, len(mine)*(t.width()+1))
	x, weights = t.splitGathered(values)
	lists.Fill(weights, 1)
	batch := kernel.WholeVectors(max(1, chunkValues/t.width()))
	err = parallel.For(ctx, 0, ceilDiv(len(mine), batch), func(_, i int) error {
		part := mine[i*batch : min((i+1)*batch, len(mine))]
		if t.InMemory() {
			t.gatherHeld(x[i*batch*t.width():], weights[i*batch:], part)
			return nil
		}
		return t.gatherRead(ctx, x[i*batch*t.width():], weights[i*batch:], part)
	})
	floats.Scale(t.scale, weights)
	parts, err := t.exchange(values, err)
	if err != nil {
		return nil, nil, nil, err
	}
	if t.group != nil {
		x, weights = make([]float64, 0, len(indices)*t.width()), make([]float64, 0, len(indices))
		for _, part := range parts {
			partX, partWeights := t.splitGathered(part)
			x, weights = append(x, partX...), append(weights, partWeights...)
		}
	}
	return x, weights, lists.Pick(t.labels, indices), nil
}

// splitGathered returns the rows and the weights that follow them.
func (t *Data) splitGathered(values []float64) (x, weights []float64) {
	end := len(values) / (t.width() + 1) * t.width()
	return values[:end:end], values[end:]
}

func (t *Data) gatherHeld(x, weights []float64, indices []int) {
	var f tile
	width, turned := t.width(), 0 // the rows before turned have most of their columns already
	for i, index := range indices {
		if index >= f.first+f.rows {
			f = t.held(index / t.height)
		}
		place, row, done := index-f.first, x[i*width:][:width], 0
		if i >= turned && i+kernel.Vector <= len(indices) && place+kernel.Vector <= f.rows && isRun(indices[i:][:kernel.Vector]) && width >= kernel.Vector {
			set, _ := kernel.Active()
			to := kernel.Lines{Data: x[i*width:], Stride: width, Count: kernel.Vector, Len: width / kernel.Vector * kernel.Vector}
			set.Transpose(to, f.x.Data[place:], t.stride, ascending[:to.Len])
			turned = i + kernel.Vector
		}
		if i < turned {
			done = width / kernel.Vector * kernel.Vector
		}
		for j := done; j < width; j++ {
			row[j] = f.x.Data[j*t.stride+place]
		}
		weights[i] = f.weights[place]
		if f.gaps != nil {
			for _, j := range f.gaps.missingIn(place) {
				row[j] = math.NaN()
			}
		}
	}
}

// isRun reports whether each index is one more than the last.
func isRun(indices []int) bool {
	for i, index := range indices {
		if index != indices[0]+i {
			return false
		}
	}
	return true
}

// gatherRead reads rows that lie close together with one call.
func (t *Data) gatherRead(ctx context.Context, x, weights []float64, indices []int) error {
	const near = 1024 // values that cost about as much to copy as a call does
	w := borrowWorker()
	defer w.release()
	for i, index := range indices {
		if index-t.first >= w.end {
			if err := ctx.Err(); err != nil {
				return err
			}
			last := index
			for _, next := range indices[i+1:] {
				if (next-last)*t.width() > near || (next-index)*t.width() > chunkValues {
					break
				}
				last = next
			}
			if err := w.read(t, index-t.first, last-t.first+1); err != nil {
				return err
			}
		}
		place := index - t.first - w.first
		copy(x[i*t.width():][:t.width()], w.values[place*t.width():])
		if w.weights != nil {
			weights[i] = w.weights[place]
		}
	}
	return nil
}
