package mle

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// prior is the conjugate prior of MAP EM. Its density is taken over the covariances, as in
// Fraley and Raftery (2007), so a full covariance's mode is Ψₙ/(νₙ + d + 2).
type prior struct {
	priors.NormalWishart
	concentration float64
	tied          bool

	// power is the p in the density |Σ|^(-p/2) exp(-tr(ΨΣ⁻¹)/2) of a covariance.
	power float64
}

func newPrior(spec priors.Spec, structure mixture.Structure, data *profile.Profile, k int) (*prior, error) {
	form, tied, err := priors.FormOf(structure)
	if err != nil {
		return nil, err
	}
	d := len(data.Columns)
	dim := float64(d)
	scale := data.Total.Scale(math.Pow(float64(k), -2/dim) / max(data.Total.Count-1, data.Total.Count/2)).Scatter
	if data.Wide() {
		scale = linalg.Diagonal(scale, d) // so few rows are flat in some direction by accident
	}
	if _, _, ok := linalg.Whiten(scale, d); !ok || slices.ContainsFunc(data.Columns, profile.Column.Redundant) {
		// It is singular. Under heavy tails the floor alone is lost in rounding error.
		linalg.AddDiagonal(scale, 1e-12, linalg.Diagonal(scale, d))
		linalg.AddDiagonal(scale, 1, data.Floor())
	}
	spec = spec.Or(priors.Spec{Concentration: 1, Mean: data.Total.Mean, MeanPrecision: 0.01, Dof: dim + 2, Scale: form.Project(scale, d)})
	if !(spec.Concentration >= 1) || math.IsInf(spec.Concentration, 0) {
		return nil, fmt.Errorf("prior: concentration is %g, but the posterior has a mode only if it is at least 1", spec.Concentration)
	}
	p := &prior{concentration: spec.Concentration, tied: tied}
	p.power = spec.Dof + map[priors.Form]float64{priors.Full: dim + 1, priors.Diagonal: 2, priors.Spherical: 2 / dim}[form]
	p.NormalWishart, err = spec.NormalWishart(form, d)
	return p, err
}

// augment replaces each of the moments by ones whose maximum-likelihood estimate is the
// posterior mode.
func (p *prior) augment(moments []rows.Moments) {
	share := 1.0 // of the covariance's prior
	if p.tied {
		share /= float64(len(moments))
	}
	for k, m := range moments {
		augmented := m.Scale(1)
		augmented.Add(rows.Moments{Count: p.MeanPrecision, Mean: p.Mean}, 1)
		floats.AddScaled(augmented.Scatter, share, p.Precision.Scale())
		augmented.Count = m.Count + 1 + share*p.power // the 1 is the mean's own |Σ|^(-1/2)
		moments[k] = augmented
	}
}

// logProb returns the log prior density of the parameters.
func (p *prior) logProb(theta *parameters) float64 {
	d, k := len(p.Mean), float64(len(theta.weights))
	sum := special.LogGamma(k*p.concentration) - k*special.LogGamma(p.concentration)
	for c, weight := range theta.weights {
		factor := theta.covariances.Factors[c]
		if p.concentration > 1 {
			sum += (p.concentration - 1) * math.Log(weight)
		}
		distance := p.MeanPrecision * linalg.Distance(factor.Whiten, theta.means[c], p.Mean)
		sum -= (float64(d)*math.Log(2*math.Pi/p.MeanPrecision) + factor.LogDet + distance) / 2
		if c == 0 || !p.tied {
			sum -= (p.power*factor.LogDet+linalg.WhitenedTrace(factor.Whiten, p.Precision.Scale(), d))/2 + p.Precision.LogNormalizer()
		}
	}
	return sum
}
