package kernel

import (
	"math"
	"slices"
)

// plain is the Set that runs anywhere. Its inner loops keep four sums, so that an addition
// need not wait for the one before it.
var plain = Set{
	name: "go", lanes: 1,
	transpose: transposeGo, extent: extentGo, above: aboveGo, subtract: subtractGo, triangular: triangularGo,
	sums:         [...]sumsFunc{sumsGo(squaresGo), sumsGo(scaledSquaresGo), sumsGo(productsGo), sumsGo(linearGo)},
	exponentiate: exponentiateGo, pickBest: pickBestGo, scale: scaleGo, log1p: log1pGo, discount: discountGo,
	scatter: scatterGo, scatterDiagonal: scatterDiagonalGo, tally: tallyGo,
	multiply: multiplyGo, rotate: RotateGo, addProducts: addProductsGo,
	prefetch: func([]float64) {}, spin: spinGo,
}

// four returns x[i:i+4], with one check of bounds.
func four(x []float64, i int) *[4]float64 { return (*[4]float64)(x[i : i+4 : i+4]) }

func transposeGo(dst []float64, dstStride int, src []float64, srcStride int, rows []int32, columns int) {
	for j := range columns {
		line := dst[j*dstStride:][:len(rows)]
		for i, row := range rows {
			line[i] = src[int(row)*srcStride+j]
		}
	}
}

func extentGo(x []float64) (low, high, sum float64) {
	low, high = x[0], x[0]
	for _, v := range x {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
		sum += v
	}
	return low, high, sum
}

func aboveGo(bits []uint32, x []float64, threshold float64) {
	for b := range bits {
		var atMost uint32
		for i, v := range x[b*Strip:][:Strip] {
			var bit uint32
			if v <= threshold {
				bit = 1
			}
			atMost |= bit << i
		}
		bits[b] = ^atMost
	}
}

func subtractGo(dst, x []float64, stride, n int, center []float64) {
	for j, c := range center {
		line := dst[j*stride:][:n]
		for i, v := range x[j*stride:][:n] {
			line[i] = v - c
		}
	}
}

func triangularGo(dst, x []float64, stride int, center, w []float64, offset float64) {
	d := len(center)
	y := slices.Grow(make([][4]float64, 0, 128), d)[:d] // four rows less the centre
	for i := 0; i < len(dst); i += 4 {
		var q0, q1, q2, q3 float64
		for a, c := range center {
			v, last := four(x, a*stride+i), &y[a]
			last[0], last[1], last[2], last[3] = v[0]-c, v[1]-c, v[2]-c, v[3]-c
			z0, z1, z2, z3 := combineGo(y[:a+1], w[a*d:])
			q0, q1, q2, q3 = q0+z0*z0, q1+z1*z1, q2+z2*z2, q3+z3*z3
		}
		out := four(dst, i)
		out[0], out[1], out[2], out[3] = offset-q0/2, offset-q1/2, offset-q2/2, offset-q3/2
	}
}

// combineGo returns Σ factors[j] y[j].
func combineGo(y [][4]float64, factors []float64) (z0, z1, z2, z3 float64) {
	for j, f := range factors[:len(y)] {
		v := &y[j]
		z0, z1, z2, z3 = z0+f*v[0], z1+f*v[1], z2+f*v[2], z3+f*v[3]
	}
	return z0, z1, z2, z3
}

// sumsGo returns the routine for a form, given as its values for the first four rows of x
// and the pairs of centre and factor.
func sumsGo(form func(x []float64, stride int, pairs []float64) (s0, s1, s2, s3 float64)) sumsFunc {
	return func(dst, x []float64, stride, n, d int, terms []float64, termStride, count int) {
		for i := 0; i < n; i += 4 {
			for k := range count {
				record := terms[k*termStride:][:TermsSize(d)]
				offset, scale := record[0], record[1]
				s0, s1, s2, s3 := form(x[i:], stride, record[2:])
				out := four(dst, k*stride+i)
				out[0], out[1], out[2], out[3] = offset+scale*s0, offset+scale*s1, offset+scale*s2, offset+scale*s3
			}
		}
	}
}

func squaresGo(x []float64, stride int, pairs []float64) (s0, s1, s2, s3 float64) {
	for j, at := 0, 0; j < len(pairs); j, at = j+2, at+stride {
		v, c := four(x, at), pairs[j]
		y0, y1, y2, y3 := v[0]-c, v[1]-c, v[2]-c, v[3]-c
		s0, s1, s2, s3 = s0+y0*y0, s1+y1*y1, s2+y2*y2, s3+y3*y3
	}
	return s0, s1, s2, s3
}

func scaledSquaresGo(x []float64, stride int, pairs []float64) (s0, s1, s2, s3 float64) {
	for j, at := 1, 0; j < len(pairs); j, at = j+2, at+stride {
		v, c, f := four(x, at), pairs[j-1], pairs[j]
		z0, z1, z2, z3 := f*(v[0]-c), f*(v[1]-c), f*(v[2]-c), f*(v[3]-c)
		s0, s1, s2, s3 = s0+z0*z0, s1+z1*z1, s2+z2*z2, s3+z3*z3
	}
	return s0, s1, s2, s3
}

func productsGo(x []float64, stride int, pairs []float64) (s0, s1, s2, s3 float64) {
	// (1 + s)(1 + z²) - 1, in a form that keeps the digits of a small result.
	times := func(s, z float64) float64 { return s + z*z + s*(z*z) }
	for j, at := 1, 0; j < len(pairs); j, at = j+2, at+stride {
		v, c, f := four(x, at), pairs[j-1], pairs[j]
		s0, s1, s2, s3 = times(s0, f*(v[0]-c)), times(s1, f*(v[1]-c)), times(s2, f*(v[2]-c)), times(s3, f*(v[3]-c))
	}
	return s0, s1, s2, s3
}

func linearGo(x []float64, stride int, pairs []float64) (s0, s1, s2, s3 float64) {
	for j, at := 1, 0; j < len(pairs); j, at = j+2, at+stride {
		v, c, f := four(x, at), pairs[j-1], pairs[j]
		s0, s1, s2, s3 = s0+f*(v[0]-c), s1+f*(v[1]-c), s2+f*(v[2]-c), s3+f*(v[3]-c)
	}
	return s0, s1, s2, s3
}

func maximaGo(x []float64, stride, count int, top []float64) {
	copy(top, x)
	for k := 1; k < count; k++ {
		for i, v := range x[k*stride:][:len(top)] {
			top[i] = max(top[i], v)
		}
	}
}

func exponentiateGo(x []float64, stride, count int, weights, top, rest, factor []float64) {
	maximaGo(x, stride, count, top)
	clear(rest)
	for k := range count {
		line := x[k*stride:][:len(top)]
		for i, v := range line {
			e := 0.0
			if t := v - top[i]; t > Cutoff {
				e = math.Exp(t)
			}
			line[i] = e
			rest[i] += e
		}
	}
	for i, sum := range rest {
		rest[i], factor[i] = sum-1, weights[i]/sum
	}
}

func pickBestGo(x []float64, stride, count int, top []float64, best []int32) {
	maximaGo(x, stride, count, top)
	clear(best)
	for k := count - 1; k >= 0; k-- {
		for i, v := range x[k*stride:][:len(top)] {
			choice := best[i]
			if v == top[i] {
				choice = int32(k)
			}
			best[i] = choice
		}
	}
}

func scaleGo(sums, x []float64, stride int, factor []float64) {
	for k := range sums {
		line, sum := x[k*stride:][:len(factor)], 0.0
		for i, f := range factor {
			line[i] *= f
			sum += line[i]
		}
		sums[k] = sum
	}
}

func discountGo(weights, x, values []float64, gain float64) (dot, sum, most float64) {
	for i, weight := range weights {
		value, excess := values[i], gain*x[i]
		if !(value > -1e300) {
			value = -1e300
		}
		if !(excess < 1e300) {
			excess = 1e300
		}
		weights[i] = weight / (1 + excess)
		dot, sum, most = dot+weight*value, sum+weights[i], max(most, excess)
	}
	return dot, sum, most
}

func log1pGo(x []float64, gain, scale, offset float64) {
	for i, v := range x {
		logarithm := math.Inf(1)
		if gain*v <= 1e300 {
			logarithm = math.Log1p(gain * v)
		}
		x[i] = offset + scale*logarithm
	}
}

func scatterGo(first, second, x []float64, stride int, center, weights, work []float64) {
	d, weighted := len(center), work[:len(weights)]
	for a := range d {
		sum := 0.0
		for i, v := range x[a*stride:][:len(weights)] {
			weighted[i] = weights[i] * (v - center[a])
			sum += weighted[i]
		}
		first[a] += sum
		for b, c := range center[:a+1] {
			second[a*d+b] += centeredDotGo(weighted, x[b*stride:][:len(weighted)], c)
		}
	}
}

// centeredDotGo returns Σ u[i] (x[i] - c).
func centeredDotGo(u, x []float64, c float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(u) >= Vector && len(x) >= Vector; u, x = u[Vector:], x[Vector:] {
		s0 += u[0]*(x[0]-c) + u[4]*(x[4]-c)
		s1 += u[1]*(x[1]-c) + u[5]*(x[5]-c)
		s2 += u[2]*(x[2]-c) + u[6]*(x[6]-c)
		s3 += u[3]*(x[3]-c) + u[7]*(x[7]-c)
	}
	return s0 + s1 + s2 + s3
}

func scatterDiagonalGo(first, second, x []float64, stride int, center, weights []float64) {
	for j, c := range center {
		var sum0, sum1, squares0, squares1 float64
		line := x[j*stride:][:len(weights)]
		for i := 1; i < len(line); i += 2 {
			y0, y1 := line[i-1]-c, line[i]-c
			u0, u1 := weights[i-1]*y0, weights[i]*y1
			sum0, sum1, squares0, squares1 = sum0+u0, sum1+u1, squares0+u0*y0, squares1+u1*y1
		}
		first[j] += sum0 + sum1
		second[j] += squares0 + squares1
	}
}

func tallyGo(records, x []float64, stride, d int, owners []int32, weights []float64, counted int) {
	for i, w := range weights {
		count, center, first, second := Tallies(records).Record(int(owners[i]))
		*count += float64(counted) * w
		for j := range d {
			y := x[j*stride+i] - center[j]
			first[j] += w * y
			second[j] += w * y * y
		}
	}
}

func multiplyGo(dst []float64, dstStride, count, n int, alpha float64, a []float64, down, across int, b []float64, bStride, depth int) {
	for i := range count {
		line, factors, j := dst[i*dstStride:][:n], a[i*down:], 0
		for ; j+4 <= n; j += 4 {
			var s0, s1, s2, s3 float64
			for k := range depth {
				f, v := factors[k*across], four(b, k*bStride+j)
				s0, s1, s2, s3 = s0+f*v[0], s1+f*v[1], s2+f*v[2], s3+f*v[3]
			}
			out := four(line, j)
			out[0], out[1], out[2], out[3] = out[0]+alpha*s0, out[1]+alpha*s1, out[2]+alpha*s2, out[3]+alpha*s3
		}
		for ; j < n; j++ {
			var sum float64
			for k := range depth {
				sum += factors[k*across] * b[k*bStride+j]
			}
			line[j] += alpha * sum
		}
	}
}

// RotateGo is the twin of Rotate, and is faster on a few values.
func RotateGo(x, y []float64, c, s float64) {
	y = y[:len(x)]
	for i, a := range x {
		b := y[i]
		x[i], y[i] = c*a+s*b, c*b-s*a
	}
}

func addProductsGo(dst []float64, alpha float64, x, y []float64) {
	x, y = x[:len(dst)], y[:len(dst)]
	for i := range dst {
		dst[i] += alpha * x[i] * y[i]
	}
}

// spinChains is the number of independent chains of multiply-adds in spin.
const spinChains = 12

// spinGo adds 1·1 to each chain at each step, and returns the total of one lane.
func spinGo(steps int) float64 {
	var a, b, c, d, e, f, g, h, i, j, k, l float64
	one := float64(min(steps, 1)) // not a constant, which the compiler would fold
	for range steps {
		a, b, c, d, e, f = a*one+one, b*one+one, c*one+one, d*one+one, e*one+one, f*one+one
		g, h, i, j, k, l = g*one+one, h*one+one, i*one+one, j*one+one, k*one+one, l*one+one
	}
	return a + b + c + d + e + f + g + h + i + j + k + l
}
