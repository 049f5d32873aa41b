package gibbs

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/priors"
)

// leastRatio is the least that taking a row out may leave of a variance. Below it too many
// digits cancel, and the cluster is summed again from its rows.
const leastRatio = 1e-7

// A factor is a Wishart's scale Ψ, held as its inverse Cholesky factor W, with WᵀW = Ψ⁻¹.
type factor struct {
	form   priors.Form
	whiten []float64
	logDet float64
	work   []float64 // two vectors of scratch
}

func newFactor(form priors.Form, d int) *factor {
	size := d
	if form == priors.Full {
		size *= d
	}
	return &factor{form: form, whiten: make([]float64, size), work: make([]float64, 2*d)}
}

// set factorises the scale, which it may overwrite, and reports whether it is positive definite.
func (f *factor) set(scale []float64) (ok bool) {
	d := len(f.work) / 2
	if f.form == priors.Spherical {
		lists.Fill(scale, floats.Sum(scale)/float64(d))
	}
	f.logDet, ok = linalg.WhitenMended(f.whiten, scale, d)
	return ok
}

func (f *factor) copy(from *factor) {
	copy(f.whiten, from.whiten)
	f.logDet = from.logDet
}

// logRatio returns log |Ψ + c δδᵀ| - log |Ψ| for δ = x - centre, with δδᵀ projected on the
// form. It is NaN if a negative c leaves too little to compute with.
func (f *factor) logRatio(c float64, x, centre []float64) float64 {
	if f.form == priors.Diagonal {
		ratios := f.work[:len(x)]
		for j, w := range f.whiten {
			z := w * (x[j] - centre[j])
			if ratios[j] = 1 + c*z*z; ratios[j] < leastRatio {
				return math.NaN()
			}
		}
		return linalg.LogProduct(ratios)
	}
	repeats := 1.0
	if f.form == priors.Spherical {
		repeats = float64(len(x))
	}
	ratio := 1 + c/repeats*linalg.Distance(f.whiten, x, centre)
	if ratio < leastRatio {
		return math.NaN()
	}
	return repeats * math.Log(ratio)
}

// rankOne adds c δδᵀ to a full scale in O(d²). With z = Wδ and tᵢ = 1 + c Σ_{j≤i} zⱼ², row i becomes
//
//	√(tᵢ₋₁/tᵢ) (Wᵢ - c zᵢ/tᵢ₋₁ Σ_{j<i} zⱼWⱼ)
//
// It reports false, and spoils the factor, if a negative c leaves too little.
func (f *factor) rankOne(c float64, x, centre []float64) bool {
	d := len(x)
	delta, sum := floats.SubTo(f.work[:d], x, centre), f.work[d:]
	clear(sum)
	t := 1.0
	for i := range d {
		row := f.whiten[i*d : i*d+i+1]
		z := linalg.Dot(row, delta)
		next := t + c*z*z
		if next < leastRatio {
			return false
		}
		scale, pull := math.Sqrt(t/next), c*z/t
		sum := sum[:len(row)]
		for j, w := range row {
			row[j] = scale * (w - pull*sum[j])
			sum[j] += z * w
		}
		t = next
	}
	f.logDet += math.Log(t)
	return true
}
