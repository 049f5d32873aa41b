package synthetic

import (
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A FactorDesign describes equally likely clusters in many columns. A row is its cluster's centre,
// plus standard normal factors times loadings, plus standard normal noise in each column.
type FactorDesign struct {
	Rows, Columns, Components int

	Separation float64 // the deviation of the centres' entries, which are normal
	Rank       int     // the number of factors; the loadings are standard normal
	Shared     bool    // all clusters have the same loadings
}

// Factors draws a sample of the design. The same seed gives the same clusters at any number of rows.
func Factors(design FactorDesign, seed uint64) (Sample, error) {
	n, d, k, q := design.Rows, design.Columns, design.Components, design.Rank
	if min(n, d, k, q+1) < 1 || float64(d)*max(float64(n), float64(k)*(float64(q)+1)) > MaxValues {
		return Sample{}, fmt.Errorf("%d rows, %d columns, %d components and %d factors: only the factors may be none, and the limit is %d values", n, d, k, q, MaxValues)
	}
	random := rand.New(rand.NewPCG(seed, populationStream))
	fill := func(m *mat.Dense) *mat.Dense {
		m.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, m)
		return m
	}
	parameters := fill(mat.NewDense(k*(q+1), d, nil)) // each cluster's centre, then its loadings
	s := Sample{X: fill(mat.NewDense(n, d, nil)), Labels: make([]int, n)}
	for i := range n {
		s.Labels[i] = random.IntN(k)
		first := s.Labels[i] * (q + 1)
		if floats.AddScaled(s.X.RawRowView(i), design.Separation, parameters.RawRowView(first)); design.Shared {
			first = 0
		}
		for l := range q {
			floats.AddScaled(s.X.RawRowView(i), random.NormFloat64(), parameters.RawRowView(first+1+l))
		}
	}
	return s, nil
}
