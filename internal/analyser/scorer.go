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
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/special"
)

// A Shape is a covariance, which several components may share.
type Shape struct {
	loadings    linalg.Rect // Wᵀ, q × d
	byColumn    linalg.Rect // W
	precisions  []float64   // Ψ⁻¹
	roots       []float64   // their square roots
	logDetNoise float64

	prior       linalg.Rect // the precision of z
	logDetPrior float64
	inner       linalg.Rect // M
	whole       view        // of a complete row
	project     linalg.Rect // d × q, with h = yᵀ project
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
	s := &Shape{loadings: loadings, byColumn: loadings.T(), precisions: precisions, prior: prior, inner: prior.Clone()}
	for _, precision := range precisions {
		s.roots = append(s.roots, math.Sqrt(precision))
	}
	pulls := loadings.Scaled(precisions)
	s.inner.AddProduct(1, pulls, s.byColumn)
	var proper, invertible bool
	_, s.logDetPrior, proper = Whiten(prior)
	s.whole.whiten, s.whole.logDet, invertible = Whiten(s.inner)
	s.logDetNoise = -linalg.LogProduct(precisions)
	s.whole.logDet += s.logDetNoise - s.logDetPrior
	if !proper || !invertible || math.IsNaN(s.whole.logDet) || math.IsInf(s.whole.logDet, 0) {
		return nil, errors.New("the noise is too small beside the loadings, or is not finite")
	}
	s.project = pulls.Cross(s.whole.whiten.T())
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

// A Scorer is some components. It implements [family.Components] and [family.Statistics].
type Scorer struct {
	components []Component
	centre     []float64   // rows are measured from here, so that an offset costs no digits
	centres    [][]float64 // h for the centre, under each component
	terms      kernel.Terms
	rank       int // the most that Sums have room for
}

// NewScorer returns the scorer of components whose rows lie around centre. Components that
// share a shape should be neighbours. Its sums have room for at least the given rank.
func NewScorer(components []Component, centre []float64, rank int) *Scorer {
	d := len(centre)
	s := &Scorer{components: components, centre: centre, rank: rank}
	s.terms = kernel.Terms{Data: make([]float64, len(components)*kernel.TermsSize(d)), Stride: kernel.TermsSize(d)}
	for k, c := range components {
		s.terms.Put(k, 0, 1, c.Mean, c.roots, 1)
		shift := linalg.Rect{Data: floats.SubTo(make([]float64, d), centre, c.Mean), Rows: 1, Columns: d}
		s.centres, s.rank = append(s.centres, shift.Times(c.project).Data), max(s.rank, c.Rank())
	}
	return s
}

// Score implements [family.Scorer].
func (s *Scorer) Score(t *family.Tile) {
	w := borrow()
	defer w.release()
	set, _ := kernel.Active() // the pass has reported any error
	d := len(s.centre)
	x := kernel.Lines{Data: t.X, Stride: t.Stride, Count: d, Len: t.Len}
	y, distances := w.lines(d, x), w.lines(len(s.components), x)
	set.Subtract(y, x, s.centre)
	set.Sums(kernel.ScaledSquares, distances, x, s.terms)

	h, explained := w.lines(s.rank, x), w.lines(1, x)
	terms := kernel.Terms{Data: w.take(kernel.TermsSize(s.rank)), Stride: kernel.TermsSize(s.rank)}
	incomplete := w.incomplete(t, y)
	for k := range s.components {
		c, distance := &s.components[k], distances.Line(k)
		if h.Count = c.Rank(); h.Count > 0 {
			if k == 0 || c.Shape != s.components[k-1].Shape {
				clear(h.Data[:h.Count*h.Stride])
				linalg.Multiply(h, 1, kernel.Factors{Data: c.project.Data, Down: 1, Across: h.Count}, y)
			}
			terms.Put(0, 0, 1, floats.ScaleTo(w.take(h.Count), -1, s.centres[k]), nil, 1)
			set.Sums(kernel.Squares, explained, h, terms)
			floats.Sub(distance, explained.Line(0))
		}
		line, constant := t.Line(k), c.constant(float64(d), c.whole.logDet)
		for i := range line {
			if !incomplete[i] {
				line[i] += constant - c.fall(float64(d), distance[i])
			}
		}
	}
	for i := range t.Len {
		if incomplete[i] {
			s.scoreIncomplete(t, i, w)
		}
	}
}

// scoreIncomplete scores row i on the columns that it has.
func (s *Scorer) scoreIncomplete(t *family.Tile, i int, w *work) {
	defer w.rewind(w.used)
	row := w.take(len(s.centre))
	for j := range row {
		row[j] = t.X[j*t.Stride+i]
	}
	var v view
	for k := range s.components {
		c := &s.components[k]
		if k == 0 || c.Shape != s.components[k-1].Shape {
			v = c.view(row, w)
		}
		columns := float64(len(row) - len(v.missing))
		t.Line(k)[i] += c.constant(columns, v.logDet) - c.fall(columns, c.solve(w.take(c.Rank()), row, v, w))
	}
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
			floats.ScaleTo(scaled.Row(a), s.roots[j], s.byColumn.Row(j))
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
	pull, onFactors := floats.MulTo(w.take(len(y)), y, c.precisions), w.take(len(h))
	linalg.Dots(onFactors, pull, c.loadings.Data)
	linalg.Dots(h, onFactors, v.whiten.Data)
	return floats.Dot(y, pull) - floats.Dot(h, h)
}

// Rand implements [family.Components], for factors of unit variance.
func (s *Scorer) Rand(dst []float64, k int, random *rand.Rand) {
	c := &s.components[k]
	for j := range dst {
		dst[j] = random.NormFloat64() / c.roots[j]
	}
	for row := range slices.Chunk(c.loadings.Data, len(dst)) {
		floats.AddScaled(dst, random.NormFloat64(), row)
	}
	if c.Dof > 0 {
		floats.Scale(math.Sqrt(c.Dof/max(distuv.ChiSquared{K: c.Dof, Src: random}.Rand(), 1e-200)), dst)
	}
	floats.Add(dst, c.Mean)
}
