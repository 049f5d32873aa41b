package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Whiten returns w = L⁻¹, where cov = L Lᵀ and L is lower triangular, with log|cov|.
// A diagonal cov gives a diagonal w. Only the lower triangle of cov is read. ok is false
// unless cov is finite and positive definite.
func Whiten(cov []float64, d int) (w []float64, logDet float64, ok bool) {
	w = make([]float64, len(cov))
	if logDet, ok = WhitenTo(w, cov, d); !ok {
		return nil, 0, false
	}
	return w, logDet, true
}

// WhitenTo is Whiten into w, which must not overlap cov.
func WhitenTo(w, cov []float64, d int) (logDet float64, ok bool) {
	if len(cov) == d {
		for j, v := range cov {
			if !IsPositive(v) {
				return 0, false
			}
			w[j] = 1 / math.Sqrt(v)
		}
	} else {
		if !factorize(w, cov, d) {
			return 0, false
		}
		invertLower(w, d)
	}
	return -2 * logProduct(w, DiagonalStride(w, d)), true
}

// WhitenRoot is WhitenTo for the covariance R Rᵀ, by modified Gram-Schmidt on the rows of
// the d × d matrix R, which it overwrites. As R Rᵀ is never formed, only half as many digits
// are lost to its condition number.
func WhitenRoot(w, root []float64, d int) (logDet float64, ok bool) {
	clear(w)
	for j := range d {
		unit := root[j*d : (j+1)*d]
		square := Dot(unit, unit)
		if !IsPositive(square) {
			return 0, false
		}
		w[j*d+j] = 1 / math.Sqrt(square)
		for i := range unit {
			unit[i] *= w[j*d+j]
		}
		for i := j + 1; i < d; i++ {
			w[i*d+j] = Dot(unit, root[i*d:])
			AddScaled(root[i*d:], -w[i*d+j], unit)
		}
	}
	invertLower(w, d)
	return -2 * logProduct(w, d+1), true
}

// IsPositive reports whether v is positive and finite.
func IsPositive(v float64) bool { return v > 0 && v <= math.MaxFloat64 }

// factorize sets l to the Cholesky factor of cov, with its diagonal entries inverted.
// It goes column by column, because the dot products of one column are independent.
func factorize(l, cov []float64, d int) bool {
	if d >= blockedFrom {
		return factorizeBlocked(l, cov, d)
	}
	for j := range d {
		row := l[j*d : j*d+j]
		pivot := cov[j*d+j] - shortDot(row, row)
		if !IsPositive(pivot) {
			return false
		}
		inverse := 1 / math.Sqrt(pivot)
		l[j*d+j] = inverse
		for i := j + 1; i < d; i++ {
			l[i*d+j], l[j*d+i] = (cov[i*d+j]-shortDot(row, l[i*d:]))*inverse, 0
		}
	}
	return true
}

// invertLower inverts a lower triangular matrix whose diagonal is already inverted.
// Row i of the inverse W is -Σ_{k<i} (L[i,k] / L[i,i]) W[k].
func invertLower(l []float64, d int) {
	if d >= blockedFrom {
		invertLowerBlocked(l, d)
		return
	}
	for i := 1; i < d; i++ {
		row, scale := l[i*d:i*d+i], -l[i*d+i]
		for k := range row {
			alpha := row[k] * scale
			row[k] = 0
			shortAddScaled(row, alpha, l[k*d:k*d+k+1])
		}
	}
}

// LogProduct returns Σ log v[i], with few calls of the logarithm.
func LogProduct(v []float64) float64 { return logProduct(v, 1) }

func logProduct(v []float64, stride int) float64 {
	sum, product := 0.0, 1.0
	for i := 0; i < len(v); i += stride {
		if next := product * v[i]; next > 1e-300 && next < 1e300 {
			product = next
		} else {
			sum, product = sum+math.Log(product), v[i]
		}
	}
	return sum + math.Log(product)
}

// Unwhiten returns L = w⁻¹, the Cholesky factor of the covariance that w whitens.
func Unwhiten(w []float64, d int) []float64 {
	l := make([]float64, len(w))
	copy(l, w)
	for i, stride := 0, DiagonalStride(w, d); i < len(l); i += stride {
		l[i] = 1 / l[i]
	}
	if len(w) != d {
		invertLower(l, d)
	}
	return l
}

// Gram returns wᵀw, the precision of the covariance that w whitens, in the form of w. A full
// w must have its zeros.
func Gram(w []float64, d int) []float64 {
	gram := make([]float64, len(w))
	GramTo(gram, w, d)
	return gram
}

// GramTo is Gram into gram, which must not overlap w.
func GramTo(gram, w []float64, d int) {
	if len(w) == d {
		for j, v := range w {
			gram[j] = v * v
		}
		return
	}
	clear(gram)
	for top := 0; top < d; top += 2 * band { // the rows of w above top have only zeros from that column on
		rows := min(2*band, d-top)
		addProduct(d, block{gram[top*d:], rows, top + rows}, 1, byColumns(w[top*d+top:], d), w[top*d:], d-top)
	}
	Mirror(gram, d)
}

// WhitenedTrace returns tr(wᵀw m), for a symmetric m of the same form as w.
func WhitenedTrace(w, m []float64, d int) float64 {
	gram := borrow(len(w))
	defer spare.Put(gram)
	GramTo(*gram, w, d)
	return Dot(*gram, m)
}

// Distance returns |w (x - mean)|², the squared Mahalanobis distance.
func Distance(w, x, mean []float64) float64 {
	d := len(x)
	var sum float64
	if len(w) == d {
		for j, v := range x {
			z := w[j] * (v - mean[j])
			sum += z * z
		}
		return sum
	}
	if d >= 2*blockedFrom {
		centred := borrow(d)
		defer spare.Put(centred)
		floats.SubTo(*centred, x, mean[:d])
		for i := range d {
			z := Dot((*centred)[:i+1], w[i*d:])
			sum += z * z
		}
		return sum
	}
	for i := range d {
		var z float64
		for j, v := range w[i*d : i*d+i+1] {
			z += v * (x[j] - mean[j])
		}
		sum += z * z
	}
	return sum
}
