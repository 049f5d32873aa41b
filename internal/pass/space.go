package pass

import "github.com/gmm/gmm/internal/kernel"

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
