package linalg

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
)

// longVector is the length from which assembly repays the cost of calling it.
const longVector = 16

// Dot returns Σ x[i] y[i] over the entries of x.
func Dot(x, y []float64) float64 {
	if len(x) >= longVector {
		return floats.Dot(x, y[:len(x)])
	}
	return shortDot(x, y)
}

// Dots sets dst to the dot product of x with each row of m, which has len(x) columns.
// It makes no call for a short row, as a loop over Dot would.
func Dots(dst, x, m []float64) {
	for i := range dst {
		if row := m[i*len(x):][:len(x)]; len(x) < longVector {
			dst[i] = shortDot(x, row)
		} else {
			dst[i] = floats.Dot(x, row)
		}
	}
}

func shortDot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// AddScaled adds alpha x to the first len(x) entries of dst.
func AddScaled(dst []float64, alpha float64, x []float64) {
	if len(x) >= longVector {
		floats.AddScaled(dst[:len(x)], alpha, x)
		return
	}
	shortAddScaled(dst, alpha, x)
}

func shortAddScaled(dst []float64, alpha float64, x []float64) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] += alpha * v
	}
}

// AddProducts adds alpha x[i] y[i] to dst[i].
func AddProducts(dst []float64, alpha float64, x, y []float64) {
	if len(dst) > 0 {
		kernels().AddProducts(dst, alpha, x, y)
	}
}

// Rotate replaces x and y with c x + s y and c y - s x.
func Rotate(x, y []float64, c, s float64) {
	if len(x) < kernel.Vector {
		kernel.RotateGo(x, y, c, s)
		return
	}
	kernels().Rotate(x, y, c, s)
}

// kernels returns those in use. It is left to a pass to report that others were asked for.
func kernels() *kernel.Set {
	set, _ := kernel.Active()
	return set
}
