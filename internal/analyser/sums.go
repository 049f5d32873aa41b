package analyser

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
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

// Add implements [family.Statistics]. Given a row and u, the factors are Gaussian with the
// mean FactorMean + L⁻ᵀh and the covariance M⁻¹/u.
func (s *Scorer) Add(values []float64, k int, t *family.Tile) {
	w := borrow()
	defer w.release()
	c, d, q, line := &s.components[k], len(s.centre), s.components[k].Rank(), t.Line(k)
	sums, _ := SumsOf(values, d)
	y := s.gather(t, line, w)

	pulls, h, factors := w.zeros(q, y.Rows), w.zeros(y.Rows, q), w.zeros(y.Rows, q)
	pulls.AddDots(c.pulls, y)
	h.AddCross(1, pulls, c.whole.whiten.T())
	for a := range y.Rows {
		floats.Add(h.Row(a), s.centres[k])
	}
	factors.AddProduct(1, h, c.whole.whiten)
	f, weighted := w.rect(y.Rows, q+1), w.rect(y.Rows, q+1)
	inner, shift, scratch := w.zeros(q+1, q+1), floats.SubTo(w.take(d), c.Mean, s.centre), w.take(d)
	var complete float64 // the weight of the complete rows
	for a, i := range w.picked {
		r, row, z, v, distance := line[i], y.Row(a), f.Row(a)[1:], c.whole, 0.0
		if !t.Complete && slices.ContainsFunc(row, math.IsNaN) {
			v = c.view(row, w)
			c.addUncertainty(sums, inner, v, r, w)
			distance = c.solve(h.Row(a), floats.AddTo(scratch, row, s.centre), v, w)
			clear(z)
			linalg.Rect{Data: z, Rows: 1, Columns: q}.AddProduct(1, h.Slice(a, a+1), v.whiten)
			for _, j := range v.missing {
				row[j] = shift[j] + linalg.Dot(z, c.byColumn().Row(j))
			}
		} else {
			complete += r
			if copy(z, factors.Row(a)); c.Dof > 0 {
				distance = c.squares(floats.SubTo(scratch, row, shift), w) - linalg.Dot(h.Row(a), h.Row(a))
			}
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

// gather returns y for the rows that have weight, and lists them in w.picked.
func (s *Scorer) gather(t *family.Tile, weights []float64, w *work) linalg.Rect {
	var heaviest float64
	for k := range t.Components {
		heaviest = max(heaviest, floats.Max(t.Line(k)))
	}
	w.picked = w.picked[:0]
	for i, r := range weights {
		if r > negligible*heaviest {
			w.picked = append(w.picked, i)
		}
	}
	y := w.rect(len(w.picked), len(s.centre))
	for first := 0; first < y.Columns; first += 2 * kernel.Vector { // a band that stays in the first cache
		centre := s.centre[first:min(first+2*kernel.Vector, y.Columns)]
		for a, i := range w.picked {
			from, to := t.X[first*t.Stride+i:], y.Data[a*y.Columns+first:][:len(centre)]
			for j, c := range centre {
				to[j] = from[j*t.Stride] - c
			}
		}
	}
	return y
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
