package linalg

import "sync"

// Resize returns n elements with any content, in the storage of s if they fit.
func Resize[S ~[]E, E any](s S, n int) S {
	if n > cap(s) {
		return make(S, n, n+min(n, 256)) // room to spare, where that is cheap
	}
	return s[:n]
}

var spare = sync.Pool{New: func() any { return new([]float64) }}

// borrow returns n values with any content, to be put back in spare.
func borrow(n int) *[]float64 {
	values := spare.Get().(*[]float64)
	*values = Resize(*values, n)
	return values
}
