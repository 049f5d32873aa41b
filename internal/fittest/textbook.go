package fittest

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distmat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// Sym returns the matrix that is given by its d × d entries or by its diagonal.
func Sym(values []float64, d int) *mat.SymDense {
	m := mat.NewSymDense(d, nil)
	if len(values) == d*d {
		m.CopySym(mat.NewSymDense(d, values))
		return m
	}
	for j, v := range values {
		m.SetSym(j, j, v)
	}
	return m
}

// Flat returns the entries of m, row after row.
func Flat(m mat.Matrix) []float64 { return mat.DenseCopyOf(m).RawMatrix().Data }

// Inverse returns the inverse of a positive definite matrix.
func Inverse(m mat.Symmetric) *mat.SymDense {
	var cholesky mat.Cholesky
	var inverse mat.SymDense
	if !cholesky.Factorize(m) {
		panic("not positive definite")
	}
	return Must(&inverse, cholesky.InverseTo(&inverse))
}

// LogGamma returns log Γ(x).
func LogGamma(x float64) float64 { return mathext.MvLgamma(x, 1) }

// LogNormal returns log N(x | mean, covariance) over the entries of x that are not NaN.
func LogNormal(x, mean []float64, covariance mat.Symmetric) float64 {
	var seen []int
	var offset []float64
	for j, v := range x {
		if !math.IsNaN(v) {
			seen, offset = append(seen, j), append(offset, v-mean[j])
		}
	}
	if seen == nil {
		return 0
	}
	var marginal mat.SymDense
	marginal.SubsetSym(covariance, seen)
	var cholesky mat.Cholesky
	if !cholesky.Factorize(&marginal) {
		panic("not positive definite")
	}
	return distmv.NormalLogProb(offset, make([]float64, len(seen)), &cholesky)
}

// LogJoint returns log πₖ + log N(row | μₖ, Σₖ) for each component, and then for any noise.
func LogJoint(m *mixture.Mixture, row []float64) (scores []float64) {
	weights, means, covariances := m.Parameters()
	for k, weight := range weights {
		scores = append(scores, math.Log(weight)+LogNormal(row, means[k], Sym(covariances[k], len(row))))
	}
	if noise, ok := m.Noise(); ok {
		score := math.Log(noise.Weight)
		for j, v := range row {
			if !math.IsNaN(v) {
				score -= math.Log(noise.Max[j] - noise.Min[j])
			}
		}
		scores = append(scores, score)
	}
	return scores
}

// LogLikelihood returns the log density of the rows of x.
func LogLikelihood(m *mixture.Mixture, x mat.Matrix) (sum float64) {
	for _, row := range Rows(x) {
		sum += floats.LogSumExp(LogJoint(m, row))
	}
	return sum
}

// Scatter returns Σ (row - centre)(row - centre)ᵀ.
func Scatter(rows [][]float64, centre []float64) *mat.SymDense {
	d := len(centre)
	scatter := mat.NewSymDense(d, nil)
	for _, row := range rows {
		scatter.SymRankOne(scatter, 1, mat.NewVecDense(d, floats.SubTo(make([]float64, d), row, centre)))
	}
	return scatter
}

// Posterior returns the posterior means of groups of rows that share a precision, and Ψ₀ plus
// all their scatter, before any of it is confined to a diagonal (Bishop 10.61, 10.62).
func Posterior(prior priors.Spec, groups ...[][]float64) (means [][]float64, scale *mat.SymDense) {
	d := len(prior.Mean)
	scale = Sym(prior.Scale, d)
	for _, rows := range groups {
		mean := floats.ScaleTo(make([]float64, d), prior.MeanPrecision, prior.Mean)
		for _, row := range rows {
			floats.Add(mean, row)
		}
		floats.Scale(1/(prior.MeanPrecision+float64(len(rows))), mean)
		pull := Scatter([][]float64{prior.Mean}, mean)
		pull.ScaleSym(prior.MeanPrecision, pull)
		scale.AddSym(scale, pull)
		scale.AddSym(scale, Scatter(rows, mean))
		means = append(means, mean)
	}
	return means, scale
}

// LogEvidence returns log p(rows | their groups), with means and precisions integrated out.
func LogEvidence(structure mixture.Structure, prior priors.Spec, groups ...[][]float64) (sum float64) {
	if structure != mixture.Tied && len(groups) > 1 {
		return LogEvidence(structure, prior, groups[0]) + LogEvidence(structure, prior, groups[1:]...)
	}
	d := len(prior.Mean)
	dim, n, dof := float64(d), 0.0, prior.Dof
	for _, rows := range groups {
		n += float64(len(rows))
		sum += dim / 2 * math.Log(prior.MeanPrecision/(prior.MeanPrecision+float64(len(rows))))
	}
	sum -= n * dim / 2 * math.Log(2*math.Pi)
	before := Sym(prior.Scale, d)
	_, after := Posterior(prior, groups...)
	logGammaIntegral := func(shape, rate float64) float64 { return LogGamma(shape) - shape*math.Log(rate) }
	switch structure {
	case mixture.Diagonal:
		for j := range d {
			sum += logGammaIntegral((dof+n)/2, after.At(j, j)/2) - logGammaIntegral(dof/2, before.At(j, j)/2)
		}
		return sum
	case mixture.Spherical:
		return sum + logGammaIntegral((dof+n)*dim/2, after.Trace()/2) - logGammaIntegral(dof*dim/2, before.Trace()/2)
	}
	return sum + n*dim/2*math.Ln2 + mathext.MvLgamma((dof+n)/2, d) - mathext.MvLgamma(dof/2, d) +
		dof/2*math.Log(mat.Det(before)) - (dof+n)/2*math.Log(mat.Det(after))
}

// LogUrn returns the log probability of a sequence of labels under Dirichlet weights, as the
// product of Pólya's urn.
func LogUrn(concentrations []float64, labels []int) (sum float64) {
	counts := make([]float64, len(concentrations))
	for i, k := range labels {
		sum += math.Log((concentrations[k] + counts[k]) / (floats.Sum(concentrations) + float64(i)))
		counts[k]++
	}
	return sum
}

// LogSticks is LogUrn for stick-breaking weights: each stick is an urn of stop and go on.
func LogSticks(alpha float64, labels []int) (sum float64) {
	decisions := map[int][]int{}
	for _, label := range labels {
		for k := 0; k <= label; k++ {
			decisions[k] = append(decisions[k], min(label-k, 1))
		}
	}
	for k := range len(decisions) {
		sum += LogUrn([]float64{1, alpha}, decisions[k])
	}
	return sum
}

// A Precision is a distribution over precision matrices, built from gonum's.
type Precision struct {
	d       int
	wishart *distmat.Wishart
	gammas  []distuv.Gamma // one for each column, or one for them all
}

// NewPrecision returns the distribution that the documentation of priors.Form gives to w.
func NewPrecision(w *priors.Wishart, d int, src rand.Source) Precision {
	p, scale := Precision{d: d}, Sym(w.Scale(), d)
	switch w.Form() {
	case priors.Full:
		p.wishart, _ = distmat.NewWishart(Inverse(scale), w.Dof(), src)
	case priors.Diagonal:
		for j := range d {
			p.gammas = append(p.gammas, distuv.Gamma{Alpha: w.Dof() / 2, Beta: scale.At(j, j) / 2, Src: src})
		}
	case priors.Spherical:
		p.gammas = []distuv.Gamma{{Alpha: w.Dof() * float64(d) / 2, Beta: scale.Trace() / 2, Src: src}}
	}
	return p
}

// Rand returns a random precision.
func (p Precision) Rand() *mat.SymDense {
	precision := mat.NewSymDense(p.d, nil)
	if p.wishart != nil {
		p.wishart.RandSymTo(precision)
		return precision
	}
	for j := range p.d {
		if j < len(p.gammas) {
			precision.SetSym(j, j, p.gammas[j].Rand())
		} else {
			precision.SetSym(j, j, precision.At(0, 0))
		}
	}
	return precision
}

// LogProb returns the log density of a precision.
func (p Precision) LogProb(precision *mat.SymDense) (sum float64) {
	if p.wishart != nil {
		return p.wishart.LogProbSym(precision)
	}
	for j, gamma := range p.gammas {
		sum += gamma.LogProb(precision.At(j, j))
	}
	return sum
}

// Normal returns N(mean, (factor precision)⁻¹).
func Normal(mean []float64, factor float64, precision *mat.SymDense, src rand.Source) *distmv.Normal {
	covariance := Inverse(precision)
	covariance.ScaleSym(1/factor, covariance)
	normal, _ := distmv.NewNormal(mean, covariance, src)
	return normal
}
