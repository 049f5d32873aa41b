package linalg

import (
	"sync"

	"github.com/gmm/gmm/internal/lists"
)

var spare = sync.Pool{New: func() any { return new([]float64) }}

// borrow returns n values with any content, to be put back in spare.
func borrow(n int) *[]float64 {
	values := spare.Get().(*[]float64)
	*values = lists.Resize(*values, n)
	return values
}
