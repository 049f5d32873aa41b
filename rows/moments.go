package rows

import "slices"

// Moments are the sufficient statistics of a component for a weighted set of rows.
// Merge and Scale return new values, and Add works in place.
type Moments struct {
	Count float64   // N = Σ w
	Mean  []float64 // x̄ = Σ w x / N

	// Scatter is Σ w (x - x̄)(x - x̄)ᵀ: d × d in row-major order, or just its d diagonal
	// entries.
	Scatter []float64

	// Sums are whatever further sums over the rows the component's family needs. A Gaussian
	// has none.
	Sums []float64
}

// MomentsOf returns the moments of a single row, with a full scatter or a diagonal one.
func MomentsOf(row []float64, weight float64, diagonal bool) Moments {
	size := len(row)
	if !diagonal {
		size *= size
	}
	return Moments{Count: weight, Mean: slices.Clone(row), Scatter: make([]float64, size)}
}

// Merge returns the moments of the rows of m and of other together:
//
//	S = S₁ + S₂ + N₁N₂/(N₁+N₂) (x̄₂ - x̄₁)(x̄₂ - x̄₁)ᵀ
//
// The zero Moments is the empty set.
func (m Moments) Merge(other Moments) Moments {
	if m.Mean == nil {
		return other.Scale(1)
	}
	merged := m.Scale(1)
	merged.Add(other, 1)
	return merged
}

// Add merges other into m in place, with its weights multiplied by factor. A negative
// factor takes rows out.
func (m *Moments) Add(other Moments, factor float64) {
	count := factor * other.Count
	for i, s := range other.Scatter {
		m.Scatter[i] += factor * s
	}
	for i, s := range other.Sums[:min(len(m.Sums), len(other.Sums))] {
		m.Sums[i] += factor * s
	}
	total := m.Count + count
	switch {
	case count == 0 || total == 0:
	case m.Count == 0:
		copy(m.Mean, other.Mean)
	default:
		share := count / total
		m.addOuter(m.Count*share, other.Mean)
		for j, x := range other.Mean {
			m.Mean[j] += share * (x - m.Mean[j])
		}
	}
	m.Count = total
}

// addOuter adds weight (point - x̄)(point - x̄)ᵀ to the scatter, keeping it exactly symmetric.
func (m *Moments) addOuter(weight float64, point []float64) {
	d := len(m.Mean)
	for i, x := range point {
		di := x - m.Mean[i]
		if len(m.Scatter) == d {
			m.Scatter[i] += weight * (di * di)
			continue
		}
		row := m.Scatter[i*d:][:len(point)]
		for j, y := range point {
			row[j] += weight * (di * (y - m.Mean[j]))
		}
	}
}

// Scale returns the moments of the same rows with every weight multiplied by factor.
func (m Moments) Scale(factor float64) Moments {
	d := len(m.Mean)
	values := make([]float64, d+len(m.Scatter))
	copy(values, m.Mean)
	for i, s := range m.Scatter {
		values[d+i] = factor * s
	}
	scaled := Moments{Count: factor * m.Count, Mean: values[:d:d], Scatter: values[d:], Sums: slices.Clone(m.Sums)}
	for i := range scaled.Sums {
		scaled.Sums[i] *= factor
	}
	return scaled
}
