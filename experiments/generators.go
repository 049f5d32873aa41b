package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

const (
	defaultComponents = 3
	defaultRows       = 300
	defaultTestRows   = 1000
)

// generators makes each built-in source, with its default parameters.
var generators = map[string]func() source{
	"gaussians":    func() source { return &gaussians{clusterDesign: plainDesign} },
	"skewed":       func() source { return &shaped{clusterDesign: plainDesign, Skew: 0.5} },
	"heavy-tailed": func() source { return &shaped{clusterDesign: plainDesign, Dof: 4} },
	"mixed":        func() source { return &shaped{clusterDesign: plainDesign, Categories: 3} },
	"wide":         func() source { return &shaped{clusterDesign: wideDesign, Factors: 5} },
	"mixture":      func() source { return &givenMixture{Rows: defaultRows, TestRows: defaultTestRows} },
	"hard":         func() source { return &hardCase{} },
	"faithful":     func() source { return &bundledSource{name: "faithful"} },
	"iris":         func() source { return &bundledSource{name: "iris", label: "species"} },
	"wine":         func() source { return &bundledSource{name: "wine", label: "cultivar"} },
}

// A clusterDesign holds the parameters that all random mixtures have.
type clusterDesign struct {
	Rows       int     `param:"rows"`
	Columns    int     `param:"columns"`
	Components int     `param:"components"`
	Sizes      []int   `param:"sizes"`
	SizeRatio  float64 `param:"size_ratio"`
	Separation float64 `param:"separation"`
	Elongation float64 `param:"elongation"`
	TestRows   int     `param:"test_rows"`
}

var (
	plainDesign = clusterDesign{Columns: 2, TestRows: defaultTestRows}
	wideDesign  = clusterDesign{Columns: 500, TestRows: defaultTestRows}
)

func (c *clusterDesign) components() int {
	return cmp.Or(c.Components, len(c.Sizes), defaultComponents)
}

func (c *clusterDesign) population(shape synthetic.Shape, seed uint64) (*synthetic.Population, error) {
	design := synthetic.Design{
		Rows: c.Rows, Columns: c.Columns, Components: c.components(), Sizes: c.Sizes,
		SizeRatio: c.SizeRatio, Separation: c.Separation, Elongation: c.Elongation, Shape: shape,
	}
	if len(c.Sizes) == 0 {
		design.Rows = cmp.Or(c.Rows, defaultRows)
	}
	return synthetic.NewPopulation(design, seed)
}

func (c *clusterDesign) footprint() footprint {
	rows := float64(c.Rows) + float64(c.TestRows)
	for _, size := range c.Sizes {
		rows += float64(size)
	}
	return footprint{rows, c.Columns, c.components()}
}

// check tries the design, and the sizes of rows that are added to it.
func (c *clusterDesign) check(shape synthetic.Shape, added ...int) error {
	if err := checkSize(c.Columns, added...); err != nil {
		return err
	}
	_, err := c.population(shape, 0)
	return err
}

// gaussians draws a new random mixture at each seed, and may make trouble in it.
type gaussians struct {
	clusterDesign

	Duplicates int     `param:"duplicates,zero"` // more copies of one fitted row
	Collinear  float64 `param:"collinear"`       // one more column: the sum of the rest, with this much noise
	Unit       float64 `param:"unit"`            // multiplies the first column
}

func (g *gaussians) footprint() footprint {
	f := g.clusterDesign.footprint()
	f.rows += float64(g.Duplicates)
	return f
}

func (g *gaussians) open(context.Context, *shelf) error {
	return g.check(synthetic.Shape{}, g.TestRows, g.Duplicates)
}

func checkSize(columns int, rows ...int) error {
	if n := slices.Max(rows); float64(n)*float64(columns) > synthetic.MaxValues {
		return fmt.Errorf("%d rows of %d columns are past the limit of %d values", n, columns, synthetic.MaxValues)
	}
	return nil
}

func (g *gaussians) draw(seed uint64) (*Sample, error) {
	population, err := g.population(synthetic.Shape{}, seed)
	if err != nil {
		return nil, err
	}
	weights, means, covariances := population.Parameters()
	truth, err := mixture.New(mixture.Full, weights, means, covariances)
	if err != nil {
		return nil, err
	}
	drawn := population.Draw(seed)
	s := withTest(truth, drawn.X, drawn.Labels, g.TestRows, seed)
	if g.Collinear > 0 {
		s.addSum(distuv.Normal{Sigma: g.Collinear, Src: rand.NewPCG(seed, troubleStream)})
	}
	if g.Unit > 0 {
		s.rescale(0, g.Unit)
	}
	if g.Duplicates > 0 {
		order := append(lists.UpTo(len(s.Labels)), make([]int, g.Duplicates)...)
		s.X, s.Labels = linalg.PickRows(s.X, order), lists.Pick(s.Labels, order)
	}
	return s, nil
}

// withTest returns the sample of some rows, with fresh ones from the same mixture held out.
func withTest(truth *mixture.Mixture, x *mat.Dense, labels []int, testRows int, seed uint64) *Sample {
	s := &Sample{X: x, Labels: labels, Components: truth.Len(), Columns: dataset.DefaultNames(truth.Dim())}
	s.Test, _ = truth.Sample(testRows, rand.NewPCG(seed, testStream))
	s.TestLogDensity = collect(lists.UpTo(testRows), func(i int) float64 { return truth.LogProb(s.Test.RawRowView(i)) })
	return s
}

// addSum adds a column that is the sum of the others, plus noise.
func (s *Sample) addSum(noise distuv.Normal) {
	widen := func(x *mat.Dense, logDensity []float64) *mat.Dense {
		n, d := x.Dims()
		wide := x.Grow(0, 1).(*mat.Dense)
		for i := range n {
			e := noise.Rand()
			wide.Set(i, d, floats.Sum(x.RawRowView(i))+e)
			if logDensity != nil {
				logDensity[i] += noise.LogProb(e)
			}
		}
		return wide
	}
	s.X, s.Test, s.Columns = widen(s.X, nil), widen(s.Test, s.TestLogDensity), append(s.Columns, "sum")
}

// rescale changes the unit of a column.
func (s *Sample) rescale(column int, factor float64) {
	for _, x := range []*mat.Dense{s.X, s.Test} {
		values := x.ColView(column).(*mat.VecDense)
		values.ScaleVec(factor, values)
	}
	floats.AddConst(-math.Log(factor), s.TestLogDensity)
}

// givenMixture draws from parameters that the spec gives.
type givenMixture struct {
	Rows        int         `param:"rows"`
	TestRows    int         `param:"test_rows"`
	Weights     []float64   `param:"weights"`
	Means       [][]float64 `param:"means"`
	Covariances [][]float64 `param:"covariances"` // each d × d, row after row

	truth *mixture.Mixture
}

func (g *givenMixture) footprint() footprint {
	f := footprint{rows: float64(g.Rows) + float64(g.TestRows), components: len(g.Means)}
	if len(g.Means) > 0 {
		f.columns = len(g.Means[0])
	}
	return f
}

func (g *givenMixture) open(context.Context, *shelf) (err error) {
	if g.truth, err = mixture.New(mixture.Full, g.Weights, g.Means, g.Covariances); err != nil {
		return err
	}
	return checkSize(g.truth.Dim(), g.Rows, g.TestRows)
}

func (g *givenMixture) draw(seed uint64) (*Sample, error) {
	x, labels := g.truth.Sample(g.Rows, rand.NewPCG(seed, rowStream))
	return withTest(g.truth, x, labels, g.TestRows, seed), nil
}

// hardCase is one of synthetic.HardCases.
type hardCase struct {
	Case string `param:"case"`
}

func (h *hardCase) open(context.Context, *shelf) error {
	if h.Case == "" {
		return errors.New(`give a case, such as "control"`)
	}
	_, err := h.draw(0)
	return err
}

func (h *hardCase) draw(seed uint64) (*Sample, error) {
	cases := synthetic.HardCases(seed)
	for _, c := range cases {
		if c.Name == h.Case {
			return &Sample{X: c.X, Labels: c.Labels, Components: c.K}, nil
		}
	}
	return nil, unknown("case", h.Case, collect(cases, func(c synthetic.Case) string { return c.Name }))
}
