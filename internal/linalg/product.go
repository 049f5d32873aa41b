package linalg

// Product sets dst = a bᵀ, for d × d matrices.
func Product(dst, a, b []float64, d int) {
	for i := range d {
		dots(dst[i*d:(i+1)*d], a[i*d:(i+1)*d], b, d)
	}
}

// LowerProduct is Product for the lower triangle of dst alone.
func LowerProduct(dst, a, b []float64, d int) {
	for i := range d {
		dots(dst[i*d:i*d+i+1], a[i*d:(i+1)*d], b, d)
	}
}

// Transpose sets dst = mᵀ.
func Transpose(dst, m []float64, d int) {
	for i := range d {
		for j, v := range m[i*d : (i+1)*d] {
			dst[j*d+i] = v
		}
	}
}

// dots sets dst[i] = Dot(x, m[i*stride:]).
func dots(dst, x, m []float64, stride int) {
	i := 0
	if len(x) < longVector {
		// Four sums at once hide the latency of the additions.
		for ; i+4 <= len(dst); i += 4 {
			a, b := m[i*stride:][:len(x)], m[(i+1)*stride:][:len(x)]
			c, d := m[(i+2)*stride:][:len(x)], m[(i+3)*stride:][:len(x)]
			var sa, sb, sc, sd float64
			for j, v := range x {
				sa += v * a[j]
				sb += v * b[j]
				sc += v * c[j]
				sd += v * d[j]
			}
			dst[i], dst[i+1], dst[i+2], dst[i+3] = sa, sb, sc, sd
		}
	}
	for ; i < len(dst); i++ {
		dst[i] = Dot(x, m[i*stride:])
	}
}
