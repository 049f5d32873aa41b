package synthetic

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/rows"
)

// A Shape says how clusters depart from Gaussians. Its zero value is not at all, and its parts
// can be combined.
type Shape struct {
	// Skew makes each cluster log-normal along its axes: this is the deviation of the logarithm.
	// Dof, above 2, gives it the tails of Student's t. Both keep its mean and covariance.
	Skew, Dof float64

	// Factors makes wide data: the clusters lie in a random subspace of this many dimensions, and
	// each column has unit noise. A cluster's longest axis has the variance Columns/Factors.
	Factors int

	// Categories adds this many columns of codes, from 0 to Levels-1. Levels defaults to 3.
	Categories, Levels int
}

const (
	// DefaultLevels is the number of levels of a category, unless a Shape gives it.
	DefaultLevels = 3

	mostSkew   = 3      // at which the skewness is already 700,000
	mostLevels = 10_000 // as in a table that is read

	// loyalty is the chance that a row takes its cluster's own level, and not a random one. A few
	// such columns tell clusters apart, and one alone does not.
	loyalty = 0.7
)

func (s Shape) check(columns int) error {
	switch {
	case !(s.Skew >= 0 && s.Skew <= mostSkew):
		return fmt.Errorf("the skew must be from 0 to %d, not %g", mostSkew, s.Skew)
	case s.Dof != 0 && !(s.Dof > 2 && s.Dof <= 1e12):
		return fmt.Errorf("the degrees of freedom must be above 2, where there is a covariance, and at most 1e12, not %g", s.Dof)
	case s.Factors < 0 || s.Factors > columns:
		return fmt.Errorf("factors must be from 1 to the %d columns, not %d", columns, s.Factors)
	case s.Categories < 0 || s.Categories > rows.MaxColumns-columns:
		return fmt.Errorf("categories must be from 0 to %d, not %d", rows.MaxColumns-columns, s.Categories)
	case s.Levels != 0 && (s.Levels < 2 || s.Levels > mostLevels || s.Categories == 0):
		return fmt.Errorf("levels must be from 2 to %d, and need categories", mostLevels)
	}
	return nil
}

// standard fills z with values of mean 0 and covariance I.
func (s Shape) standard(rng *rand.Rand, z []float64) {
	for j := range z {
		if z[j] = rng.NormFloat64(); s.Skew > 0 {
			z[j] = math.Expm1(s.Skew*z[j]-s.Skew*s.Skew/2) / math.Sqrt(math.Expm1(s.Skew*s.Skew))
		}
	}
	if s.Dof > 0 {
		floats.Scale(math.Sqrt((s.Dof-2)/distuv.ChiSquared{K: s.Dof, Src: rng}.Rand()), z)
	}
}

// columns turn the coordinates of the clusters into those of a table.
type columns struct {
	loadings   *mat.Dense // factors × columns, or nil
	favourites [][]int    // by cluster, its own level of each category
	levels     int
}

func (s Shape) randomColumns(rng *rand.Rand, numeric, clusters int) columns {
	c := columns{favourites: make([][]int, clusters), levels: cmp.Or(s.Levels, DefaultLevels)}
	if s.Factors > 0 {
		c.loadings = orthonormalRows(rng, s.Factors, numeric)
		c.loadings.Scale(math.Sqrt(float64(numeric)/float64(s.Factors)), c.loadings)
	}
	for k := range c.favourites {
		for range s.Categories {
			c.favourites[k] = append(c.favourites[k], rng.IntN(c.levels))
		}
	}
	return c
}

func (c columns) apply(rng *rand.Rand, s Sample) Sample {
	if c.loadings != nil {
		var wide mat.Dense
		wide.Mul(s.X, c.loadings)
		wide.Apply(func(_, _ int, x float64) float64 { return x + rng.NormFloat64() }, &wide)
		s.X = &wide
	}
	_, numeric := s.X.Dims()
	s.X = s.X.Grow(0, len(c.favourites[0])).(*mat.Dense)
	for i, k := range s.Labels {
		for j, level := range c.favourites[k] {
			if rng.Float64() >= loyalty {
				level = rng.IntN(c.levels)
			}
			s.X.Set(i, numeric+j, float64(level))
		}
	}
	return s
}
