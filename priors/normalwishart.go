package priors

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// NormalWishart is the conjugate distribution of a Gaussian's mean and precision (10.40):
//
//	Λ ~ Precision,  μ | Λ ~ N(Mean, (MeanPrecision Λ)⁻¹)
type NormalWishart struct {
	Mean          []float64 // m
	MeanPrecision float64   // β
	Precision     *Wishart
}

// NewNormalWishart returns the distribution with these parameters, or says why it is not
// proper. The scale is as for [NewWishart].
func NewNormalWishart(form Form, mean []float64, meanPrecision, dof float64, scale []float64) (NormalWishart, error) {
	if err := checkPositive("mean_precision", meanPrecision); err != nil {
		return NormalWishart{}, err
	}
	for j, m := range mean {
		if math.IsNaN(m) || math.IsInf(m, 0) {
			return NormalWishart{}, rows.Errorf("improper prior: mean is %g in %v", m, rows.Column(j))
		}
	}
	precision, err := NewWishart(form, len(mean), dof, scale)
	if err != nil {
		return NormalWishart{}, err
	}
	return NormalWishart{Mean: slices.Clone(mean), MeanPrecision: meanPrecision, Precision: precision}, nil
}

// Update returns the posterior after the rows that m summarises (10.60 to 10.63).
func (p NormalWishart) Update(m rows.Moments) (NormalWishart, error) {
	posterior, err := p.UpdateTied([]rows.Moments{m})
	if err != nil {
		return NormalWishart{}, err
	}
	return posterior[0], nil
}

// UpdateTied returns the posterior of several Gaussians that have their own means and
// one shared precision, after a group of rows from each.
func (p NormalWishart) UpdateTied(groups []rows.Moments) (Tied, error) {
	posterior := make(Tied, len(groups))
	if err := p.UpdateTo(posterior, groups); err != nil {
		return nil, err
	}
	return posterior, nil
}

// UpdateTo is UpdateTied into dst, which has an element for each group. It overwrites the
// means of dst and the precision of its first element, if there are any, so those must not
// be p's own.
func (p NormalWishart) UpdateTo(dst Tied, groups []rows.Moments) error {
	return p.UpdateScaledTo(dst, groups, nil)
}

// UpdateScaledTo is UpdateTo for rows that each have their own multiple of the precision, as
// those of a Student-t do. The moments are weighted by those multiples, and counts, unless nil,
// has each group's number of rows.
func (p NormalWishart) UpdateScaledTo(dst Tied, groups []rows.Moments, counts []float64) error {
	if len(dst) != len(groups) {
		panic(mat.ErrShape)
	}
	if len(groups) == 0 {
		return nil
	}
	d, precision := len(p.Mean), dst[0].Precision
	if precision == nil {
		precision = new(Wishart)
	}
	precision.reshape(p.Precision.form, d)
	clear(precision.scale)
	var count float64
	for k, m := range groups {
		if len(m.Mean) != d || !(m.Count >= 0) || len(m.Scatter) != d*d && (len(m.Scatter) != d || precision.form == Full) {
			return fmt.Errorf("prior: the moments of group %d do not fit a prior on %d columns", k, d)
		}
		if len(m.Scatter) > len(precision.scale) {
			m.Scatter = linalg.Diagonal(m.Scatter, d)
		}
		// The prior's mean counts as β rows at m: merging them in gives 10.60 to 10.62.
		merged := rows.Moments{Count: m.Count, Mean: append(dst[k].Mean[:0], m.Mean...), Scatter: precision.scale}
		floats.Add(merged.Scatter, m.Scatter)
		merged.Add(rows.Moments{Count: p.MeanPrecision, Mean: p.Mean}, 1)
		dst[k] = NormalWishart{Mean: merged.Mean, MeanPrecision: merged.Count, Precision: precision}
		count += m.Count
	}
	if counts != nil {
		count = floats.Sum(counts)
	}
	if precision.form == Spherical {
		Spherical.projectTo(precision.scale, precision.scale, d)
	}
	return precision.addPrior(p.Precision, count)
}

// ExpectedLogPeak returns the c for which, by 10.64 and 10.65,
//
//	E[log N(x | μ, Λ⁻¹)] = c - (x - m)ᵀ E[Λ] (x - m) / 2
func (p NormalWishart) ExpectedLogPeak() float64 {
	d := float64(len(p.Mean))
	return (p.Precision.expectedLogDet - d*special.Log2Pi - d/p.MeanPrecision) / 2
}

// KL returns KL(p ‖ prior).
func (p NormalWishart) KL(prior NormalWishart) float64 { return Tied{p}.KL(prior) }

// expectedDistance returns E[(μ - point)ᵀ Λ (μ - point)] (10.64).
func (p NormalWishart) expectedDistance(point []float64) float64 {
	return float64(len(p.Mean))/p.MeanPrecision + linalg.Distance(p.Precision.root, point, p.Mean)
}

// LogEvidence returns the log probability of the rows that m summarises, with the mean
// and precision integrated out.
func (p NormalWishart) LogEvidence(m rows.Moments) (float64, error) {
	posterior, err := p.UpdateTied([]rows.Moments{m})
	if err != nil {
		return 0, err
	}
	return posterior.LogEvidence(p), nil
}

// Predictive returns the distribution of the next row (10.81, 10.82): a Student's t, or in
// the diagonal form a product of one for each column.
func (p NormalWishart) Predictive() mixture.Student {
	w := p.Precision
	effective := w.dof - w.form.MinDof(w.d)
	scale := floats.ScaleTo(make([]float64, len(w.scale)), (1+1/p.MeanPrecision)/effective, w.scale)
	student := mixture.Student{Mean: p.Mean, Scale: scale, Dof: effective, Independent: w.form == Diagonal}
	if w.form == Spherical {
		student.Dof *= float64(w.d)
	}
	return student
}

// Rand returns a random mean and precision.
func (p NormalWishart) Rand(src rand.Source) (mean []float64, precision *mat.SymDense) {
	means, precision := Tied{p}.Rand(src)
	return means[0], precision
}

// Tied is the joint distribution of several means and the one precision that they share.
// Its elements are the marginals of each mean with that precision. It is never empty.
type Tied []NormalWishart

// KL returns the divergence of t from the prior under which every mean and the shared
// precision are distributed as in prior.
func (t Tied) KL(prior NormalWishart) float64 {
	d := float64(len(prior.Mean))
	kl := t[0].Precision.KL(prior.Precision)
	for _, q := range t {
		kl += (prior.MeanPrecision*q.expectedDistance(prior.Mean) - d + d*math.Log(q.MeanPrecision/prior.MeanPrecision)) / 2
	}
	return kl
}

// LogEvidence returns the log probability of the rows that turned prior into t: the ratio
// of the two normalisers.
func (t Tied) LogEvidence(prior NormalWishart) float64 {
	d := float64(len(prior.Mean))
	count := t[0].Precision.dof - prior.Precision.dof
	evidence := t[0].Precision.logNormalizer - prior.Precision.logNormalizer - count*d/2*special.Log2Pi
	for _, q := range t {
		evidence -= d / 2 * math.Log(q.MeanPrecision/prior.MeanPrecision)
	}
	return evidence
}

// Rand returns random means and their shared precision.
func (t Tied) Rand(src rand.Source) (means [][]float64, precision *mat.SymDense) {
	root, random := t[0].Precision.randRoot(src), rand.New(src)
	for _, q := range t {
		// μ = m + T⁻¹ z / √β has the covariance (β TᵀT)⁻¹.
		mean := make([]float64, len(q.Mean))
		for j := range mean {
			mean[j] = random.NormFloat64() / math.Sqrt(q.MeanPrecision)
		}
		blas64.Trsv(blas.NoTrans, root.RawTriangular(), blas64.Vector{N: len(mean), Inc: 1, Data: mean})
		floats.Add(mean, q.Mean)
		means = append(means, mean)
	}
	precision = new(mat.SymDense)
	precision.SymOuterK(1, root.T())
	return means, precision
}
