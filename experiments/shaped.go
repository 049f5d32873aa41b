package experiments

import (
	"cmp"
	"context"
	"strconv"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/internal/lists"
)

// shaped draws a new random mixture at each seed, whose clusters are not plain Gaussians.
// The generators skewed, heavy-tailed, wide and mixed differ only in their defaults.
type shaped struct {
	clusterDesign

	Skew       float64 `param:"skew,zero"`
	Dof        float64 `param:"dof,zero"`
	Factors    int     `param:"factors,zero"`
	Categories int     `param:"categories,zero"`
	Levels     int     `param:"levels"`
}

func (s *shaped) shape() synthetic.Shape {
	return synthetic.Shape{Skew: s.Skew, Dof: s.Dof, Factors: s.Factors, Categories: s.Categories, Levels: s.Levels}
}

func (s *shaped) footprint() footprint {
	f := s.clusterDesign.footprint()
	if f.columns += s.Categories; s.Factors > 0 {
		f.components = 0 // no covariance of all the columns is made
	}
	return f
}

func (s *shaped) open(context.Context, *shelf) error { return s.check(s.shape(), s.TestRows) }

func (s *shaped) draw(seed uint64) (*Sample, error) {
	population, err := s.population(s.shape(), seed)
	if err != nil {
		return nil, err
	}
	drawn := population.Draw(seed)
	sample := &Sample{
		X: drawn.X, Labels: drawn.Labels, Components: s.components(), Columns: dataset.DefaultNames(s.Columns + s.Categories),
		Test: population.HeldOut(s.TestRows, seed).X,
	}
	if s.Categories > 0 {
		sample.Levels = make([][]string, len(sample.Columns))
		lists.Fill(sample.Levels[s.Columns:], collect(lists.UpTo(cmp.Or(s.Levels, synthetic.DefaultLevels)), strconv.Itoa))
	}
	return sample, nil
}
