package covariance

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
)

const (
	// guard is the least eigenvalue that a correlation matrix may have. Much below it, a
	// covariance stops being positive definite when its entries are rounded.
	guard = 1e-13

	// maxGuard ends the search for a guard that outweighs the rounding in a scatter.
	maxGuard = 1e3

	// onFloor is the multiple of the floor up to which a variance is said to sit on it.
	onFloor = 1 + 1e-6
)

// guardedFloor sets dst to max(floorⱼ, level Σⱼⱼ), and reports whether that raised the floor.
func (s *solver) guardedFloor(dst, covariance []float64, level float64) (raised bool) {
	for j, f := range s.floor {
		dst[j] = f
		if v := level * math.Abs(covariance[j*s.d+j]); v > f {
			dst[j], raised = v, true
		}
	}
	return raised
}

// exceeds reports whether Σ ≻ diag(floor).
func (f *Factor) exceeds(floor []float64) bool {
	if f.tracePrecision(floor) < 1 {
		return true
	}
	margin := slices.Clone(f.Covariance)
	linalg.AddDiagonal(margin, -onFloor, floor)
	_, _, ok := linalg.Whiten(margin, len(floor))
	return ok
}

// raiseToFloor factorises f.Covariance, after clipping its eigenvalues relative to the
// floor at 1. That is the most likely covariance of those that respect the floor.
// guarded reports that the floor had to be raised. work has d entries.
func (s *solver) raiseToFloor(f *Factor, work []float64) (guarded, ok bool) {
	f.Floored = nil
	if ok = f.factorize(s.d); !s.hasFloor {
		return false, ok
	}
	guarded = s.guardedFloor(work, f.Covariance, guard)
	if ok && f.exceeds(work) {
		return false, true
	}
	var p pencil
	for level := guard; !p.diagonalize(f.Covariance, work); {
		if level *= 100; level > maxGuard {
			return false, false
		}
		guarded = s.guardedFloor(work, f.Covariance, level)
	}
	variances := p.spectrum
	clip(variances, 1, p.spectrum, p.floor)
	for i, v := range variances {
		if v <= onFloor*p.floor[i] {
			f.markFloored(s.row(p.duals, i), v)
		}
	}
	return guarded, p.assemble(f, variances)
}

// A pencil is a basis uᵢ in which a covariance C and the floor F are both diagonal. It is
// found from W F Wᵀ, where W whitens C + F. The eigenvalues of that matrix lie between 0 and
// 1 whatever the units of the columns, and those above ½ are the ones to clip.
type pencil struct {
	whiten   []float64 // W
	logDet   float64   // log|C + F|
	vectors  []float64 // the eigenvectors eᵢ, one to a row
	duals    []float64 // uᵢ = Wᵀeᵢ
	floor    []float64 // uᵢᵀ F uᵢ
	spectrum []float64 // uᵢᵀ C uᵢ
}

func (p *pencil) diagonalize(covariance, floor []float64) bool {
	sum := slices.Clone(covariance)
	linalg.AddDiagonal(sum, 1, floor)
	w, logDet, ok := linalg.Whiten(sum, len(floor))
	if !ok || !p.relativeTo(w, floor) {
		return false
	}
	p.logDet, p.spectrum = logDet, make([]float64, len(floor))
	for i, f := range p.floor {
		p.spectrum[i] = 1 - f
	}
	// An eigenvalue well above 1 means that C is far from semidefinite.
	return slices.Max(p.floor) < 2
}

// relativeTo diagonalises the floor in the coordinates that w whitens.
func (p *pencil) relativeTo(w, floor []float64) bool {
	d := len(floor)
	scaled, matrix := make([]float64, d*d), make([]float64, d*d)
	linalg.Transpose(scaled, w, d)
	for j, f := range floor {
		scaleTo(scaled[j*d:], f, scaled[j*d:(j+1)*d])
	}
	linalg.Product(matrix, w, scaled, d)
	linalg.Mirror(matrix, d)
	// Only the large eigenvalues matter. A shift spares Eigen from refining the small ones.
	shift := slices.Max(matrix)
	for j := range d {
		matrix[j*d+j] += shift
	}
	var ok bool
	if p.floor, p.vectors, ok = linalg.Eigen(matrix, d); !ok {
		return false
	}
	p.whiten, p.duals = w, scaled
	linalg.Product(p.duals, p.vectors, w, d)
	for i := range p.floor {
		p.floor[i] = p.along(i, floor)
	}
	return true
}

// along returns uᵢᵀ diag(v) uᵢ.
func (p *pencil) along(i int, v []float64) float64 {
	var sum float64
	for j, u := range p.duals[i*len(v) : (i+1)*len(v)] {
		sum += u * v[j] * u
	}
	return sum
}

// assemble sets f to the covariance that has the given variances along the uᵢ, and no
// correlation between them.
func (p *pencil) assemble(f *Factor, variances []float64) bool {
	d := len(variances)
	axes, lower := make([]float64, d*d), linalg.Unwhiten(p.whiten, d)
	linalg.Transpose(f.Whiten, lower, d) // as scratch space
	linalg.Product(axes, p.vectors, f.Whiten, d)
	return f.setSpectral(axes, variances, lower, true)
}
