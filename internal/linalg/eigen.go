package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
)

const (
	epsilon = 0x1p-53

	// negligible is an entry, relative to the largest, whose square would underflow.
	negligible = 1e-150

	// maxSweeps bounds the iterations for one eigenvalue; two or three are usual.
	maxSweeps = 60
)

// Eigen returns the eigenvalues of a symmetric matrix of either form in ascending order,
// with eigenvector i as row i of vectors. ok is false if m is not finite.
func Eigen(m []float64, d int) (values, vectors []float64, ok bool) {
	buffer := make([]float64, 3*d+d*d)
	values, vectors = buffer[:d:d], buffer[3*d:]
	if !EigenTo(values, vectors, m, buffer[d:3*d]) {
		return nil, nil, false
	}
	return values, vectors, true
}

// EigenTo is Eigen into values and vectors, which must not overlap m. work has 2d entries.
func EigenTo(values, vectors, m, work []float64) bool {
	d := len(values)
	largest := 0.0
	for _, v := range m {
		if v = math.Abs(v); !(v <= largest) {
			if !IsPositive(v) {
				return false
			}
			largest = v
		}
	}
	switch {
	case len(m) == d || largest < 1e-300:
		setIdentity(vectors, d)
		copy(values, Diagonal(m, d))
	case d == 2:
		c, s, t := jacobiRotation(m[0], m[3], m[2])
		values[0], values[1] = m[0]+t*m[2], m[3]-t*m[2]
		vectors[0], vectors[1], vectors[2], vectors[3] = c, s, -s, c
	case !eigenQL(values, vectors, m, work, largest):
		return false
	case isGraded(m, values):
		eigenJacobi(values, vectors, m)
	}
	sortEigen(values, vectors)
	return true
}

func setIdentity(m []float64, d int) {
	clear(m)
	for j := range d {
		m[j*d+j] = 1
	}
}

// eigenQL reduces m to tridiagonal form and diagonalises that (Golub and Van Loan,
// section 8.3). Its errors are relative to the largest eigenvalue.
func eigenQL(values, vectors, m, work []float64, largest float64) bool {
	d := len(values)
	floats.ScaleTo(vectors, 1/largest, m)
	off := work[:d]
	tridiagonalize(values, off, vectors, work[d:2*d])
	for first := range d {
		for sweep := 0; ; sweep++ {
			last := first
			for last < d-1 && math.Abs(off[last]) > negligible+epsilon*(math.Abs(values[last])+math.Abs(values[last+1])) {
				last++
			}
			if last == first {
				break
			}
			if sweep == maxSweeps {
				return false
			}
			chaseBulge(values, off, vectors, first, last)
		}
	}
	floats.Scale(largest, values)
	return true
}

// tridiagonalize replaces a with the orthogonal Z for which Z a Zᵀ is tridiagonal, with
// the given diagonal and with off[i] between rows i and i+1.
func tridiagonalize(diagonal, off, a, p []float64) {
	d := len(diagonal)
	for i := d - 1; i > 0; i-- {
		diagonal[i] = a[i*d+i]
		u := a[i*d : i*d+i]
		off[i-1] = householder(u)
		// (I - uuᵀ) A (I - uuᵀ) = A - u pᵀ - p uᵀ, with p = Au - (uᵀAu/2) u.
		for j := range u {
			p[j] = Dot(u, a[j*d:])
		}
		AddScaled(p, -Dot(u, p)/2, u)
		subtractOuter(a, d, u, p[:i])
		subtractOuter(a, d, p[:i], u)
	}
	diagonal[0], a[0] = a[0], 1
	for i := 1; i < d; i++ {
		u := a[i*d : i*d+i]
		for j := range u {
			p[j], a[j*d+i] = Dot(u, a[j*d:]), 0
		}
		subtractOuter(a, d, p[:i], u)
		clear(u)
		a[i*d+i] = 1
	}
}

// subtractOuter takes x yᵀ from the top left corner of a matrix with d columns.
func subtractOuter(a []float64, d int, x, y []float64) {
	if len(y) >= kernel.Vector {
		addProduct(d, block{a, len(x), len(y)}, -1, byColumns(x, d), y, 1)
		return
	}
	for j, v := range x {
		shortAddScaled(a[j*d:], -v, y)
	}
}

// householder replaces x with the u for which (I - uuᵀ) x is zero but for its last entry,
// and returns that entry.
func householder(x []float64) float64 {
	last := x[len(x)-1]
	rest := Dot(x[:len(x)-1], x)
	if rest < negligible*negligible {
		clear(x)
		return last
	}
	norm := math.Copysign(math.Sqrt(rest+last*last), last)
	x[len(x)-1] += norm
	scale := 1 / math.Sqrt(norm*(norm+last))
	for i := range x {
		x[i] *= scale
	}
	return -norm
}

// chaseBulge makes one implicit QL step, with Wilkinson's shift, on rows first to last.
func chaseBulge(diagonal, off, vectors []float64, first, last int) {
	d := len(diagonal)
	half := (diagonal[first+1] - diagonal[first]) / (2 * off[first])
	g := diagonal[last] - diagonal[first] + off[first]/(half+math.Copysign(math.Sqrt(half*half+1), half))
	c, s, moved := 1.0, 1.0, 0.0
	for i := last - 1; i >= first; i-- {
		f, b := s*off[i], c*off[i]
		r := math.Sqrt(f*f + g*g)
		if r < negligible {
			r = math.Hypot(f, g)
		}
		off[i+1] = r
		if r == 0 {
			diagonal[i+1] -= moved
			off[last] = 0
			return
		}
		c, s = g/r, f/r
		g = diagonal[i+1] - moved
		r = (diagonal[i]-g)*s + 2*c*b
		moved = s * r
		diagonal[i+1] = g + moved
		g = c*r - b
		Rotate(vectors[i*d:(i+1)*d], vectors[(i+1)*d:], c, -s)
	}
	diagonal[first] -= moved
	off[first], off[last] = g, 0
}

// isGraded reports whether m has small eigenvalues because its columns are in very
// different units. Jacobi's method finds those to full relative accuracy, and QL does not.
func isGraded(m, values []float64) bool {
	d := len(values)
	low, high, least := math.Inf(1), 0.0, math.Inf(1)
	for j, value := range values {
		if v := m[j*d+j]; v > 0 {
			low, high = min(low, v), max(high, v)
		}
		least = min(least, value)
	}
	return low < 1e-8*high && least < 1e-8*high
}

func eigenJacobi(values, vectors, m []float64) {
	d := len(values)
	a := Dense(m, d)
	setIdentity(vectors, d)
	for sweep, rotated := 0, true; rotated && sweep < maxSweeps; sweep++ {
		rotated = false
		for p := range d {
			for q := p + 1; q < d; q++ {
				app, aqq, apq := a[p*d+p], a[q*d+q], a[p*d+q]
				if math.Abs(apq) <= epsilon*math.Sqrt(math.Abs(app))*math.Sqrt(math.Abs(aqq)) {
					continue
				}
				rotated = true
				c, s, t := jacobiRotation(app, aqq, apq)
				rotateSymmetric(a, d, p, q, c, s)
				a[p*d+p], a[q*d+q], a[p*d+q], a[q*d+p] = app+t*apq, aqq-t*apq, 0, 0
				Rotate(vectors[p*d:(p+1)*d], vectors[q*d:], c, s)
			}
		}
	}
	copy(values, Diagonal(a, d))
}

// jacobiRotation returns the cosine, sine and tangent of the smallest rotation that
// diagonalises [app apq; apq aqq].
func jacobiRotation(app, aqq, apq float64) (c, s, t float64) {
	if apq == 0 {
		return 1, 0, 0
	}
	cot := (app - aqq) / (2 * apq)
	t = 1 / (cot + math.Copysign(math.Sqrt(1+cot*cot), cot))
	c = 1 / math.Sqrt(1+t*t)
	return c, t * c, t
}

// rotateSymmetric applies Rotate to rows p and q of a symmetric matrix, and then to its
// columns p and q.
func rotateSymmetric(a []float64, d, p, q int, c, s float64) {
	x, y := a[p*d:(p+1)*d], a[q*d:(q+1)*d]
	Rotate(x, y, c, s)
	xp, xq, yq := c*x[p]+s*x[q], c*x[q]-s*x[p], c*y[q]-s*y[p]
	for j := range x {
		a[j*d+p], a[j*d+q] = x[j], y[j]
	}
	x[p], x[q], y[p], y[q] = xp, xq, xq, yq
}

func sortEigen(values, vectors []float64) {
	d := len(values)
	for i := range d - 1 {
		least := i
		for j := i + 1; j < d; j++ {
			if values[j] < values[least] {
				least = j
			}
		}
		if least == i {
			continue
		}
		values[i], values[least] = values[least], values[i]
		for j := range d {
			vectors[i*d+j], vectors[least*d+j] = vectors[least*d+j], vectors[i*d+j]
		}
	}
}
