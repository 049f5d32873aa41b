package covariance

import (
	"math"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// A Factor is a covariance Σ, ready for scoring rows.
//
// Where Σ is nearly singular, Whiten and LogDet are found before Σ is rounded, and are more
// accurate than linalg.Whiten(Covariance). That keeps the likelihood from jittering.
type Factor struct {
	Covariance []float64
	Whiten     []float64 // L⁻¹, where Σ = L Lᵀ
	LogDet     float64   // log|Σ|

	// Floored holds the directions u in which Σ sits on the floor, with uᵀ Σ u = 1.
	Floored [][]float64
}

// allocate gives each factor room in e for matrices of the given size.
func (e *Estimate) allocate(factors []Factor, size int) {
	e.values = lists.Resize(e.values, 2*len(factors)*size)
	for k := range factors {
		f, both := &factors[k], e.values[2*k*size:]
		f.Covariance, f.Whiten, f.Floored = both[:size:size], both[size:2*size:2*size], nil
	}
}

// set copies from into the memory of f.
func (f *Factor) set(from *Factor) {
	copy(f.Covariance, from.Covariance)
	copy(f.Whiten, from.Whiten)
	f.LogDet, f.Floored = from.LogDet, from.Floored
}

// factorize sets Whiten and LogDet from Covariance, and reports whether it could.
func (f *Factor) factorize(d int) (ok bool) {
	f.LogDet, ok = linalg.WhitenTo(f.Whiten, f.Covariance, d)
	return ok
}

// setScaled sets f to λ times from, which may be f itself.
func (f *Factor) setScaled(lambda float64, from *Factor, d int) {
	scaleTo(f.Covariance, lambda, from.Covariance)
	scaleTo(f.Whiten, 1/math.Sqrt(lambda), from.Whiten)
	f.LogDet = from.LogDet + float64(d)*math.Log(lambda)
}

// setSpectral sets f to Σᵢ variances[i] aᵢ aᵢᵀ, where aᵢ is row i of axes. root is d × d
// scratch space.
func (f *Factor) setSpectral(axes, variances, root []float64, illConditioned bool) bool {
	d := len(variances)
	for i, v := range variances {
		deviation := math.Sqrt(v)
		scaleTo(root[i*d:], deviation, axes[i*d:(i+1)*d])
	}
	linalg.CrossProduct(f.Covariance, root, d)
	if !illConditioned {
		return f.factorize(d)
	}
	linalg.Transpose(f.Whiten, root, d)
	copy(root, f.Whiten)
	var ok bool
	f.LogDet, ok = linalg.WhitenRoot(f.Whiten, root, d)
	return ok
}

// markFloored records a direction u, along which f has the given variance uᵀ Σ u.
func (f *Factor) markFloored(u []float64, variance float64) {
	unit := make([]float64, len(u))
	scaleTo(unit, 1/math.Sqrt(variance), u)
	f.Floored = append(f.Floored, unit)
}

// tracePrecision returns tr(Σ⁻¹ diag(v)). If that is below 1, then Σ ≻ diag(v).
func (f *Factor) tracePrecision(v []float64) float64 {
	d := len(v)
	var sum float64
	if len(f.Whiten) == d {
		for j, w := range f.Whiten {
			sum += w * v[j] * w
		}
		return sum
	}
	for i := range d {
		for j, w := range f.Whiten[i*d : i*d+i+1] {
			sum += w * v[j] * w
		}
	}
	return sum
}

// cost returns N log|Σ| + tr(Σ⁻¹S), with the size of its rounding error, that of S included.
func (f *Factor) cost(m rows.Moments, d int) (cost, rounding float64) {
	cost = m.Count*f.LogDet + linalg.WhitenedTrace(f.Whiten, m.Scatter, d)
	return cost, 3 * epsilon * f.tracePrecision(linalg.Diagonal(m.Scatter, d))
}
