package mixture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/rows"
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
	means, covariances := make([][]float64, m.Len()), make([][]float64, m.Len())
	for k := range means {
		means[k], covariances[k] = pick(m.means[k], columns), m.block(k, columns)
	}
	return derive(m.structure.ofSubset(), m.weights, means, covariances, m.noise.on(columns))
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
	targets := slices.DeleteFunc(sequence(m.dim), func(j int) bool { return slices.Contains(columns, j) })
	c, err := m.conditioner(pick(columns, observed), targets)
	if err != nil {
		return nil, err
	}
	c.condition(pick(values, observed))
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

// checkValues holds a row to the limit that scoring does.
func checkValues(row []float64) error {
	for j, x := range row {
		if math.Abs(x) > rows.MaxMagnitude {
			return fmt.Errorf("column %d holds %g: want a number within ±1e150, or NaN if it is missing", j+1, x)
		}
	}
	return nil
}

// splitMissing returns the positions in a row that hold a value, and those that hold NaN.
func splitMissing(row []float64) (observed, missing []int) {
	for j, x := range row {
		if math.IsNaN(x) {
			missing = append(missing, j)
		} else {
			observed = append(observed, j)
		}
	}
	return observed, missing
}

// sequence returns 0, 1, …, n-1.
func sequence(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

func pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, j := range indices {
		picked[i] = values[j]
	}
	return picked
}

// block returns Σₖ on the given columns, as a diagonal if the structure is axis-aligned.
func (m *Mixture) block(k int, columns []int) []float64 {
	if m.structure.AxisAligned() {
		return pick(linalg.Diagonal(m.covariances[k], m.dim), columns)
	}
	block := make([]float64, 0, len(columns)*len(columns))
	for _, i := range columns {
		for _, j := range columns {
			block = append(block, m.covariance(k, i, j))
		}
	}
	return block
}

// on returns the noise on the given columns, or nil if n is nil.
func (n *Noise) on(columns []int) *Noise {
	if n == nil {
		return nil
	}
	return &Noise{Weight: n.Weight, Min: pick(n.Min, columns), Max: pick(n.Max, columns)}
}

// A conditioner gives the distribution of some columns, the targets, for any number of rows
// that have the same other columns given. It factorises each covariance once, in the order
// given, targets:
//
//	Σ = L Lᵀ,  L = ⎡L_gg  0   ⎤
//	               ⎣L_tg  L_tt⎦
//
// Then z = L_gg⁻¹ (x_g - μ_g) gives both the weight and the mean, μ_t + L_tg z. The covariance
// L_tt L_ttᵀ is positive definite without a subtraction.
type conditioner struct {
	model          *Mixture
	given, targets []int
	marginal       *Mixture    // of the given columns; nil if there are none
	slopes         [][]float64 // L_tg for each component; nil if the structure is axis-aligned
	factors        [][]float64 // L_tt, or its diagonal
	noise          *Noise      // on the targets

	// Set by condition, for one row.
	weights []float64 // noise last
	means   [][]float64

	shift, z []float64 // scratch
}

func (m *Mixture) conditioner(given, targets []int) (*conditioner, error) {
	g, t := len(given), len(targets)
	c := &conditioner{
		model: m, given: given, targets: targets, noise: m.noise.on(targets),
		slopes: make([][]float64, m.Len()), factors: make([][]float64, m.Len()),
		weights: make([]float64, m.terms()), means: make([][]float64, m.Len()),
		shift: make([]float64, g), z: make([]float64, g),
	}
	order := slices.Concat(given, targets)
	for k := range m.Len() {
		c.means[k] = pick(m.means[k], targets)
		whiten, _, ok := linalg.Whiten(m.block(k, order), g+t)
		if !ok {
			return nil, fmt.Errorf("the covariance of component %d is too near singular to condition on", k)
		}
		l := linalg.Unwhiten(whiten, g+t)
		if len(l) == g+t {
			c.factors[k] = l[g:]
			continue
		}
		for row := range slices.Chunk(l[g*(g+t):], g+t) {
			c.slopes[k] = append(c.slopes[k], row[:g]...)
			c.factors[k] = append(c.factors[k], row[g:]...)
		}
	}
	for k := range c.weights {
		c.weights[k] = m.share(k)
	}
	var err error
	if g > 0 {
		c.marginal, err = m.Marginal(given...)
	}
	return c, err
}

// condition sets the weights and means for one row's values of the given columns.
func (c *conditioner) condition(values []float64) {
	if c.marginal == nil {
		return
	}
	c.marginal.posterior(c.weights, values)
	g := len(values)
	for k, slopes := range c.slopes {
		if slopes == nil {
			continue
		}
		component := &c.marginal.scorer.Components[k]
		for j, x := range values {
			c.shift[j] = x - component.Mean[j]
			c.z[j] = linalg.Dot(c.shift[:j+1], component.Whiten[j*g:])
		}
		for i, j := range c.targets {
			c.means[k][i] = c.model.means[k][j] + linalg.Dot(c.z, slopes[i*g:])
		}
	}
}

// covariance returns the conditional covariance of component k, which is the same for every row.
func (c *conditioner) covariance(k int) []float64 {
	if c.slopes[k] == nil { // the given columns say nothing about the targets
		return c.model.block(k, c.targets)
	}
	t, l := len(c.targets), c.factors[k]
	product := make([]float64, t*t)
	for i := range t {
		for j := range i + 1 {
			product[i*t+j] = linalg.Dot(l[j*t:][:j+1], l[i*t:])
		}
	}
	linalg.Mirror(product, t)
	return product
}

// mean returns the conditional mean of target i.
func (c *conditioner) mean(i int) float64 {
	var mean float64
	for k, w := range c.weights {
		switch {
		case w == 0:
		case k < len(c.means):
			mean += w * c.means[k][i]
		default:
			mean += w * (c.noise.Min[i] + c.noise.width(i)/2)
		}
	}
	return mean
}
