package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	awkwardCounts  = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 16, 33, 67}
	awkwardLengths = []int{Strip, 3 * Strip}
)

func normals(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	return values
}

// randomLines returns lines that are neither aligned nor next to each other.
func randomLines(rng *rand.Rand, count, n int) Lines {
	return Lines{Data: normals(rng, count*(n+3)+1)[1:], Stride: n + 3, Count: count, Len: n}
}

// agree runs a routine with each set and with its twin, on the same random input, and
// compares all that run returns. That includes the gaps between lines, so a stray write shows.
func agree(t *testing.T, lengths []int, run func(s *Set, rng *rand.Rand, count, n int) []float64) {
	t.Helper()
	for _, set := range supported {
		for _, count := range awkwardCounts {
			for _, n := range lengths {
				seeded := func() *rand.Rand { return rand.New(rand.NewPCG(uint64(count), uint64(n))) }
				want, got := run(&plain, seeded(), count, n), run(set, seeded(), count, n)
				for i, w := range want {
					if w != got[i] && (math.IsInf(w, 0) || !(math.Abs(w-got[i]) <= 1e-13*max(1, math.Abs(w)))) {
						t.Fatalf("%s, %d lines of %d: value %d is %v, want %v", set.name, count, n, i, got[i], w)
					}
				}
			}
		}
	}
}

func TestTranspose(t *testing.T) {
	agree(t, []int{8, 24, 64}, func(s *Set, rng *rand.Rand, d, n int) []float64 {
		rows := make([]int32, n)
		for i := range rows {
			rows[i] = rng.Int32N(50)
		}
		slices.Sort(rows)
		dst, src := randomLines(rng, d, n), normals(rng, int(rows[n-1])*(d+2)+d)
		s.Transpose(dst, src, d+2, rows)
		require.Equal(t, src[len(src)-1], dst.Line(d - 1)[n-1])
		return dst.Data
	})
}

func TestExtent(t *testing.T) {
	agree(t, awkwardLengths, func(s *Set, rng *rand.Rand, _, n int) []float64 {
		x := normals(rng, n)
		low, high, sum := s.Extent(x)
		x[rng.IntN(n)] = math.NaN()
		_, _, spoilt := s.Extent(x)
		require.True(t, math.IsNaN(spoilt))
		return []float64{low, high, sum}
	})
}

func TestAbove(t *testing.T) {
	agree(t, awkwardLengths, func(s *Set, rng *rand.Rand, _, n int) (words []float64) {
		x, bits := normals(rng, n), make([]uint32, n/Strip)
		x[1+rng.IntN(n-1)] = math.NaN()
		for _, threshold := range []float64{x[0], math.Inf(1)} {
			s.Above(bits, x, threshold)
			for _, b := range bits {
				words = append(words, float64(b))
			}
		}
		return words
	})
}

func TestSubtract(t *testing.T) {
	agree(t, awkwardLengths, func(s *Set, rng *rand.Rand, d, n int) []float64 {
		dst := randomLines(rng, d, n)
		s.Subtract(dst, randomLines(rng, d, n), normals(rng, d))
		return dst.Data
	})
}

func TestTriangular(t *testing.T) {
	agree(t, awkwardLengths, func(s *Set, rng *rand.Rand, d, n int) []float64 {
		dst, x := normals(rng, n+9), randomLines(rng, d, n)
		s.Triangular(dst[:n], &x, normals(rng, d), normals(rng, d*d), -1.5)
		return dst
	})
}

func TestSums(t *testing.T) {
	for form := Squares; form <= Linear; form++ {
		for _, count := range []int{1, 2, 3, 4, 7, 9} {
			agree(t, awkwardLengths, func(s *Set, rng *rand.Rand, d, n int) []float64 {
				dst, stride := randomLines(rng, count, n), TermsSize(d)+1
				s.Sums(form, dst, randomLines(rng, d, n), Terms{Data: normals(rng, count*stride), Stride: stride})
				return dst.Data
			})
		}
	}
}

func TestMultiply(t *testing.T) {
	agree(t, awkwardCounts, func(s *Set, rng *rand.Rand, count, n int) []float64 {
		depth := 1 + rng.IntN(9)
		dst, a, b := randomLines(rng, count, n), normals(rng, count*depth), randomLines(rng, depth, n)
		s.Multiply(&dst, -0.5, &Factors{Data: a, Down: depth, Across: 1}, &b)
		s.Multiply(&dst, 3, &Factors{Data: a, Down: 1, Across: count}, &b)
		return dst.Data
	})
}

func TestRotate(t *testing.T) {
	agree(t, awkwardCounts, func(s *Set, rng *rand.Rand, _, n int) []float64 {
		x := randomLines(rng, 2, n)
		s.Rotate(x.Line(0), x.Line(1), 0.6, -0.8)
		return x.Data
	})
}

func TestAddProducts(t *testing.T) {
	agree(t, awkwardCounts, func(s *Set, rng *rand.Rand, _, n int) []float64 {
		x := randomLines(rng, 3, n)
		s.AddProducts(x.Line(0), -0.7, x.Line(1), x.Line(2))
		return x.Data
	})
}

func TestExponentiate(t *testing.T) {
	agree(t, awkwardLengths, func(s *Set, rng *rand.Rand, count, n int) []float64 {
		x, out := randomLines(rng, count, n), normals(rng, 3*n)
		for k := range count {
			x.Line(k)[3] = math.Inf(-1)
		}
		x.Line(0)[5], x.Line(0)[6] = math.Inf(-1), -1e300
		s.Exponentiate(x, normals(rng, n), out[:n], out[n:2*n], out[2*n:])
		require.Zero(t, x.Line(0)[3])
		return append(out, x.Data...)
	})
}

func TestPickBest(t *testing.T) {
	agree(t, awkwardLengths, func(s *Set, rng *rand.Rand, count, n int) []float64 {
		x, top := randomLines(rng, count, n), make([]float64, n)
		for i, v := range x.Data {
			x.Data[i] = math.Round(v) // many ties
		}
		best := make([]int32, n)
		s.PickBest(x, top, best)
		for _, k := range best {
			top = append(top, float64(k))
		}
		return top
	})
}

func TestScale(t *testing.T) {
	agree(t, awkwardLengths, func(s *Set, rng *rand.Rand, count, n int) []float64 {
		x, sums := randomLines(rng, count, n), normals(rng, count+1)
		s.Scale(sums[:count], x, normals(rng, n))
		return append(sums, x.Data...)
	})
}

func TestDiscount(t *testing.T) {
	agree(t, awkwardLengths, func(s *Set, rng *rand.Rand, _, n int) []float64 {
		weights, x, values := normals(rng, n), normals(rng, n), normals(rng, n)
		for i := range x {
			x[i] *= -x[i]
		}
		_, _, most := s.Discount(slices.Clone(weights), x, values, -0.3)
		weights[0], x[0], values[0] = 0, math.NaN(), math.Inf(-1)
		dot, sum, _ := s.Discount(weights, x, values, -0.3)
		return append(weights, dot, sum, most)
	})
}

func TestScatter(t *testing.T) {
	agree(t, []int{8, 24, 64}, func(s *Set, rng *rand.Rand, d, n int) []float64 {
		x, center, weights := randomLines(rng, d, n), normals(rng, d), normals(rng, n)
		full, diagonal := normals(rng, d+d*d+4), normals(rng, 2*d+4)
		s.Scatter(full[:d], full[d:d+d*d], &x, center, weights, make([]float64, ScatterWork*n))
		s.ScatterDiagonal(diagonal[:d], diagonal[d:2*d], &x, center, weights)
		return append(full, diagonal...)
	})
}

func TestTally(t *testing.T) {
	agree(t, []int{8, 24}, func(s *Set, rng *rand.Rand, count, n int) []float64 {
		x, tallies, owners := randomLines(rng, min(count, Vector), n), Tallies(normals(rng, 5*TallySize)), make([]int32, n)
		for i := range owners {
			owners[i] = rng.Int32N(4)
			_, center, _, _ := tallies.Record(int(owners[i]))
			clear(center[x.Count:])
		}
		s.Tally(tallies, &x, owners, normals(rng, n), true)
		s.Tally(tallies, &x, owners, normals(rng, n), false)
		return tallies
	})
}

func TestExpKeepsItsDigitsDownToTheCutoff(t *testing.T) {
	const n = 100 * Strip
	for _, set := range supported {
		x, out := Lines{Data: make([]float64, 2*n), Stride: n, Count: 2, Len: n}, make([]float64, n)
		exponent := func(i int) float64 { return Cutoff * math.Pow(float64(i)/(n-1), 3) }
		for i := range n {
			x.Line(1)[i] = exponent(i)
		}
		set.Exponentiate(x, make([]float64, n), out, make([]float64, n), make([]float64, n))
		for i, e := range x.Line(1)[:n-1] {
			// The exponent itself is known only to its last bit.
			require.InEpsilon(t, math.Exp(exponent(i)), e, 1e-15-1e-16*exponent(i), set.name)
		}
		assert.Equal(t, 1.0, x.Line(0)[0])
		assert.Zero(t, x.Line(1)[n-1])
	}
}

func TestLog1pKeepsItsDigitsAtAnySize(t *testing.T) {
	u := make([]float64, 200*Strip)
	for i := range u {
		u[i] = math.Pow(10, 299*math.Pow(2*float64(i)/float64(len(u))-1, 5))
	}
	u[0], u[1], u[2] = 0, math.Inf(1), math.NaN()
	for _, set := range supported {
		x := slices.Clone(u)
		set.Log1p(x, 0.5, -3, 0)
		assert.Equal(t, []float64{0, math.Inf(-1), math.Inf(-1)}, x[:3])
		for i := 3; i < len(x); i++ {
			require.InEpsilon(t, -3*math.Log1p(u[i]/2), x[i], 1e-15, set.name)
		}
		clear(x)
		set.Log1p(x, 1, 1, 7)
		assert.Equal(t, 7.0, x[5])
	}
}

func TestSpinDoesTheWorkThatPeakCounts(t *testing.T) {
	for _, set := range supported {
		assert.Equal(t, 10.0*spinChains, set.spin(10), set.name)
	}
}

func TestWrongSizePanics(t *testing.T) {
	x := Lines{Data: make([]float64, 2*Strip-1), Stride: Strip, Count: 2, Len: Strip}
	assert.Panics(t, func() { supported[0].PickBest(x, make([]float64, Strip), make([]int32, Strip)) })
}

func TestAligned(t *testing.T) {
	for n := 1; n < 40; n++ {
		values := Aligned(n)
		assert.Len(t, values, n)
		assert.Zero(t, uintptr(unsafe.Pointer(&values[0]))%64)
	}
}

func TestUse(t *testing.T) {
	before := Name()
	for _, name := range Supported() {
		restore := Use(name)
		_, err := Active()
		assert.NoError(t, err)
		assert.Equal(t, name, Name())
		restore()
	}
	assert.Equal(t, before, Name())

	defer Use("sse9")()
	_, err := Active()
	assert.ErrorContains(t, err, `GMM_KERNEL="sse9"`)
}

func BenchmarkPeak(b *testing.B) {
	for _, name := range Supported() {
		for _, threads := range []int{1, 2} {
			b.Run(fmt.Sprintf("%s/threads=%d", name, threads), func(b *testing.B) {
				defer Use(name)()
				best := 0.0
				for b.Loop() {
					best = max(best, Peak(threads))
				}
				b.ReportMetric(best/1e9, "GFLOP/s")
			})
		}
	}
}

// BenchmarkTile gives the rate of the routines that bound a pass, on one tile in cache.
func BenchmarkTile(b *testing.B) {
	const n, stride, count = 256, 264, 16
	set, _ := Active()
	for _, d := range []int{2, 8, 16, 40, 128, 1000} {
		x := Lines{Data: Aligned(d * stride), Stride: stride, Count: d, Len: n}
		dst := Lines{Data: Aligned(count * stride), Stride: stride, Count: count, Len: n}
		terms := Terms{Data: Aligned(count * TermsSize(d)), Stride: TermsSize(d)}
		center, first, square, work := Aligned(d), Aligned(d), Aligned(d*d), Aligned(ScatterWork*n)
		rate := func(name string, flopsPerRow int, routine func()) {
			b.Run(fmt.Sprintf("%s/d=%d", name, d), func(b *testing.B) {
				for b.Loop() {
					routine()
				}
				b.ReportMetric(float64(b.N*n*flopsPerRow)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
		rate("Triangular", d*(d+4), func() { set.Triangular(dst.Line(0), &x, center, square, 0) })
		rate("Scatter", d*(d+4), func() { set.Scatter(first, square, &x, center, dst.Line(0), work) })
		rate("Squares", 3*d*count, func() { set.Sums(Squares, dst, x, terms) })
		rate("ScaledSquares", 4*d*count, func() { set.Sums(ScaledSquares, dst, x, terms) })
		rate("ScatterDiagonal", 5*d, func() { set.ScatterDiagonal(first, square[:d], &x, center, dst.Line(0)) })
	}
}

func TestSumsAtTheEdgesOfPanels(t *testing.T) {
	for form := Squares; form <= Linear; form++ {
		for _, d := range []int{64, 65, 80, 81, 130} {
			agree(t, []int{Strip}, func(s *Set, rng *rand.Rand, count, n int) []float64 {
				dst, terms := randomLines(rng, count, n), Terms{Data: normals(rng, count*TermsSize(d)), Stride: TermsSize(d)}
				s.Sums(form, dst, randomLines(rng, d, n), terms)
				return dst.Data
			})
		}
	}
}
