package linalg

import "github.com/gmm/gmm/internal/kernel"

// Transpose sets dst = mᵀ.
func Transpose(dst, m []float64, d int) {
	for top := 0; top < d; top += kernel.Vector {
		turn(dst[top:], d, block{m[top*d:], min(kernel.Vector, d-top), d}, d)
	}
}

// Mirror copies the lower triangle of the d × d matrix m over its upper one.
func Mirror(m []float64, d int) {
	for top := 0; top < d; top += kernel.Vector {
		end := min(top+kernel.Vector, d)
		if top > 0 {
			turn(m[top:], d, block{m[top*d:], end - top, top}, d)
		}
		for i := top + 1; i < end; i++ {
			for j := top; j < i; j++ {
				m[j*d+i] = m[i*d+j]
			}
		}
	}
}

// lower replaces the upper triangle of m with zeros, and the lower one with its transpose.
func lower(m []float64, d int) {
	for top := 0; top < d; top += kernel.Vector {
		end := min(top+kernel.Vector, d)
		if end < d {
			turn(m[end*d+top:], d, block{m[top*d+end:], end - top, d - end}, d)
		}
		for j := top; j < end; j++ {
			for i := j + 1; i < end; i++ {
				m[i*d+j] = m[j*d+i]
			}
			clear(m[j*d+j+1 : (j+1)*d])
		}
	}
}

var firstRows = [kernel.Vector]int32{0, 1, 2, 3, 4, 5, 6, 7}

// turn sets dst, whose rows are stride apart, to the transpose of a block of at most kernel.Vector
// rows, which are d apart. That many fill whole cache lines of dst, which matters at a power of two.
func turn(dst []float64, stride int, from block, d int) {
	if from.rows == kernel.Vector {
		kernels().Transpose(kernel.Lines{Data: dst, Stride: stride, Count: from.columns, Len: from.rows}, from.data, d, firstRows[:])
		return
	}
	for j := range from.columns {
		for i := range from.rows {
			dst[j*stride+i] = from.data[i*d+j]
		}
	}
}
