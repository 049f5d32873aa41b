package analyser

import (
	"sync"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
)

// work is the scratch memory of one call, as a stack. What it hands out has any content.
type work struct {
	memory []float64
	used   int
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
