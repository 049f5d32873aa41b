package priors

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
)

// A Hyperprior says which parameters of a NormalWishart are learned from the data
// (empirical Bayes), and keeps them finite. It is free of units: up to a constant,
//
//	log p = -β₀/MeanPrecision - ν₀/Dof + Decorrelation log |corr Ψ₀|
//
// with a term only for what is learned.
type Hyperprior struct {
	// MeanPrecision is the mean of the exponential hyperprior on β₀, which is learned unless
	// this is zero.
	MeanPrecision float64

	Scale bool // whether Ψ₀ is learned

	// Dof is the mean of the exponential hyperprior on ν₀ above its least value. ν₀ is
	// learned along with the scale unless this is zero.
	Dof float64

	// Decorrelation pulls a full scale towards a diagonal one, as an LKJ prior does. The
	// scale can come near singular only when there are more than twice this many rows.
	Decorrelation float64

	// MinVariance, if not nil, is the least that the scale may leave to each column, given
	// the columns before it.
	MinVariance []float64
}

// LogProb returns the log hyperprior of p, up to a constant.
func (h Hyperprior) LogProb(p NormalWishart) float64 {
	var logProb float64
	if h.MeanPrecision > 0 {
		logProb -= p.MeanPrecision / h.MeanPrecision
	}
	if !h.Scale {
		return logProb
	}
	w := p.Precision
	if h.Dof > 0 {
		logProb -= w.dof / h.Dof
	}
	if w.form == Full {
		logProb += h.Decorrelation * w.logDetScale
		for j := range w.d {
			logProb -= h.Decorrelation * math.Log(w.scale[j*w.d+j])
		}
	}
	return logProb
}

// Improve returns a prior that is no worse than p by the measure
// LogProb(prior) - Σ KL(posterior ‖ prior). Alternating it with the conjugate update
// maximises the evidence times the hyperprior.
func (h Hyperprior) Improve(p NormalWishart, posteriors []Tied) NormalWishart {
	if h.MeanPrecision > 0 {
		var terms, distance float64
		for _, tied := range posteriors {
			for _, q := range tied {
				terms += float64(len(p.Mean))
				distance += q.expectedDistance(p.Mean)
			}
		}
		p.MeanPrecision = terms / (distance + 2/h.MeanPrecision)
	}
	if h.Scale {
		if w := h.improveWishart(p.Precision, posteriors); w != nil && h.allows(w) {
			p.Precision = w
		}
	}
	return p
}

// improveWishart first moves the scale Ψ at fixed ν, and then ν and the size of Ψ together.
// It returns nil if rounding error leaves no positive definite scale.
func (h Hyperprior) improveWishart(w *Wishart, posteriors []Tied) *Wishart {
	d, count := w.d, float64(len(posteriors))
	improved := new(Wishart)
	improved.reshape(w.form, d)
	precision, logDet := improved.mean, 0.0 // the means of E[Λ] and E[log |Λ|]
	clear(precision)
	for _, tied := range posteriors {
		floats.AddScaled(precision, 1/count, tied[0].Precision.mean)
		logDet += tied[0].Precision.expectedLogDet / count
	}

	// With -log Ψⱼⱼ replaced by its tangent, the best Ψ is proportional to the inverse of
	// mean E[Λ] + (2η/count) diag(1/Ψⱼⱼ).
	inverse, root := improved.scale, improved.root
	w.form.projectTo(inverse, precision, d)
	if w.form == Full {
		for j := range d {
			inverse[j*d+j] += 2 * h.Decorrelation / count / w.scale[j*d+j]
		}
	}
	logDetInverse, ok := linalg.WhitenTo(root, inverse, d)
	if !ok {
		return nil
	}
	scale := improved.scale
	linalg.GramTo(scale, root, d)

	// The best multiple of that Ψ makes tr(Ψ mean E[Λ]) = νd.
	perDof := float64(d) / floats.Dot(scale, precision)
	dof := w.dof
	if h.Dof > 0 {
		least := w.form.MinDof(d)
		dof = least + math.Exp(special.Root(func(logExcess float64) float64 {
			dof := least + math.Exp(logExcess)
			_, twiceSlope := w.form.logPartition(dof, d)
			return float64(d)*math.Log(dof*perDof) - logDetInverse - twiceSlope + logDet - 2/(count*h.Dof)
		}, 0, 20))
	}
	floats.Scale(dof*perDof, scale)
	if !improved.derive(dof) {
		return nil
	}
	return improved
}

// allows reports whether w keeps to MinVariance and is far enough from singular to compute with.
func (h Hyperprior) allows(w *Wishart) bool {
	stride := linalg.DiagonalStride(w.scale, w.d)
	for j := range w.d {
		if root := w.root[j*stride]; h.MinVariance != nil && 1/(root*root) < h.MinVariance[j] {
			return false
		}
	}
	return !linalg.Singular(w.root, w.scale, w.dof, w.d)
}
