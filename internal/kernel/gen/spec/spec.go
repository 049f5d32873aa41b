// Package spec holds what the generators for all processors must agree on.
package spec

// Cutoff is kernel.Cutoff.
const Cutoff = -600

// A record of tally has four parts of TallyPart bytes, and so 1<<TallyShift in all.
const TallyPart, TallyShift = 64, 8

const sums = "func(dst, x []float64, stride, n, d int, terms []float64, termStride, count int)"

// Signatures gives the type of each routine of a kernel.Set.
var Signatures = map[string]string{
	"transpose":       "func(dst []float64, dstStride int, src []float64, srcStride int, rows []int32, columns int)",
	"prefetch":        "func(x []float64)",
	"extent":          "func(x []float64) (low, high, sum float64)",
	"above":           "func(bits []uint32, x []float64, threshold float64)",
	"subtract":        "func(dst, x []float64, stride, n int, center []float64)",
	"triangular":      "func(dst, x []float64, stride int, center, w []float64, offset float64)",
	"squares":         sums,
	"scaledSquares":   sums,
	"products":        sums,
	"linear":          sums,
	"exponentiate":    "func(x []float64, stride, count int, weights, top, rest, factor []float64)",
	"pickBest":        "func(x []float64, stride, count int, top []float64, best []int32)",
	"scale":           "func(sums, x []float64, stride int, factor []float64)",
	"discount":        "func(weights, x, values []float64, gain float64) (dot, sum, most float64)",
	"log1p":           "func(x []float64, gain, scale, offset float64)",
	"scatter":         "func(first, second, x []float64, stride int, center, weights, work []float64)",
	"scatterDiagonal": "func(first, second, x []float64, stride int, center, weights []float64)",
	"tally":           "func(records, x []float64, stride, d int, owners []int32, weights []float64, counted int)",
	"multiply":        "func(dst []float64, dstStride, count, n int, alpha float64, a []float64, down, across int, b []float64, bStride, depth int)",
	"rotate":          "func(x, y []float64, c, s float64)",
	"addProducts":     "func(dst []float64, alpha float64, x, y []float64)",
	"spin":            "func(steps int) float64",
}

// ExpSeries returns the Taylor coefficients of exp up to a degree. Degree 12 is exact to
// rounding error within ±ln2/2, and degree 6 within ±ln2/32.
func ExpSeries(degree int) []float64 {
	series := []float64{1}
	for i, factorial := 1, 1.0; i <= degree; i++ {
		factorial *= float64(i)
		series = append(series, 1/factorial)
	}
	return series
}

// LogSeries returns the coefficients, in powers of s², of the bracket below. Write 1 + u as
// 2ᵉ (1 + f) with 1 + f between √½ and √2. Then
//
//	log(1 + u) = e ln2 + s (2 + 2s²/3 + 2s⁴/5 + …),  s = f/(2 + f)
//
// and f = u 2⁻ᵉ + (2⁻ᵉ - 1) is exactly u when that is small.
func LogSeries() []float64 {
	series := make([]float64, 10)
	for i := range series {
		series[i] = 2 / float64(2*i+1)
	}
	return series
}
