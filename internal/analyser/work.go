package analyser

import (
	"math"
	"sync"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// work is the scratch memory of one call, as a stack. What it hands out has any content.
type work struct {
	memory []float64
	used   int
	flags  []bool
	picked []int
}

var spare = sync.Pool{New: func() any { return new(work) }}

func borrow() *work { return spare.Get().(*work) }

func (w *work) release() {
	w.used = 0
	spare.Put(w)
}

// rewind frees all that was taken since used had this value.
func (w *work) rewind(used int) { w.used = used }

func (w *work) take(n int) []float64 {
	from := w.used
	if w.used += kernel.WholeVectors(n); w.used > len(w.memory) {
		w.memory = kernel.Aligned(w.used + w.used/2) // what was taken before stays valid
	}
	return w.memory[from : from+n : from+n]
}

func (w *work) rect(rows, columns int) linalg.Rect {
	return linalg.Rect{Data: w.take(rows * columns), Rows: rows, Columns: columns}
}

func (w *work) zeros(rows, columns int) linalg.Rect {
	m := w.rect(rows, columns)
	clear(m.Data)
	return m
}

// lines returns count lines that are laid out as those of like.
func (w *work) lines(count int, like kernel.Lines) kernel.Lines {
	like.Data, like.Count = w.take(count*like.Stride), count
	return like
}

// incomplete reports which rows of x, the numeric columns of a tile, lack a value.
func (w *work) incomplete(t *family.Tile, x kernel.Lines) []bool {
	w.flags = lists.Resize(w.flags, t.Len)
	clear(w.flags)
	for j := 0; j < x.Count && !t.Complete; j++ {
		for i, value := range x.Line(j) {
			w.flags[i] = w.flags[i] || math.IsNaN(value)
		}
	}
	return w.flags
}
