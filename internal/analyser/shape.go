// Package analyser is the family of factor analysers: components in which a row is
//
//	x = μ + W z + ε,  with q factors z ~ N(0, I) and noise ε ~ N(0, Ψ) for a diagonal Ψ.
//
// The covariance W Wᵀ + Ψ is never formed. With M = I + WᵀΨ⁻¹W = L Lᵀ and y = x - μ,
// Woodbury's identity gives the squared distance of a row in O(d q):
//
//	δ = yᵀΨ⁻¹y - |h|²,  h = L⁻¹WᵀΨ⁻¹y,  log |W Wᵀ + Ψ| = log |M| + log |Ψ|
//
// A Student-t component divides the variances of both z and ε by u ~ Gamma(ν/2, ν/2).
package analyser

import (
	"errors"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/special"
)

// A Shape is a covariance, which several components may share.
type Shape struct {
	loadings    linalg.Rect        // Wᵀ, q × d
	byColumn    func() linalg.Rect // W, which only missing values need
	pulls       linalg.Rect        // WᵀΨ⁻¹
	precisions  []float64          // Ψ⁻¹
	roots       []float64          // their square roots
	logDetNoise float64

	prior       linalg.Rect // the precision of z
	logDetPrior float64
	inner       linalg.Rect // M
	whole       view        // of a complete row
}

// A view is a shape as it is seen through the columns that a row has.
type view struct {
	missing []int
	whiten  linalg.Rect // L⁻¹
	logDet  float64     // of the covariance
}

// NewShape returns the shape with a row of loadings for each factor, and with the given
// inverse variances of the noise. The factors have the precision prior, which is q × q. It
// keeps its arguments.
func NewShape(loadings linalg.Rect, precisions []float64, prior linalg.Rect) (*Shape, error) {
	s := &Shape{loadings: loadings, byColumn: sync.OnceValue(loadings.T), pulls: loadings.Scaled(precisions), precisions: precisions, roots: make([]float64, len(precisions)), prior: prior}
	for j, precision := range precisions {
		s.roots[j] = math.Sqrt(precision)
	}
	s.inner = linalg.RowProducts{X: loadings, Weights: precisions, Threads: 1}.Whole()
	floats.Add(s.inner.Data, prior.Data)
	var proper, invertible bool
	_, s.logDetPrior, proper = Whiten(prior)
	s.whole.whiten, s.whole.logDet, invertible = Whiten(s.inner)
	s.logDetNoise = -linalg.LogProduct(precisions)
	s.whole.logDet += s.logDetNoise - s.logDetPrior
	if !proper || !invertible || math.IsNaN(s.whole.logDet) || math.IsInf(s.whole.logDet, 0) {
		return nil, errors.New("the noise is too small beside the loadings, or is not finite")
	}
	return s, nil
}

// Plain returns the shape W Wᵀ + Ψ, for a W in row-major order and the diagonal of Ψ.
func Plain(loadings, noise []float64) (*Shape, error) {
	precisions, rank := make([]float64, len(noise)), len(loadings)/len(noise)
	for j, variance := range noise {
		precisions[j] = 1 / variance
	}
	return NewShape(linalg.Rect{Data: loadings, Rows: len(noise), Columns: rank}.T(), precisions, linalg.Identity(rank))
}

// Whiten is linalg.Whiten for a matrix that may be empty.
func Whiten(m linalg.Rect) (whiten linalg.Rect, logDet float64, ok bool) {
	if m.Rows == 0 {
		return m, 0, true
	}
	w, logDet, ok := linalg.Whiten(m.Data, m.Rows)
	return linalg.Square(w, m.Rows), logDet, ok
}

// Rank returns the number of factors.
func (s *Shape) Rank() int { return s.loadings.Rows }

// A Component is one factor analyser.
type Component struct {
	*Shape
	Mean []float64
	Dof  float64 // ν, or 0 for a Gaussian

	// A variational component has factors of this mean, and adds Slack to every δ.
	FactorMean []float64
	Slack      float64
}

// constant returns the log density at δ = 0, in that many columns.
func (c *Component) constant(columns, logDet float64) float64 {
	constant := -(columns*special.Log2Pi + logDet) / 2
	if c.Dof > 0 {
		constant += special.LogGammaRatio(c.Dof/2, columns/2)
	}
	return constant
}

// fall returns how far the log density at δ lies below the constant.
func (c *Component) fall(columns, distance float64) float64 {
	if math.IsNaN(distance) { // both of its terms overflowed
		return math.Inf(1)
	}
	distance = max(distance, 0) + c.Slack
	if c.Dof > 0 {
		return (c.Dof + columns) / 2 * math.Log1p(distance/c.Dof)
	}
	return distance / 2
}

// view returns the marginal on the columns of a row that are not NaN. It takes the missing
// columns out of M or, where they are the more, builds M from the others.
func (s *Shape) view(row []float64, w *work) view {
	defer w.rewind(w.used)
	var v view
	for j, x := range row {
		if math.IsNaN(x) {
			v.missing = append(v.missing, j)
		}
	}
	logDetNoise := s.logDetNoise
	for _, j := range v.missing {
		logDetNoise += 2 * math.Log(s.roots[j])
	}
	update := func(from linalg.Rect, sign float64, columns []int) (ok bool) {
		inner, scaled := from.Clone(), w.rect(len(columns), s.Rank())
		for a, j := range columns {
			floats.ScaleTo(scaled.Row(a), s.roots[j], s.byColumn().Row(j))
		}
		inner.AddCross(sign, scaled, scaled)
		v.whiten, v.logDet, ok = Whiten(inner)
		return ok
	}
	if 2*len(v.missing) > len(row) || !update(s.inner, -1, v.missing) {
		present := lists.Where(len(row), func(j int) bool { return !math.IsNaN(row[j]) })
		if !update(s.prior, 1, present) {
			v.whiten, v.logDet = s.whole.whiten, math.Inf(1)
		}
	}
	v.logDet += logDetNoise - s.logDetPrior
	return v
}

// solve sets h for one row, and returns its δ.
func (c *Component) solve(h, row []float64, v view, w *work) (distance float64) {
	defer w.rewind(w.used)
	y := floats.SubTo(w.take(len(row)), row, c.Mean)
	for _, j := range v.missing {
		y[j] = 0
	}
	pull := w.take(len(h))
	linalg.Dots(pull, y, c.pulls.Data)
	linalg.Dots(h, pull, v.whiten.Data)
	return c.squares(y, w) - floats.Dot(h, h)
}

// squares returns yᵀΨ⁻¹y.
func (s *Shape) squares(y []float64, w *work) float64 {
	defer w.rewind(w.used)
	scaled := w.zeros(1, len(y)).Data
	linalg.AddProducts(scaled, 1, y, s.precisions)
	return floats.Dot(y, scaled)
}
