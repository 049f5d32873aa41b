package linalg

import "gonum.org/v1/gonum/floats"

// longVector is the length from which assembly repays the cost of calling it.
const longVector = 16

// Dot returns Σ x[i] y[i] over the entries of x.
func Dot(x, y []float64) float64 {
	y = y[:len(x)]
	if len(x) >= longVector {
		return floats.Dot(x, y)
	}
	var sum float64
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

// AddScaled adds alpha x to the first len(x) entries of dst.
func AddScaled(dst []float64, alpha float64, x []float64) {
	dst = dst[:len(x)]
	if len(x) >= longVector {
		floats.AddScaled(dst, alpha, x)
		return
	}
	for i, v := range x {
		dst[i] += alpha * v
	}
}

// Rotate replaces x and y with c x + s y and c y - s x.
func Rotate(x, y []float64, c, s float64) {
	y = y[:len(x)]
	for i, a := range x {
		b := y[i]
		x[i], y[i] = c*a+s*b, c*b-s*a
	}
}
