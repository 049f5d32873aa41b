package kernel

// A Set is the routines for one instruction set. Its methods check sizes, which the
// assembly does not, and panic on a wrong one. Those that are called for each component take
// a pointer to their Lines, as copying them would show in the time of a small tile.
type Set struct {
	name  string
	lanes int

	transpose       func(dst []float64, dstStride int, src []float64, srcStride int, rows []int32, columns int)
	extent          func(x []float64) (low, high, sum float64)
	above           func(bits []uint32, x []float64, threshold float64)
	subtract        func(dst, x []float64, stride, n int, center []float64)
	triangular      func(dst, x []float64, stride int, center, w []float64, offset float64)
	sums            [4]sumsFunc // by Form
	exponentiate    func(x []float64, stride, count int, weights, top, rest, factor []float64)
	pickBest        func(x []float64, stride, count int, top []float64, best []int32)
	scale           func(sums, x []float64, stride int, factor []float64)
	log1p           func(x []float64, gain, scale, offset float64)
	discount        func(weights, x, values []float64, gain float64) (dot, sum, most float64)
	scatter         func(first, second, x []float64, stride int, center, weights, work []float64)
	scatterDiagonal func(first, second, x []float64, stride int, center, weights []float64)
	tally           func(records, x []float64, stride, d int, owners []int32, weights []float64, counted int)
	multiply        func(dst []float64, dstStride, count, n int, alpha float64, a []float64, down, across int, b []float64, bStride, depth int)
	rotate          func(x, y []float64, c, s float64)
	addProducts     func(dst []float64, alpha float64, x, y []float64)
	prefetch        func(x []float64)
	spin            func(steps int) float64
}

type sumsFunc func(dst, x []float64, stride, n, d int, terms []float64, termStride, count int)

func need(ok bool) {
	if !ok {
		panic("kernel: wrong size")
	}
}

// Lanes returns the number of rows that one instruction works on.
func (s *Set) Lanes() int { return s.lanes }

// Prefetch asks for x to be brought into the second cache, without waiting for it.
func (s *Set) Prefetch(x []float64) { s.prefetch(x) }

// Transpose makes lines of chosen rows of a row-major matrix:
//
//	dst[j][i] = src[rows[i]*stride + j]
//
// The rows must not descend.
func (s *Set) Transpose(dst Lines, src []float64, stride int, rows []int32) {
	need(dst.fits(Vector) && len(rows) == dst.Len && rows[0] >= 0 && int(rows[dst.Len-1])*stride+dst.Count <= len(src))
	if dst.Count == 1 { // the assembly moves pairs of columns
		transposeGo(dst.Data, dst.Stride, src, stride, rows, 1)
		return
	}
	s.transpose(dst.Data, dst.Stride, src, stride, rows, dst.Count)
}

// Extent returns the least and the greatest value of x, and their sum. If the sum is NaN,
// the others mean nothing.
func (s *Set) Extent(x []float64) (low, high, sum float64) {
	need(len(x) > 0 && len(x)%Strip == 0)
	return s.extent(x)
}

// Above sets bit i%Strip of bits[i/Strip] where x[i] is above threshold or NaN, and clears
// it elsewhere.
func (s *Set) Above(bits []uint32, x []float64, threshold float64) {
	need(len(x) > 0 && len(x) == Strip*len(bits))
	s.above(bits, x, threshold)
}

// Subtract sets dst[j][i] = x[j][i] - center[j]. The two tiles must have the same stride.
func (s *Set) Subtract(dst, x Lines, center []float64) {
	need(x.fits(Strip) && dst.fits(Strip) && dst.Len == x.Len && dst.Stride == x.Stride &&
		dst.Count == x.Count && len(center) == x.Count)
	s.subtract(dst.Data, x.Data, x.Stride, x.Len, center)
}

// Triangular sets dst[i] = offset - |W (xᵢ - center)|²/2 for each row xᵢ of a tile. It reads
// only the lower triangle of W, which is d × d in row-major order.
func (s *Set) Triangular(dst []float64, x *Lines, center, w []float64, offset float64) {
	need(x.fits(Strip) && len(dst) == x.Len && len(center) == x.Count && len(w) == x.Count*x.Count)
	s.triangular(dst, x.Data, x.Stride, center, w, offset)
}

// A Form is a way to combine the differences yⱼ = xⱼ - centerⱼ of a row with the factors fⱼ.
type Form int

// The forms that Sums takes.
const (
	Squares       Form = iota // Σ yⱼ²
	ScaledSquares             // Σ (fⱼ yⱼ)²
	Products                  // Π (1 + (fⱼ yⱼ)²) - 1; on overflow, +Inf or NaN
	Linear                    // Σ fⱼ yⱼ
)

// Sums sets dst[k][i] = offsetₖ + scaleₖ form(xᵢ) with the coefficients of sum k in terms.
// The two tiles must have the same stride.
func (s *Set) Sums(form Form, dst, x Lines, terms Terms) {
	need(x.fits(Strip) && dst.fits(Strip) && dst.Len == x.Len && dst.Stride == x.Stride &&
		terms.Stride > 0 && (dst.Count-1)*terms.Stride+TermsSize(x.Count) <= len(terms.Data))
	s.sums[form](dst.Data, x.Data, x.Stride, x.Len, x.Count, terms.Data, terms.Stride, dst.Count)
}

// Cutoff is the exponent at and below which Exponentiate gives zero. It leaves 47 decades
// above the denormal numbers, on which some processors stall.
const Cutoff = -600

// Exponentiate does all of a softmax across lines but the division:
//
//	top[i] = maxₖ x[k][i]
//	x[k][i] = exp(x[k][i] - top[i])
//	rest[i] = Σₖ x[k][i] - 1
//	factor[i] = weights[i] / Σₖ x[k][i]
//
// Where top is -Inf, x becomes zero.
func (s *Set) Exponentiate(x Lines, weights, top, rest, factor []float64) {
	need(x.fits(Strip) && len(weights) == x.Len && len(top) == x.Len && len(rest) == x.Len && len(factor) == x.Len)
	s.exponentiate(x.Data, x.Stride, x.Count, weights, top, rest, factor)
}

// PickBest sets top[i] = maxₖ x[k][i], and best[i] to the first k that reaches it.
func (s *Set) PickBest(x Lines, top []float64, best []int32) {
	need(x.fits(Strip) && len(top) == x.Len && len(best) == x.Len)
	s.pickBest(x.Data, x.Stride, x.Count, top, best)
}

// Scale multiplies x[k][i] by factor[i], and sets sums[k] to the sum of the new line k.
func (s *Set) Scale(sums []float64, x Lines, factor []float64) {
	need(x.fits(Strip) && len(sums) == x.Count && len(factor) == x.Len)
	s.scale(sums, x.Data, x.Stride, factor)
}

// Log1p sets x[i] = offset + scale log(1 + gain x[i]), where gain x[i] is not negative.
// Above 1e300, and for NaN, the logarithm is +Inf.
func (s *Set) Log1p(x []float64, gain, scale, offset float64) {
	need(len(x) > 0 && len(x)%Strip == 0)
	s.log1p(x, gain, scale, offset)
}

// Discount divides weights[i] by 1 + gain x[i], where gain x[i] is not negative. It returns
// Σ weights[i] values[i] before that, Σ weights[i] after it, and the greatest gain x[i]. NaN, and
// anything past ±1e300, counts as 1e300 for gain x[i] and as -1e300 for a value.
func (s *Set) Discount(weights, x, values []float64, gain float64) (dot, sum, most float64) {
	need(len(weights) > 0 && len(weights)%Strip == 0 && len(x) == len(weights) && len(values) == len(weights))
	return s.discount(weights, x, values, gain)
}

// ScatterWork is the size of the scratch space of Scatter for each row.
const ScatterWork = 4

// Scatter adds the weighted moments of the differences yᵢ = xᵢ - center:
//
//	first += Σ weights[i] yᵢ
//	second += Σ weights[i] yᵢ yᵢᵀ
//
// Only the lower triangle of second, which is d × d in row-major order, is touched.
func (s *Set) Scatter(first, second []float64, x *Lines, center, weights, work []float64) {
	d := x.Count
	need(x.fits(Vector) && len(first) == d && len(second) == d*d && len(center) == d &&
		len(weights) == x.Len && len(work) >= ScatterWork*x.Len)
	s.scatter(first, second, x.Data, x.Stride, center, weights, work)
}

// ScatterDiagonal is Scatter for a second that holds just the d diagonal entries.
func (s *Set) ScatterDiagonal(first, second []float64, x *Lines, center, weights []float64) {
	d := x.Count
	need(x.fits(Vector) && len(first) == d && len(second) == d && len(center) == d && len(weights) == x.Len)
	s.scatterDiagonal(first, second, x.Data, x.Stride, center, weights)
}

// Tallies are records for Tally, one after another.
type Tallies []float64

// TallySize is the number of values in a record.
const TallySize = 4 * Vector

// Record returns the parts of record k. Each but the count has Vector entries.
func (t Tallies) Record(k int) (count *float64, center, first, second []float64) {
	record := t[k*TallySize:][:TallySize]
	return &record[0], record[Vector : 2*Vector], record[2*Vector : 3*Vector], record[3*Vector:]
}

// Tally is ScatterDiagonal for at most Vector columns, and for rows that go to one record each.
// Row i is added to the moments of record owners[i], and if counted is set to its count. That
// record must exist, which is not checked. Past the columns, its centre must be zero.
func (s *Set) Tally(t Tallies, x *Lines, owners []int32, weights []float64, counted bool) {
	need(x.fits(Vector) && x.Count <= Vector && len(owners) == x.Len && len(weights) == x.Len)
	flag := 0
	if counted {
		flag = 1
	}
	s.tally(t, x.Data, x.Stride, x.Count, owners, weights, flag)
}

// Factors are a matrix whose entry [i][k] is Data[i*Down + k*Across].
type Factors struct {
	Data         []float64
	Down, Across int
}

// Multiply adds a matrix product to dst, whose lines may have any length:
//
//	dst[i][j] += alpha Σₖ a[i][k] b[k][j]
//
// The entries of dst must not be among those of a or b.
func (s *Set) Multiply(dst *Lines, alpha float64, a *Factors, b *Lines) {
	need(dst.fits(1) && b.fits(1) && dst.Len == b.Len &&
		a.Down >= 0 && a.Across >= 0 && (dst.Count-1)*a.Down+(b.Count-1)*a.Across < len(a.Data))
	s.multiply(dst.Data, dst.Stride, dst.Count, dst.Len, alpha, a.Data, a.Down, a.Across, b.Data, b.Stride, b.Count)
}

// Rotate replaces x and y with x cos + y sin and y cos - x sin.
func (s *Set) Rotate(x, y []float64, cos, sin float64) {
	need(len(x) > 0 && len(y) >= len(x))
	s.rotate(x, y, cos, sin)
}

// AddProducts adds alpha x[i] y[i] to dst[i].
func (s *Set) AddProducts(dst []float64, alpha float64, x, y []float64) {
	need(len(dst) > 0 && len(x) >= len(dst) && len(y) >= len(dst))
	s.addProducts(dst, alpha, x, y)
}
