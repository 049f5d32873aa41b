package priors

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/linalg"
)

// A Hierarchy is a proper prior on the parameters of a NormalWishart, under which a sampler
// draws them (as Richardson and Green 1997 do the scale). A parameter whose field is zero is held.
type Hierarchy struct {
	// MeanPrecision is the prior on β₀.
	MeanPrecision *Gamma

	// Dof is the mean of the exponential prior on ν₀, which begins 1 above the least for its form.
	Dof float64

	// Scale is the prior on Ψ₀, and has the same form.
	Scale *Wishart

	// MinVariance, if not nil, cuts off the scales that leave a column less than this, given
	// the columns before it.
	MinVariance []float64
}

// Check reports how h fails to be a proper prior on the parameters of p.
func (h Hierarchy) Check(p NormalWishart) error {
	var errs []error
	if g := h.MeanPrecision; g != nil {
		errs = append(errs, checkPositive("the mean precision's shape", g.Shape), checkPositive("the mean precision's rate", g.Rate))
	}
	if h.Dof != 0 {
		errs = append(errs, checkPositive("the mean of the dof", h.Dof))
	}
	if d := len(p.Mean); h.Scale != nil && (h.Scale.d != d || h.Scale.form != p.Precision.form) || h.MinVariance != nil && len(h.MinVariance) != d {
		errs = append(errs, errors.New("prior: the hierarchy's scale must have the form and the columns of the components' own"))
	}
	return errors.Join(errs...)
}

// Draw is a Gibbs step on the parameters of p, given the posteriors that p gave the clusters.
// It draws each cluster's mean and precision, and from them β₀, then ν₀ with Ψ₀ integrated out,
// and then Ψ₀.
func (h Hierarchy) Draw(p NormalWishart, posteriors []Tied, random *rand.Rand) NormalWishart {
	w := p.Precision
	d, size := w.d, len(w.scale)
	memory := make([]float64, 3*size+d)
	root, precision, precisions, point := memory[:size], memory[size:2*size], memory[2*size:3*size], memory[3*size:]
	var logDets, means, distances float64 // Σ log |Λ|, and the count and sum of (μ - m₀)ᵀ Λ (μ - m₀)
	for _, tied := range posteriors {
		logDets += tied[0].Precision.randRootTo(root, random)
		linalg.GramTo(precision, root, d)
		floats.Add(precisions, precision)
		for _, q := range tied {
			// With Λ = TᵀT, T(μ - m₀) = T(m - m₀) + z/√β. The law of its length is the same
			// in any direction, so T(m - m₀) is put on the first axis.
			for j := range point {
				point[j] = random.NormFloat64() / math.Sqrt(q.MeanPrecision)
			}
			point[0] += math.Sqrt(linalg.Distance(root, q.Mean, p.Mean))
			means, distances = means+1, distances+floats.Dot(point, point)
		}
	}
	if g := h.MeanPrecision; g != nil {
		p.MeanPrecision = Gamma{Shape: g.Shape + means*float64(d)/2, Rate: g.Rate + distances/2}.Rand(random)
	}
	if h.Scale != nil || h.Dof > 0 {
		if next := h.drawWishart(w, float64(len(posteriors)), precisions, logDets, random); next != nil {
			p.Precision = next
		}
	}
	return p
}

// drawWishart draws ν₀ and Ψ₀ given count precisions, by their sum and that of their log
// determinants. It returns nil for a scale that is cut off, which rejects the step.
func (h Hierarchy) drawWishart(w *Wishart, count float64, precisions []float64, logDets float64, random *rand.Rand) *Wishart {
	partition := func(dof float64) float64 { return w.form.LogPartition(dof, w.d) }
	// The log of ∫ |Ψ|^(count ν/2) exp(-tr(Ψ ΣΛ)/2) p(Ψ) dΨ, up to a constant.
	ofScale := func(dof float64) float64 { return count * dof / 2 * w.logDetScale }
	given := new(Wishart) // Ψ₀ given the precisions
	if h.Scale != nil {
		given.reshape(w.form, w.d)
		if floats.AddTo(given.scale, h.Scale.scale, precisions); !given.derive(h.Scale.dof) {
			return nil
		}
		ofScale = func(dof float64) float64 { return partition(h.Scale.dof+count*dof) - count*dof/2*given.logDetScale }
	}

	dof := w.dof
	if h.Dof > 0 {
		least := w.form.MinDof(w.d) + 1
		if dof <= least { // only a start can be outside the prior
			dof = least + h.Dof
		}
		dof = least + math.Exp(slice(math.Log(dof-least), random, func(logExcess float64) float64 {
			excess := math.Exp(logExcess)
			return logExcess - excess/h.Dof + (least+excess)/2*logDets - count*partition(least+excess) + ofScale(least+excess)
		}))
	}

	next := new(Wishart)
	next.reshape(w.form, w.d)
	if copy(next.scale, w.scale); h.Scale != nil {
		floats.Scale(math.Sqrt((h.Scale.dof+count*dof)/given.dof), given.root)
		given.dof = h.Scale.dof + count*dof
		given.randRootTo(next.root, random)
		linalg.GramTo(next.scale, next.root, w.d)
	}
	if !next.derive(dof) || h.Scale != nil && !(Hyperprior{MinVariance: h.MinVariance}).allows(next) {
		return nil
	}
	return next
}

// slice is one step of slice sampling from x, by stepping out and shrinking (Neal 2003). The
// density should have a width of about 1, and one peak.
func slice(x float64, random *rand.Rand, logDensity func(float64) float64) float64 {
	level := logDensity(x) - random.ExpFloat64()
	if math.IsNaN(level) || math.IsInf(level, 0) {
		return x
	}
	low := x - random.Float64()
	high := low + 1
	for logDensity(low) > level {
		low--
	}
	for logDensity(high) > level {
		high++
	}
	for {
		switch next := low + (high-low)*random.Float64(); {
		case logDensity(next) >= level:
			return next
		case next < x:
			low = next
		default:
			high = next
		}
	}
}

// Rand returns a random value, which is never so small as to be zero.
func (g Gamma) Rand(src rand.Source) float64 {
	return max(1e-300, distuv.Gamma{Alpha: g.Shape, Beta: g.Rate, Src: src}.Rand())
}

// LogPartition returns the part of a Wishart's log normaliser that is free of its scale.
func (f Form) LogPartition(dof float64, d int) float64 {
	g, _ := f.logPartition(dof, d)
	return g
}
