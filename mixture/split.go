package mixture

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
)

// A split is a component's covariance or scale matrix S, divided into columns g that are given and
// targets t. It is all of conditioning that depends on the form of S. It is not safe for concurrent use.
type split interface {
	// logDet returns log |S_gg|.
	logDet() float64

	// regress sets pull to S_tg S_gg⁻¹ shift, and returns √(shiftᵀ S_gg⁻¹ shift).
	regress(pull, shift []float64) (distance float64)

	// solve sets dst to S_gg⁻¹ shift, for the shift last given to regress.
	solve(dst []float64)

	// precisions returns the diagonal of S_gg⁻¹.
	precisions() []float64

	// rest returns S_tt - S_tg S_gg⁻¹ S_gt, in the form of an element.
	rest() (scale, loadings []float64)

	// variances returns the diagonal of that.
	variances() []float64

	// draw sets dst to a Gaussian with that covariance, and mean 0.
	draw(dst []float64, rng *rand.Rand)
}

// split divides the columns into the first g and the others. It fails if S is too near singular.
func (e element) split(g int) (split, bool) {
	if e.dense() {
		return newDenseSplit(e.scale, g, len(e.mean)-g)
	}
	return newFactorSplit(e.scale, e.loadings, g)
}

// A denseSplit factorises the whole matrix:
//
//	S = L Lᵀ,  L⁻¹ = ⎡W_gg  0   ⎤
//	                 ⎣W_tg  W_tt⎦
//
// W_gg whitens the given columns. With L_tt = W_tt⁻¹ the pull is -L_tt W_tg shift, and the rest,
// L_tt L_ttᵀ, is positive definite without a subtraction.
type denseSplit struct {
	g, t         int
	whiten, root []float64 // L⁻¹ and L_tt
	z            []float64 // L⁻¹ times the shift, with zeros for the targets
}

func newDenseSplit(scale []float64, g, t int) (split, bool) {
	whiten, _, ok := linalg.Whiten(scale, g+t)
	if !ok {
		return nil, false
	}
	s := &denseSplit{g: g, t: t, whiten: whiten, z: make([]float64, g+t)}
	if t > 0 {
		corner := make([]float64, 0, t*t)
		for i := range t {
			corner = append(corner, s.row(g + i)[g:]...)
		}
		s.root = linalg.Unwhiten(corner, t)
	}
	return s, true
}

func (s *denseSplit) row(i int) []float64 { return s.whiten[i*len(s.z):][:len(s.z)] }

func (s *denseSplit) logDet() float64 {
	return -2 * linalg.LogProduct(linalg.Diagonal(s.whiten, len(s.z))[:s.g])
}

func (s *denseSplit) regress(pull, shift []float64) float64 {
	for i := range s.z {
		s.z[i] = linalg.Dot(shift[:min(i+1, s.g)], s.row(i))
	}
	for i := range pull {
		pull[i] = -linalg.Dot(s.z[s.g:][:i+1], s.root[i*s.t:])
	}
	return length(s.z[:s.g])
}

func (s *denseSplit) solve(dst []float64) {
	clear(dst)
	for i, z := range s.z[:s.g] {
		floats.AddScaled(dst[:i+1], z, s.row(i)[:i+1])
	}
}

func (s *denseSplit) precisions() []float64 {
	precisions := make([]float64, s.g)
	for i := range s.g {
		for j, w := range s.row(i)[:i+1] {
			precisions[j] += w * w
		}
	}
	return precisions
}

func (s *denseSplit) rest() (scale, loadings []float64) {
	scale = make([]float64, s.t*s.t)
	for i := range s.t {
		for j := range i + 1 {
			scale[i*s.t+j] = linalg.Dot(s.root[j*s.t:][:j+1], s.root[i*s.t:])
		}
	}
	linalg.Mirror(scale, s.t)
	return scale, nil
}

func (s *denseSplit) variances() []float64 {
	variances := make([]float64, s.t)
	for i := range variances {
		row := s.root[i*s.t:][:i+1]
		variances[i] = linalg.Dot(row, row)
	}
	return variances
}

func (s *denseSplit) draw(dst []float64, rng *rand.Rand) { drawNormal(dst, s.root, rng) }

// A factorSplit is for S = Ψ + W Wᵀ with a diagonal Ψ, and forms no d × d matrix. Given the
// columns g, the q factors have precision I + W_gᵀ Ψ_g⁻¹ W_g = L Lᵀ. With A = W L⁻ᵀ and
// h = A_gᵀ Ψ_g⁻¹ shift, their mean is f = L⁻ᵀ h, the pull is A_t h, and the rest is Ψ_t + A_t A_tᵀ.
// The squared distance is |f|² + |Ψ_g^-½ (shift - A_g h)|², a sum in which nothing cancels.
type factorSplit struct {
	g, q     int
	diagonal []float64 // Ψ
	inverse  []float64 // Ψ_g^-½
	whiten   []float64 // L⁻¹
	a        []float64
	logDetL2 float64
	h, z     []float64 // z is the whitened residual, and then f
}

func newFactorSplit(diagonal, loadings []float64, g int) (split, bool) {
	q := len(loadings) / max(len(diagonal), 1)
	s := &factorSplit{
		g: g, q: q, diagonal: diagonal, inverse: make([]float64, g),
		a: make([]float64, len(loadings)), h: make([]float64, q), z: make([]float64, g+q),
	}
	precision := make([]float64, q*q)
	for j := range g {
		s.inverse[j] = 1 / math.Sqrt(diagonal[j])
		w := loadings[j*q:][:q]
		for i := range q {
			floats.AddScaled(precision[i*q:][:q], w[i]/diagonal[j], w)
		}
	}
	if q == 0 {
		return s, true
	}
	for i := range q {
		precision[i*q+i]++
	}
	var ok bool
	if s.whiten, s.logDetL2, ok = linalg.Whiten(precision, q); !ok {
		return nil, false
	}
	for j := range diagonal {
		for i := range q {
			s.a[j*q+i] = linalg.Dot(s.whiten[i*q:][:i+1], loadings[j*q:])
		}
	}
	return s, true
}

func (s *factorSplit) row(j int) []float64 { return s.a[j*s.q:][:s.q] }

func (s *factorSplit) logDet() float64 { return s.logDetL2 + linalg.LogProduct(s.diagonal[:s.g]) }

func (s *factorSplit) regress(pull, shift []float64) float64 {
	if s.q == 0 {
		clear(pull)
		return length(floats.MulTo(s.z, shift, s.inverse))
	}
	clear(s.h)
	for j, x := range shift {
		floats.AddScaled(s.h, x/s.diagonal[j], s.row(j))
	}
	for j, x := range shift {
		s.z[j] = (x - linalg.Dot(s.h, s.row(j))) * s.inverse[j]
	}
	for i := range pull {
		pull[i] = linalg.Dot(s.h, s.row(s.g+i))
	}
	f := s.z[s.g:]
	clear(f)
	for i, h := range s.h {
		floats.AddScaled(f[:i+1], h, s.whiten[i*s.q:][:i+1])
	}
	return length(s.z)
}

func (s *factorSplit) solve(dst []float64) { floats.MulTo(dst, s.z[:s.g], s.inverse) }

func (s *factorSplit) precisions() []float64 {
	precisions := make([]float64, s.g)
	for j, v := range s.diagonal[:s.g] {
		precisions[j] = max(1-floats.Dot(s.row(j), s.row(j))/v, roundoff) / v
	}
	return precisions
}

func (s *factorSplit) rest() (scale, loadings []float64) {
	return slices.Clone(s.diagonal[s.g:]), slices.Clone(s.a[s.g*s.q:])
}

func (s *factorSplit) variances() []float64 {
	variances := slices.Clone(s.diagonal[s.g:])
	for i := range variances {
		variances[i] += floats.Dot(s.row(s.g+i), s.row(s.g+i))
	}
	return variances
}

func (s *factorSplit) draw(dst []float64, rng *rand.Rand) {
	for i := range s.h {
		s.h[i] = rng.NormFloat64()
	}
	for i := range dst {
		dst[i] = math.Sqrt(s.diagonal[s.g+i])*rng.NormFloat64() + floats.Dot(s.h, s.row(s.g+i))
	}
}

// length returns |z|, also where its square overflows.
func length(z []float64) float64 {
	if square := floats.Dot(z, z); finite(square) {
		return math.Sqrt(square)
	}
	return floats.Norm(z, 2)
}
