package pass

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
)

// A conditional is the distribution of m missing columns given the others, under a component
// with the precision Λ. It costs m³ to find, where the marginal's factor would cost d³.
type conditional struct {
	covariance []float64 // C = Λ[missing, missing]⁻¹
	logVolume  float64   // ½ log|C|

	// slopes are the rows of -C Λ[missing, :] as kernel.Terms. They take a centred row with
	// zeros in its holes to the conditional means. They are found only on request, or if the
	// conditional is illConditioned, when the product of C and Λ must not be used.
	slopes         []float64
	illConditioned bool
}

// conditionals remembers, within a budget, those that a worker has found in this pass.
// Forgetting one changes no result, as it would be found again to the bit.
type conditionals struct {
	starts  map[string]int // by pattern: where its entries for the components begin
	current []int          // starts of the patterns of the tile
	entries []conditional
	arena   []float64 // holds the latest entries' numbers
	held    int       // numbers in all entries

	blockSpace, factorSpace, rowSpace space
}

const maxEntries, maxHeld = 1 << 17, 1 << 21

func (cs *conditionals) forget() {
	if len(cs.entries) > 0 {
		clear(cs.starts)
		cs.forgetValues()
		cs.entries = cs.entries[:0]
	}
}

func (cs *conditionals) forgetValues() {
	clear(cs.entries)
	cs.arena, cs.held = cs.arena[:0], 0
}

// admit makes room for the patterns of a tile.
func (cs *conditionals) admit(patterns []pattern, components int) {
	if len(cs.entries) > maxEntries {
		cs.forget()
	}
	if cs.starts == nil {
		cs.starts = map[string]int{}
	}
	cs.current = cs.current[:0]
	for _, pat := range patterns {
		start, ok := cs.starts[pat.key]
		if !ok {
			start = len(cs.entries)
			cs.starts[pat.key] = start
			cs.entries = append(cs.entries, make([]conditional, components)...)
		}
		cs.current = append(cs.current, start)
	}
}

func (cs *conditionals) allocate(n int) []float64 {
	if len(cs.arena)+n > cap(cs.arena) {
		cs.arena = make([]float64, 0, 2*cap(cs.arena)+n)
	}
	cs.held += n
	cs.arena = cs.arena[:len(cs.arena)+n]
	return cs.arena[len(cs.arena)-n:]
}

// get returns the conditional of component k for a pattern of the tile. It is valid until
// the next call.
func (cs *conditionals) get(p *plan, k, index int, missing []int32, withSlopes bool) *conditional {
	if cs.held > maxHeld {
		cs.forgetValues()
	}
	marginal := &p.marginals[k]
	c := &cs.entries[cs.current[index]+marginal.owner]
	if c.covariance == nil && !cs.invert(c, marginal.precision, p.d, missing) {
		cs.orthogonalize(c, p.Components[k].Whiten, p.d, missing)
	}
	if withSlopes && c.slopes == nil {
		m := len(missing)
		cs.setSlopes(c, p.d, missing, func(a, b int) (float64, []float64) {
			return c.covariance[a*m+b], marginal.precision[int(missing[b])*p.d:][:p.d]
		})
	}
	return c
}

// invert finds the covariance from the precision, and reports whether that was accurate.
// It sweeps the block in place, which for a small one is faster than factoring it.
func (cs *conditionals) invert(c *conditional, precision []float64, d int, missing []int32) bool {
	const maxInflation = 1e4 // of a variance, by not knowing the other missing columns
	m := len(missing)
	block, pivots, column := cs.allocate(m*m), cs.factorSpace.take(m), cs.rowSpace.take(m)
	for a, j := range missing {
		from, to := precision[int(j)*d:], block[a*m:][:a+1]
		for b := range to {
			to[b] = from[missing[b]]
		}
	}
	for a := range pivots {
		pivots[a] = sweepLower(block, column, a)
	}
	accurate := true
	for a, j := range missing {
		for b := range a + 1 {
			block[a*m+b] = -block[a*m+b]
			block[b*m+a] = block[a*m+b]
		}
		accurate = accurate && pivots[a] > 0 && block[a*m+a]*precision[int(j)*(d+1)] <= maxInflation
	}
	c.covariance, c.logVolume = block, -linalg.LogProduct(pivots)/2
	return accurate
}

// sweepLower applies the sweep operator for index a to the lower triangle of a symmetric
// matrix, and returns the pivot. Sweeping every index leaves minus the inverse.
func sweepLower(s, column []float64, a int) (pivot float64) {
	m := len(column)
	for b := range column {
		column[b] = s[max(a, b)*m+min(a, b)]
	}
	pivot = column[a]
	inverse := 1 / pivot
	for i, v := range column {
		row, factor := s[i*m:][:i+1], v*inverse
		for b, u := range column[:len(row)] {
			row[b] -= factor * u
		}
	}
	for b, v := range column {
		s[max(a, b)*m+min(a, b)] = v * inverse
	}
	s[a*m+a] = -inverse
	return pivot
}

// orthogonalize finds the conditional by modified Gram-Schmidt on the missing columns of W,
// which does not square their condition number. With Qᵀ W = R and L = R[:, missing]ᵀ, the
// covariance is (L Lᵀ)⁻¹ and the slopes are -L⁻ᵀ R.
func (cs *conditionals) orthogonalize(c *conditional, whiten []float64, d int, missing []int32) {
	m := len(missing)
	work := cs.blockSpace.take((d + m) * d)
	columns, r, l := work[:d*d], work[d*d:], cs.factorSpace.take(m*m)
	linalg.Transpose(columns, whiten, d)
	clear(l)
	unit := cs.rowSpace.take(d)
	for a, j := range missing {
		column := columns[int(j)*d:][:d]
		floats.ScaleTo(unit, 1/floats.Norm(column, 2), column)
		for i := range d {
			r[a*d+i] = floats.Dot(unit, columns[i*d:][:d])
			floats.AddScaled(columns[i*d:][:d], -r[a*d+i], unit)
		}
		for b := a; b < m; b++ {
			l[b*m+a] = r[a*d+int(missing[b])]
		}
	}
	inverse := linalg.Unwhiten(l, m)
	linalg.GramTo(c.covariance, inverse, m)
	c.logVolume, c.illConditioned = linalg.LogProduct(linalg.Diagonal(inverse, m)), true
	cs.setSlopes(c, d, missing, func(a, b int) (float64, []float64) { return inverse[b*m+a], r[b*d:][:d] })
}

// setSlopes makes slope a the sum over b of minus the factor times the row that term gives.
func (cs *conditionals) setSlopes(c *conditional, d int, missing []int32, term func(a, b int) (factor float64, row []float64)) {
	size := kernel.TermsSize(d)
	c.slopes = cs.allocate(len(missing) * size)
	sum := cs.rowSpace.take(d)
	for a := range missing {
		clear(sum)
		for b := range missing {
			factor, row := term(a, b)
			linalg.AddScaled(sum, factor, row)
		}
		kernel.Terms{Data: c.slopes, Stride: size}.Put(a, 0, -1, zeros[:d], sum, 1)
	}
}
