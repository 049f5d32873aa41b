package analyser

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
)

// A Scorer is some components. It implements [family.Components] and [family.Statistics], row by row.
//
// All that it needs of a row comes from two matrix products. With y = x - centre and m = μ - centre,
//
//	(y - m)ᵀΨ⁻¹(y - m) = y²·Ψ⁻¹ - 2 y·Ψ⁻¹m + mᵀΨ⁻¹m,  h = L⁻¹WᵀΨ⁻¹y - L⁻¹WᵀΨ⁻¹m
type Scorer struct {
	components []placed
	centre     []float64 // rows are measured from here, so that an offset costs no digits
	rank       int       // the most that Sums have room for

	linear, squared linalg.Rect // the right factors of y and of y²
}

// placed is a component with its places among a row's notes. Those are the two products, and
// then the row's δ under each component.
type placed struct {
	Component
	factorsAt, meanAt int       // among the columns of linear
	noiseAt           int       // among those of squared
	atCentre          []float64 // h for the centre
	remoteness        float64   // mᵀΨ⁻¹m
}

// NewScorer returns the scorer of components whose rows lie around centre. Components that
// share a shape should be neighbours. Its sums have room for at least the given rank.
func NewScorer(components []Component, centre []float64, rank int) *Scorer {
	d := len(centre)
	s := &Scorer{components: make([]placed, len(components)), centre: centre, rank: rank}
	var noises [][]float64
	lines := 0
	for k, c := range components {
		p := &s.components[k]
		if p.Component, p.factorsAt = c, lines; s.leads(k) {
			lines += c.Rank()
		} else {
			p.factorsAt = s.components[k-1].factorsAt
		}
		if k == 0 || !slices.Equal(c.precisions, components[k-1].precisions) {
			noises = append(noises, c.precisions)
		}
		p.meanAt, p.noiseAt, lines, s.rank = lines, len(noises)-1, lines+1, max(s.rank, c.Rank())
	}
	linear, m := linalg.NewRect(kernel.WholeVectors(lines), d), make([]float64, d)
	for k := range s.components {
		c := &s.components[k]
		factors := linear.Slice(c.factorsAt, c.factorsAt+c.Rank())
		if s.leads(k) {
			factors.AddProduct(1, c.whole.whiten, c.pulls)
		}
		linalg.AddProducts(linear.Row(c.meanAt), 1, floats.SubTo(m, c.Mean, centre), c.precisions)
		c.remoteness, c.atCentre = floats.Dot(m, linear.Row(c.meanAt)), make([]float64, c.Rank())
		linalg.Dots(c.atCentre, m, factors.Data)
		floats.Scale(-1, c.atCentre)
	}
	s.linear, s.squared = linear.T(), linalg.Rect{Data: slices.Concat(noises...), Rows: len(noises), Columns: d}.T()
	return s
}

// leads reports whether component k is the first of those with its shape.
func (s *Scorer) leads(k int) bool { return k == 0 || s.components[k].Shape != s.components[k-1].Shape }

// Notes implements pass.RowWise.
func (s *Scorer) Notes() int { return s.linear.Columns + s.squared.Columns + len(s.components) }

// rowsOf returns the rows of a tile, and the notes on each.
func (s *Scorer) rowsOf(t *family.Tile) (x, notes linalg.Rect) {
	return linalg.Rect{Data: t.X, Rows: t.Len, Columns: t.Columns},
		linalg.Rect{Data: t.Lines[t.Components*t.Stride:][:t.Len*s.Notes()], Rows: t.Len, Columns: s.Notes()}
}

// distances returns the place of δ, for each component, among the notes on a row.
func (s *Scorer) distances(notes []float64) []float64 { return notes[len(notes)-len(s.components):] }

// Score implements [family.Scorer].
func (s *Scorer) Score(t *family.Tile) {
	w := borrow()
	defer w.release()
	x, notes := s.rowsOf(t)
	s.multiply(notes, x, w)
	d, constants := float64(x.Columns), w.take(len(s.components))
	for k, c := range s.components {
		constants[k] = c.constant(d, c.whole.logDet)
	}
	for i := range x.Rows {
		if !t.Complete && floats.HasNaN(x.Row(i)) {
			s.scoreIncomplete(t, i, x.Row(i), w)
			continue
		}
		distances := s.distances(notes.Row(i))
		for k := range s.components {
			c := &s.components[k]
			distances[k] = s.distance(c, x.Row(i), notes.Row(i), w)
			t.Lines[k*t.Stride+i] += constants[k] - c.fall(d, distances[k])
		}
	}
}

// multiply sets the two products in the notes, a piece of x at a time.
func (s *Scorer) multiply(notes, x linalg.Rect, w *work) {
	const height, width = 24, 384 // of a piece, which stays in the second cache
	defer w.rewind(w.used)
	clear(notes.Data)
	deviations, squares := w.take(height*width), w.take(height*width)
	for top := 0; top < x.Rows; top += height {
		own := notes.Slice(top, min(top+height, x.Rows))
		for left := 0; left < x.Columns; left += width {
			right := min(left+width, x.Columns)
			y := linalg.Rect{Data: deviations[:own.Rows*(right-left)], Rows: own.Rows, Columns: right - left}
			for i := range y.Rows {
				floats.SubTo(y.Row(i), x.Row(top + i)[left:right], s.centre[left:right])
			}
			own.AddProductAt(0, y, s.linear.Slice(left, right))
			clear(squares)
			linalg.AddProducts(squares[:len(y.Data)], 1, y.Data, y.Data)
			y.Data = squares
			own.AddProductAt(s.linear.Columns, y, s.squared.Slice(left, right))
		}
	}
}

// distance returns δ for a complete row, from its products.
func (s *Scorer) distance(c *placed, row, products []float64, w *work) float64 {
	const tolerable = 1e4 // the loss of digits where a component lies far from the centre
	outer := products[s.linear.Columns+c.noiseAt] + c.remoteness
	distance := outer - 2*products[c.meanAt]
	if !(outer < tolerable*(distance+float64(len(row)))) {
		defer w.rewind(w.used)
		distance = c.squares(floats.SubTo(w.take(len(row)), row, c.Mean), w)
	}
	for l, h := range products[c.factorsAt:][:len(c.atCentre)] {
		h += c.atCentre[l]
		distance -= h * h
	}
	return distance
}

// scoreIncomplete scores row i on the columns that it has.
func (s *Scorer) scoreIncomplete(t *family.Tile, i int, row []float64, w *work) {
	defer w.rewind(w.used)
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
