package mixture

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gmm/gmm/internal/lists"
)

// Marginal returns the mixture of the given columns, in the given order.
// It keeps the structure if that is sure to hold; EEV, for one, becomes VVV.
func (m *Mixture) Marginal(columns ...int) (*Mixture, error) {
	if len(columns) == 0 {
		return nil, errors.New("a marginal needs at least one column")
	}
	if err := m.checkColumns(columns); err != nil {
		return nil, err
	}
	covariances := make([][]float64, m.Len())
	for k := range covariances {
		covariances[k] = m.block(k, columns)
	}
	return derive(m.structure.ofSubset(), m.weights, m.meansOn(columns), covariances, m.noise.on(columns))
}

// Conditional returns the mixture of the other columns, in ascending order, given that the
// listed ones have the listed values. With g for those given and t for the others,
//
//	πₖ ∝ πₖ N(x_g | μₖ_g, Σₖ_gg)
//	μₖ = μₖ_t + Σₖ_tg Σₖ_gg⁻¹ (x_g - μₖ_g)
//	Σₖ = Σₖ_tt - Σₖ_tg Σₖ_gg⁻¹ Σₖ_gt
//
// Noise stays uniform on its box, with a weight updated in the same way. A NaN value is
// missing: its column is integrated out. For many rows, Regress and Impute are much faster.
func (m *Mixture) Conditional(columns []int, values []float64) (*Mixture, error) {
	if len(values) != len(columns) {
		return nil, fmt.Errorf("%d values for %d columns", len(values), len(columns))
	}
	if err := m.checkColumns(columns); err != nil {
		return nil, err
	}
	if len(columns) == m.dim {
		return nil, errors.New("every column is given, so none is left to have a distribution")
	}
	if err := checkValues(values); err != nil {
		return nil, err
	}
	observed, _ := splitMissing(values)
	targets := slices.DeleteFunc(lists.UpTo(m.dim), func(j int) bool { return slices.Contains(columns, j) })
	c, err := m.conditioner(lists.Pick(columns, observed), targets)
	if err != nil {
		return nil, err
	}
	c.condition(lists.Pick(values, observed))
	covariances := make([][]float64, m.Len())
	for k := range covariances {
		covariances[k] = c.covariance(k)
	}
	if c.noise != nil {
		c.noise.Weight = c.weights[m.Len()]
	}
	return derive(m.structure.ofSubset(), c.weights[:m.Len()], c.means, covariances, c.noise)
}

func (m *Mixture) checkColumns(columns []int) error {
	seen := make([]bool, m.dim)
	for _, j := range columns {
		if j < 0 || j >= m.dim {
			return fmt.Errorf("there is no column of index %d: the model has the indices 0 to %d", j, m.dim-1)
		}
		if seen[j] {
			return fmt.Errorf("the column of index %d is named twice", j)
		}
		seen[j] = true
	}
	return nil
}

// meansOn returns the means on the given columns.
func (m *Mixture) meansOn(columns []int) [][]float64 {
	means := make([][]float64, m.Len())
	for k, mean := range m.means {
		means[k] = lists.Pick(mean, columns)
	}
	return means
}

// block returns Σₖ on the given columns, as a diagonal if the structure is axis-aligned.
func (m *Mixture) block(k int, columns []int) []float64 {
	if m.structure.AxisAligned() {
		return lists.Pick(m.covariances[k], columns)
	}
	block := make([]float64, 0, len(columns)*len(columns))
	for _, i := range columns {
		for _, j := range columns {
			block = append(block, m.covariance(k, i, j))
		}
	}
	return block
}

// derive is build for covariances computed from a valid mixture's. Conditioning can magnify
// the error that was tolerated in those until it breaks the structure, which is then relaxed.
func derive(structure Structure, weights []float64, means, covariances [][]float64, noise *Noise) (*Mixture, error) {
	if m, err := build(structure, weights, means, covariances, noise); err == nil {
		return m, nil
	}
	if structure.AxisAligned() {
		return build(VVI, weights, means, covariances, noise)
	}
	return build(VVV, weights, means, covariances, noise)
}
