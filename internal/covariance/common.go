package covariance

import (
	"math"

	"github.com/gmm/gmm/internal/linalg"
)

// solveCommonAxes is the M-step for EVE and VVE (Browne and McNicholas 2014). It alternates
// the variances with sweeps of plane rotations of the axes, as Flury and Gautschi (1986) do
// for common principal components. Each step is exact given the rest, so the cost only falls.
func (s *solver) solveCommonAxes() error {
	axes, ok := s.startAxes()
	if !ok {
		return &SingularError{0}
	}
	rotated := s.rotateScatters(axes)
	spectra, variances := s.floats(len(s.moments)*s.d), s.floats(len(s.moments)*s.d)
	rule := s.stopRule(1e-18, stopRule{tolerance: 1e-5, share: 0.1, remaining: 20})
	for done := s.holdAxes; ; {
		rotated.diagonals(spectra)
		if err := s.fitVariances(variances, spectra); err != nil {
			return err
		}
		if done {
			break
		}
		done = rule.done(rotated.sweep(axes, variances))
	}
	s.estimate.axes, s.axes, s.spectra, s.variances = axes, axes, spectra, variances
	return s.orient()
}

// startAxes returns the axes of the earlier estimate, or those of the pooled scatter.
func (s *solver) startAxes() (axes []float64, ok bool) {
	if s.earlier != nil && len(s.earlier.axes) > 0 {
		return append(s.estimate.axes, s.earlier.axes...), true
	}
	matrix := s.pooled().Scatter
	if s.previous != nil {
		// The covariances came from elsewhere. If they share axes, so does any blend of
		// them, and uneven weights keep its eigenvalues apart.
		clear(matrix)
		for k, f := range s.previous {
			linalg.AddScaled(matrix, math.Sqrt(float64(k)+math.Pi), f.Covariance)
		}
	}
	_, axes, ok = linalg.Eigen(matrix, s.d)
	return axes, ok
}

// rotatedScatters stands for the matrices Tₖ = D Sₖ Dᵀ. It holds only D Sₖ, in which a
// rotation of D changes two rows and no columns, and the diagonals.
type rotatedScatters struct {
	d, components int
	halves        []float64 // for each axis, its row of every D Sₖ

	// These have k varying fastest.
	diagonal   []float64 // Tₖ[j,j]
	precisions []float64 // 1/vₖⱼ
	cross      []float64 // Tₖ[p,q], for the pair at hand
}

// half returns row j of every D Sₖ.
func (t *rotatedScatters) half(j int) []float64 {
	return t.halves[j*t.components*t.d:][:t.components*t.d]
}

// of returns the entries for axis j.
func (t *rotatedScatters) of(table []float64, j int) []float64 {
	return table[j*t.components:][:t.components]
}

func (s *solver) rotateScatters(axes []float64) rotatedScatters {
	d, components := s.d, len(s.moments)
	t := rotatedScatters{d, components, s.floats(components * s.size), s.floats(components * d), s.floats(components * d), s.floats(components)}
	half := s.floats(s.size)
	for k, m := range s.moments {
		linalg.Product(half, axes, m.Scatter, d)
		for j := range d {
			copy(t.half(j)[k*d:], s.row(half, j))
			t.diagonal[j*components+k] = linalg.Dot(s.row(half, j), s.row(axes, j))
		}
	}
	return t
}

func (t *rotatedScatters) diagonals(spectra []float64) {
	for j := range t.d {
		for k, v := range t.of(t.diagonal, j) {
			spectra[k*t.d+j] = max(v, 0)
		}
	}
}

// sweep turns each pair of axes once, and returns the fall in Σₖ Σⱼ Tₖ[j,j]/vₖⱼ.
func (t *rotatedScatters) sweep(axes, variances []float64) (gain float64) {
	d := t.d
	for k := range t.components {
		for j, v := range variances[k*d : (k+1)*d] {
			t.precisions[j*t.components+k] = 1 / v
		}
	}
	for q := 1; q < d; q++ {
		for p := range q {
			linalg.Dots(t.cross, axes[q*d:(q+1)*d], t.half(p))
			if c, s, fall := t.bestRotation(p, q); fall > 0 {
				t.rotate(p, q, c, s)
				linalg.Rotate(axes[p*d:(p+1)*d], axes[q*d:], c, s)
				gain += fall
			}
		}
	}
	return gain
}

// bestRotation returns the cosine and sine of the best angle θ for axes p < q. The cost is
// a constant plus a cos 2θ + b sin 2θ, which is least at -√(a² + b²).
func (t *rotatedScatters) bestRotation(p, q int) (c, s, fall float64) {
	pp, qq, pq := t.of(t.diagonal, p), t.of(t.diagonal, q), t.cross
	wp, wq := t.of(t.precisions, p), t.of(t.precisions, q)
	var a, b float64
	for k := range pp {
		w := wp[k] - wq[k]
		a += w * (pp[k] - qq[k])
		b += w * pq[k]
	}
	a /= 2
	r := math.Sqrt(a*a + b*b)
	if !linalg.IsPositive(r) {
		return 1, 0, 0
	}
	// Each branch avoids the cancellation in r - |a|.
	sum := r + math.Abs(a)
	scale := 1 / math.Sqrt(2*r*sum)
	if a <= 0 {
		return sum * scale, -b * scale, b * b / sum
	}
	return -b * scale, sum * scale, sum
}

// rotate follows linalg.Rotate on the axes p and q.
func (t *rotatedScatters) rotate(p, q int, c, s float64) {
	linalg.Rotate(t.half(p), t.half(q), c, s)
	pp, qq := t.of(t.diagonal, p), t.of(t.diagonal, q)
	cc, ss, cs := c*c, s*s, c*s
	for k, z := range t.cross {
		x, y := pp[k], qq[k]
		pp[k], qq[k] = cc*x+ss*y+2*cs*z, ss*x+cc*y-2*cs*z
	}
}
