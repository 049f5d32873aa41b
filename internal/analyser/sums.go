package analyser

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

// negligible is the share of a tile's heaviest weight below which a row is left out of a
// component's sums. In many columns nearly every row is, for all components but one.
const negligible = 1e-13

// Sums are a view of a component's expected statistics: those of the regression of y = x - centre
// on f = (1, z). The weight of a row is r, and u is 1 unless the component is a Student-t.
// Where there is room for more factors than the component has, their entries are zero.
type Sums struct {
	Tail    []float64   // one number: Σ r E[log u - u]
	Squares []float64   // Σ r E[u y²], for each column
	Inner   linalg.Rect // Σ r E[u f fᵀ]
	Cross   linalg.Rect // Σ r E[u f yᵀ]
}

// SumsSize returns the number of sums with room for the given rank.
func SumsSize(d, rank int) int { return 1 + d + (rank+1)*(rank+1+d) }

// SumsOf returns the view of sums in d columns. It reports whether their number fits some rank.
func SumsOf(sums []float64, d int) (Sums, bool) {
	p := 1
	for SumsSize(d, p-1) < len(sums) {
		p++
	}
	if SumsSize(d, p-1) != len(sums) {
		return Sums{}, false
	}
	return Sums{
		Tail: sums[:1], Squares: sums[1:][:d], Inner: linalg.Square(sums[1+d:][:p*p], p),
		Cross: linalg.Rect{Data: sums[1+d+p*p:], Rows: p, Columns: d},
	}, true
}

// Rank returns the number of factors that were summed.
func (s Sums) Rank() int {
	q := s.Inner.Rows - 1
	for q > 0 && s.Inner.Row(q)[q] == 0 {
		q--
	}
	return q
}

// Size implements [family.Statistics].
func (s *Scorer) Size() int { return SumsSize(len(s.centre), s.rank) }

// Outline implements pass.Outliner. For a Student-t the moments are those under the weights r u.
func (s *Scorer) Outline(m *rows.Moments) {
	sums, _ := SumsOf(m.Sums, len(s.centre))
	if mass := sums.Inner.Data[0]; mass > 0 {
		for j, total := range sums.Cross.Row(0) {
			shift := total / mass
			m.Mean[j], m.Scatter[j] = s.centre[j]+shift, m.Count*max(0, sums.Squares[j]/mass-shift*shift)
		}
	}
}

// Add implements [family.Statistics].
func (s *Scorer) Add(values []float64, k int, t *family.Tile) {
	const cached = 1 << 15 // values of the rows that are added at once
	w := borrow()
	defer w.release()
	var heaviest float64
	set, _ := kernel.Active() // the pass has reported any error
	for k := range t.Components {
		_, high, _ := set.Extent(t.Lines[k*t.Stride:][:kernel.InStrips(t.Len)]) // the padding weighs nothing
		heaviest = max(heaviest, high)
	}
	w.picked = w.picked[:0]
	for i, r := range t.Line(k) {
		if r > negligible*heaviest {
			w.picked = append(w.picked, i)
		}
	}
	sums, _ := SumsOf(values, len(s.centre))
	for picked := range slices.Chunk(w.picked, max(kernel.Vector, cached/t.Columns)) {
		s.addRows(sums, k, t, picked, w)
	}
}

// addRows adds some rows of a tile. Given a row and u, the factors are Gaussian with the mean
// FactorMean + L⁻ᵀh and the covariance M⁻¹/u.
func (s *Scorer) addRows(sums Sums, k int, t *family.Tile, picked []int, w *work) {
	defer w.rewind(w.used)
	c, n, d, q := &s.components[k], len(picked), len(s.centre), s.components[k].Rank()
	x, notes := s.rowsOf(t)
	y, h, factors := w.rect(n, d), w.rect(n, q), w.zeros(n, q)
	for a, i := range picked {
		floats.AddTo(h.Row(a), notes.Row(i)[c.factorsAt:][:q], c.atCentre)
	}
	factors.AddProduct(1, h, c.whole.whiten)
	f, weighted, inner := w.rect(n, q+1), w.rect(n, q+1), w.zeros(q+1, q+1)
	var complete float64 // the weight of the complete rows
	for a, i := range picked {
		r, row, z := t.Line(k)[i], floats.SubTo(y.Row(a), x.Row(i), s.centre), f.Row(a)[1:]
		v, distance := c.whole, s.distances(notes.Row(i))[k]
		if !t.Complete && floats.HasNaN(row) {
			v = c.view(row, w)
			c.addUncertainty(sums, inner, v, r, w)
			distance = c.solve(h.Row(a), x.Row(i), v, w)
			clear(z)
			linalg.Rect{Data: z, Rows: 1, Columns: q}.AddProduct(1, h.Slice(a, a+1), v.whiten)
			for _, j := range v.missing {
				row[j] = c.Mean[j] - s.centre[j] + linalg.Dot(z, c.byColumn().Row(j))
			}
		} else {
			complete += r
			copy(z, factors.Row(a))
		}
		linalg.AddScaled(z, 1, c.FactorMean)
		f.Row(a)[0] = 1

		u, logU := c.stretch(float64(d-len(v.missing)), distance)
		sums.Tail[0] += r * (logU - u)
		floats.ScaleTo(weighted.Row(a), r*u, f.Row(a))
		linalg.AddProducts(sums.Squares, r*u, row, row)
	}
	c.addUncertainty(sums, inner, c.whole, complete, w)
	inner.AddCross(1, weighted, f)
	for l := range inner.Rows {
		linalg.AddScaled(sums.Inner.Row(l), 1, inner.Row(l))
	}
	sums.Cross.Slice(0, q+1).AddCross(1, weighted, y)
}

// addUncertainty adds r times the covariances of the factors and of the missing values.
func (c *Component) addUncertainty(sums Sums, inner linalg.Rect, v view, r float64, w *work) {
	if r == 0 {
		return
	}
	defer w.rewind(w.used)
	covariance := w.zeros(c.Rank(), c.Rank())
	covariance.AddCross(1, v.whiten, v.whiten)
	for l := range covariance.Rows {
		linalg.AddScaled(inner.Row(l + 1)[1:], r, covariance.Row(l))
	}
	loadings, withFactors := w.rect(len(v.missing), c.Rank()), w.zeros(len(v.missing), c.Rank())
	for a, j := range v.missing {
		copy(loadings.Row(a), c.byColumn().Row(j))
	}
	withFactors.AddProduct(1, loadings, covariance)
	for a, j := range v.missing {
		sums.Squares[j] += r * (1/c.precisions[j] + linalg.Dot(withFactors.Row(a), loadings.Row(a)))
		for l, value := range withFactors.Row(a) {
			sums.Cross.Row(l + 1)[j] += r * value
		}
	}
}

// stretch returns E[u] and E[log u] for a row at δ, where u ~ Gamma((ν + columns)/2, (ν + δ)/2).
func (c *Component) stretch(columns, distance float64) (u, logU float64) {
	if c.Dof == 0 {
		return 1, 0
	}
	shape, rate := (c.Dof+columns)/2, (c.Dof+max(distance, 0)+c.Slack)/2
	return shape / rate, special.Digamma(shape) - math.Log(rate)
}
