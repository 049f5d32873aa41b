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
	for done := false; ; {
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

// rotatedScatters holds the lower triangles of Tₖ = D Sₖ Dᵀ, with k varying fastest, so that
// a rotation of D updates all the components in one loop.
type rotatedScatters struct {
	d, components int
	entries       []float64
	precisions    []float64 // 1/vₖⱼ, with k varying fastest
}

// at returns Tₖ[i,j] for every k, where i ≥ j.
func (t *rotatedScatters) at(i, j int) []float64 {
	return t.entries[(i*(i+1)/2+j)*t.components:][:t.components]
}

func (s *solver) rotateScatters(axes []float64) rotatedScatters {
	d, components := s.d, len(s.moments)
	t := rotatedScatters{d, components, s.floats(d * (d + 1) / 2 * components), s.floats(d * components)}
	columns, half, full := s.floats(s.size), s.floats(s.size), s.floats(s.size)
	linalg.Transpose(columns, axes, d)
	for k, m := range s.moments {
		linalg.Product(half, axes, m.Scatter, d)
		linalg.Product(full, half, columns, d)
		next := k
		for i := range d {
			for _, v := range full[i*d : i*d+i+1] {
				t.entries[next] = v
				next += components
			}
		}
	}
	return t
}

func (t *rotatedScatters) diagonals(spectra []float64) {
	for j := range t.d {
		for k, v := range t.at(j, j) {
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
	pp, qq, pq := t.at(p, p), t.at(q, q), t.at(q, p)
	wp, wq := t.precisions[p*t.components:], t.precisions[q*t.components:]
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

// rotate applies linalg.Rotate to rows p < q, and then columns p and q, of every Tₖ.
func (t *rotatedScatters) rotate(p, q int, c, s float64) {
	linalg.Rotate(t.at(p, 0)[:p*t.components], t.at(q, 0)[:p*t.components], c, s)
	for j := p + 1; j < q; j++ {
		linalg.Rotate(t.at(j, p), t.at(q, j), c, s)
	}
	for j := q + 1; j < t.d; j++ {
		linalg.Rotate(t.at(j, p), t.at(j, q), c, s)
	}
	pp, qq, pq := t.at(p, p), t.at(q, q), t.at(q, p)
	cc, ss, cs := c*c, s*s, c*s
	for k, x := range pp {
		y, z := qq[k], pq[k]
		pp[k], qq[k], pq[k] = cc*x+ss*y+2*cs*z, ss*x+cc*y-2*cs*z, cs*(y-x)+(cc-ss)*z
	}
}
