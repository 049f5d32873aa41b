package linalg

// leastResidual is the share of a column's variance below which what the other columns leave
// is mostly rounding error.
const leastResidual = 1e-14

// WhitenMended is WhitenTo for a sum that is positive definite in exact arithmetic. A singular
// term, such as the scatter of a far outlier, can dwarf the others, which are then lost in the
// sum. If so, it adds more than that rounding error to the diagonal of cov.
func WhitenMended(w, cov []float64, d int) (logDet float64, ok bool) {
	if logDet, ok = WhitenTo(w, cov, d); ok && !Singular(w, cov, 1, d) {
		return logDet, true
	}
	AddDiagonal(cov, leastResidual, Diagonal(cov, d))
	return WhitenTo(w, cov, d)
}

// Singular reports whether cov is so to working precision, given the triangular w with
// wᵀw = multiple · cov⁻¹. A diagonal one never is.
func Singular(w, cov []float64, multiple float64, d int) bool {
	for j := 0; len(cov) != d && j < d; j++ {
		var precision float64
		for at := j*d + j; at < len(w); at += d {
			precision += w[at] * w[at]
		}
		if multiple < leastResidual*cov[j*d+j]*precision {
			return true
		}
	}
	return false
}
