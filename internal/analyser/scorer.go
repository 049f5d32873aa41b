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
	"sync"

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

// band is how many columns of a tile are scored at a time.
const band = 64

// A Scorer is some components. It implements [family.Components] and [family.Statistics].
type Scorer struct {
	components []Component
	centre     []float64      // rows are measured from here, so that an offset costs no digits
	centres    [][]float64    // h for the centre, under each component
	terms      []kernel.Terms // for each band of columns
	rank       int            // the most that Sums have room for
}

// NewScorer returns the scorer of components whose rows lie around centre. Components that
// share a shape should be neighbours. Its sums have room for at least the given rank.
func NewScorer(components []Component, centre []float64, rank int) *Scorer {
	d := len(centre)
	s := &Scorer{components: components, centre: centre, rank: rank}
	for from := 0; from < d; from += band {
		size := kernel.TermsSize(min(band, d-from))
		terms := kernel.Terms{Data: make([]float64, len(components)*size), Stride: size}
		for k, c := range components {
			to := min(from+band, d)
			terms.Put(k, 0, 1, c.Mean[from:to], c.roots[from:to], 1)
		}
		s.terms = append(s.terms, terms)
	}
	shift := make([]float64, d)
	for _, c := range components {
		pull, h := make([]float64, c.Rank()), make([]float64, c.Rank())
		linalg.Dots(pull, floats.SubTo(shift, centre, c.Mean), c.pulls.Data)
		linalg.Dots(h, pull, c.whole.whiten.Data)
		s.centres, s.rank = append(s.centres, h), max(s.rank, c.Rank())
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
	distances, pulls := s.sweep(x, w)

	h, explained := w.lines(s.rank, x), w.lines(1, x)
	terms := kernel.Terms{Data: w.take(kernel.TermsSize(s.rank)), Stride: kernel.TermsSize(s.rank)}
	incomplete := w.incomplete(t, x)
	for k := range s.components {
		c, distance := &s.components[k], distances.Line(k)
		if h.Count = c.Rank(); h.Count > 0 {
			if s.leads(k) {
				clear(h.Data[:h.Count*h.Stride])
				linalg.Multiply(h, 1, kernel.Factors{Data: c.whole.whiten.Data, Down: h.Count, Across: 1}, pulls[k])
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

// leads reports whether component k is the first of those with its shape.
func (s *Scorer) leads(k int) bool { return k == 0 || s.components[k].Shape != s.components[k-1].Shape }

// sweep returns, for the rows of x, (x - μ)ᵀΨ⁻¹(x - μ) under each component and WᵀΨ⁻¹(x - centre)
// under those that lead. It reads x once, in bands of columns that stay in the cache.
func (s *Scorer) sweep(x kernel.Lines, w *work) (distances kernel.Lines, pulls []kernel.Lines) {
	set, _ := kernel.Active()
	distances, pulls = w.lines(len(s.components), x), make([]kernel.Lines, len(s.components))
	clear(distances.Data)
	for k := range s.components {
		if s.leads(k) {
			pulls[k] = w.lines(s.components[k].Rank(), x)
			clear(pulls[k].Data)
		}
	}
	y, part := w.lines(band, x), w.lines(len(s.components), x)
	clear(part.Data)
	for from := 0; from < x.Count; from += band {
		some := x.Slice(from, min(from+band, x.Count))
		y.Count = some.Count
		set.Subtract(y, some, s.centre[from:][:y.Count])
		set.Sums(kernel.ScaledSquares, part, some, s.terms[from/band])
		floats.Add(distances.Data, part.Data)
		for k, c := range s.components {
			linalg.Multiply(pulls[k], 1, kernel.Factors{Data: c.pulls.Data[min(from, len(c.pulls.Data)):], Down: x.Count, Across: 1}, y)
		}
	}
	return distances, pulls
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
		if s.leads(k) {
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
