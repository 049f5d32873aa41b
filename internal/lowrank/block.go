package lowrank

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/analyser"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

// A block is the components that share loadings: one, or all. Each column yⱼ of its rows is a
// regression on p regressors, which are an indicator for each component and then the factors:
//
//	yⱼ = fᵀBⱼ + noise of precision τⱼ,  Bⱼ | τⱼ ~ N(0, V/τⱼ),  τⱼ ~ Gamma(a, bⱼ)
//
// With standardised factors Σ r f fᵀ is diagonal. The block is held in the units that make it I.
type block struct {
	members   int
	count     float64     // Σ r
	mass      float64     // Σ r u
	units     []float64   // 1/√(Σ r u f²) for each regressor
	squares   []float64   // Σ r u yⱼ²
	estimates linalg.Rect // of B by least squares, p × d

	coefficients linalg.Rect // the mean of B
	residuals    []float64   // the squares less what the coefficients explain
	precisions   []float64   // the mean of τ

	// For variational Bayes, Bⱼ | τⱼ has the covariance shrinkage/τⱼ, and τⱼ has this shape.
	shrinkage linalg.Rect
	shares    []float64 // the eigenvalues of shrinkage
	shape     float64
}

func newBlock(members []rows.Moments) (*block, error) {
	all, means, turn, err := standardizer(members)
	if err != nil {
		return nil, err
	}
	k, d, rank := len(members), len(members[0].Mean), turn.Rows
	b := &block{members: k, units: make([]float64, k+rank), squares: make([]float64, d), estimates: linalg.NewRect(k+rank, d)}
	totals, cross := b.estimates.Slice(0, k), all[0].Cross.Slice(1, rank+1) // Σ r u y for each, and Σ r u z yᵀ for all
	if k > 1 {
		cross = cross.Clone()
	}
	for i, sums := range all {
		mass := sums.Inner.Data[0]
		if mass > 0 {
			b.units[i] = 1 / math.Sqrt(mass)
		}
		b.count, b.mass = b.count+members[i].Count, b.mass+mass
		floats.Add(b.squares, sums.Squares)
		if copy(totals.Row(i), sums.Cross.Row(0)); i > 0 {
			floats.Add(cross.Data, sums.Cross.Slice(1, rank+1).Data)
		}
	}
	factors, unit := b.estimates.Slice(k, k+rank), 1/math.Sqrt(b.count)
	factors.AddProduct(unit, turn, cross)
	factors.AddProduct(-unit, turn.Dots(means), totals)
	lists.Fill(b.units[k:], unit)
	for i := range k {
		floats.Scale(b.units[i], totals.Row(i))
	}
	return b, nil
}

func (b *block) setCoefficients(coefficients linalg.Rect) {
	const roundingError = 1e-14
	b.coefficients, b.residuals = coefficients, slices.Clone(b.squares)
	for l := range coefficients.Rows {
		linalg.AddProducts(b.residuals, -1, coefficients.Row(l), b.estimates.Row(l))
	}
	for j, total := range b.squares {
		b.residuals[j] = max(b.residuals[j], roundingError*math.Abs(total))
	}
}

// shrink sets V and q(B | τ) to their joint optimum. In these units noise alone gives the
// estimates a mean square of 1. A direction in which it is λ keeps the share 1 - 1/λ of them, and
// one with λ ≤ 1 is dropped. This is automatic relevance determination, along V's own axes.
func (b *block) shrink() error {
	p, d := b.estimates.Rows, b.estimates.Columns
	values, vectors, ok := linalg.Eigen(linalg.RowProducts{X: b.estimates, Weights: b.precisions, Threads: 1}.Whole().Data, p)
	if !ok {
		return errInvalidSums
	}
	axes := linalg.Square(vectors, p)
	for l, value := range values {
		values[l] = 1 - 1/min(max(value/float64(d), 1), 1e15)
	}
	b.shares, b.shrinkage = values, axes.T().Scaled(values).Times(axes)
	b.setCoefficients(b.shrinkage.Times(b.estimates))
	return nil
}

// divergence returns E[KL(q(B | τ) ‖ p(B | τ))]. Along an axis with the share s, V is s/(1 - s).
func (b *block) divergence() (sum float64) {
	lost, byColumn := make([]float64, len(b.squares)), make([]float64, len(b.squares))
	for l, s := range b.shares {
		sum -= float64(len(b.squares)) * (math.Log1p(-s) + s)
		linalg.AddProducts(byColumn, 1, b.coefficients.Row(l), floats.SubTo(lost, b.estimates.Row(l), b.coefficients.Row(l)))
	}
	return (sum + floats.Dot(b.precisions, byColumn)) / 2
}

// inDataUnits returns the mean of each component, and a row of loadings for each factor.
func (b *block) inDataUnits(centre []float64) (means, loadings linalg.Rect) {
	all := b.coefficients.Clone()
	for l, unit := range b.units {
		if floats.Scale(unit, all.Row(l)); l < b.members {
			floats.Add(all.Row(l), centre)
		}
	}
	return all.Slice(0, b.members), all.Slice(b.members, all.Rows)
}

// doubt returns τⱼ times the covariance of coefficients l and m of any column j.
func (b *block) doubt(l, m int) float64 {
	if b.shares == nil {
		return 0
	}
	return b.units[l] * b.shrinkage.Row(l)[m] * b.units[m]
}

// components returns the components, and an offset, whose score is log ∫ exp E[log p(x, z)] dz.
// The doubt C about B adds d fᵀC f to a row's squared residual. That is quadratic in z, and so
// only changes the factors' prior, to the precision P = I + d C_zz and the mean -d P⁻¹C_zk.
func (b *block) components(least, centre []float64) (components []analyser.Component, offset float64, err error) {
	means, loadings := b.inDataUnits(centre)
	k, q, d := b.members, loadings.Rows, float64(loadings.Columns)
	prior, pulls := linalg.Identity(q), linalg.NewRect(k, q)
	for l := range q {
		for m := range q {
			prior.Row(l)[m] += d * b.doubt(k+l, k+m)
		}
		for i := range k {
			pulls.Row(i)[l] = -d * b.doubt(i, k+l)
		}
	}
	shape, err := analyser.NewShape(loadings, b.precisions, prior)
	if err != nil {
		return nil, 0, err
	}
	whiten, logDet, _ := analyser.Whiten(prior)
	factorMeans := pulls.Times(whiten.Cross(whiten))
	means.AddProduct(1, factorMeans, loadings)
	var rounding float64
	if b.shares != nil {
		rounding = floats.Dot(b.precisions, least)
		offset = (d*(special.Digamma(b.shape)-math.Log(b.shape)) - logDet) / 2
	}
	for i := range k {
		slack := rounding + d*b.doubt(i, i) - linalg.Dot(pulls.Row(i), factorMeans.Row(i))
		components = append(components, analyser.Component{Shape: shape, Mean: means.Row(i), FactorMean: factorMeans.Row(i), Slack: slack})
	}
	return components, offset, nil
}
