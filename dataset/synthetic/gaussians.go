package synthetic

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/rows"
)

// MaxValues limits the numbers in a sample, and those in a population's covariances.
const MaxValues = 1 << 30

// A Design describes a random Gaussian mixture and the size of its samples.
type Design struct {
	Columns    int
	Components int // may be left out when Sizes is given

	// Give either Rows, which the components share so that the largest has SizeRatio
	// (default 1) times the rows of the smallest, or the Sizes of all components.
	Rows      int
	SizeRatio float64
	Sizes     []int

	// Separation is the distance from each mean to its nearest neighbour, in standard
	// deviations along the line between them (the average of the two). The default is 5.
	Separation float64

	// Elongation bounds the ratio of a component's longest axis to its shortest. Each
	// component has its own axes, at a random slant. The default is 3; 1 gives unit spheres.
	Elongation float64

	Shape
}

// Gaussians draws one sample from a random mixture.
func Gaussians(design Design, seed uint64) (Sample, error) {
	population, err := NewPopulation(design, seed)
	if err != nil {
		return Sample{}, err
	}
	return population.Draw(seed), nil
}

// A Population is a random Gaussian mixture. Use it in place of Gaussians to get at the
// true parameters, or to draw held-out rows.
type Population struct {
	clusters []gaussian
	sizes    []int
	shape    Shape
	columns  columns
}

// NewPopulation chooses the parameters of a mixture at random.
func NewPopulation(design Design, seed uint64) (*Population, error) {
	if design.Components == 0 {
		design.Components = len(design.Sizes)
	}
	if err := design.check(); err != nil {
		return nil, fmt.Errorf("synthetic: %w", err)
	}
	rng := rand.New(rand.NewPCG(seed, populationStream))
	p := &Population{sizes: design.sizes(), shape: design.Shape}
	for range design.Components {
		next := randomGaussian(rng, design.dimensions(), 1/cmp.Or(design.Elongation, 3))
		place(rng, next, p.clusters, cmp.Or(design.Separation, 5))
		p.clusters = append(p.clusters, next)
	}
	p.columns = design.randomColumns(rng, design.Columns, design.Components)
	return p, nil
}

// Draw returns a sample of the design's size. Different seeds give independent samples.
func (p *Population) Draw(seed uint64) Sample {
	rng := rand.New(rand.NewPCG(seed, drawStream))
	return p.columns.apply(rng, p.shape.draw(rng, p.clusters, p.sizes)).shuffle(rng)
}

// HeldOut returns n rows that are independent of every Draw. Each picks its cluster at random.
func (p *Population) HeldOut(n int, seed uint64) Sample {
	rng := rand.New(rand.NewPCG(seed, heldOutStream))
	weights, sizes := make([]float64, len(p.sizes)), make([]int, len(p.sizes))
	for k, size := range p.sizes {
		weights[k] = float64(size)
	}
	cluster := distuv.NewCategorical(weights, rng)
	for range n {
		sizes[int(cluster.Rand())]++
	}
	return p.columns.apply(rng, p.shape.draw(rng, p.clusters, sizes)).shuffle(rng)
}

// Parameters returns the true parameters, as mixture.New takes them for full covariances.
// With a Shape they are only moments: of the numeric columns, or of the factors.
func (p *Population) Parameters() (weights []float64, means, covariances [][]float64) {
	for k, cluster := range p.clusters {
		var covariance mat.SymDense
		covariance.SymOuterK(1, cluster.axes.T())
		weights = append(weights, float64(p.sizes[k]))
		means = append(means, slices.Clone(cluster.mean))
		covariances = append(covariances, mat.DenseCopyOf(&covariance).RawMatrix().Data)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights, means, covariances
}

func (d Design) check() error {
	total := float64(d.Rows)
	for _, size := range d.Sizes {
		total += float64(size)
	}
	columns, dimensions := float64(d.Columns)+float64(d.Categories), float64(d.dimensions())
	switch {
	case d.Columns < 1 || d.Columns > rows.MaxColumns:
		return fmt.Errorf("columns must be from 1 to %d, not %d", rows.MaxColumns, d.Columns)
	case d.Components < 1 || d.Components > rows.MaxComponents:
		return fmt.Errorf("components must be from 1 to %d, not %d", rows.MaxComponents, d.Components)
	case len(d.Sizes) > 0 && (d.Rows != 0 || d.SizeRatio != 0):
		return errors.New("give either sizes, or rows and a size ratio")
	case len(d.Sizes) > 0 && (len(d.Sizes) != d.Components || slices.Min(d.Sizes) < 1):
		return fmt.Errorf("sizes must be %d positive numbers, not %v", d.Components, d.Sizes)
	case total < float64(d.Components):
		return fmt.Errorf("%d rows are too few for %d components", d.Rows, d.Components)
	case max(total*columns, dimensions*max(columns, dimensions*float64(d.Components))) > MaxValues:
		return fmt.Errorf("the design needs more than the limit of %d values", MaxValues)
	case !zeroOrWithin(d.SizeRatio, 1):
		return fmt.Errorf("the size ratio must be from 1 to 1e12, not %g", d.SizeRatio)
	case !zeroOrWithin(d.Elongation, 1):
		return fmt.Errorf("the elongation must be from 1 to 1e12, not %g", d.Elongation)
	case !zeroOrWithin(d.Separation, 1e-12):
		return fmt.Errorf("the separation must be from 1e-12 to 1e12, not %g", d.Separation)
	}
	return d.Shape.check(d.Columns)
}

// dimensions returns those of the space in which the clusters are placed.
func (d Design) dimensions() int { return cmp.Or(d.Factors, d.Columns) }

func zeroOrWithin(value, least float64) bool {
	return value == 0 || value >= least && value <= 1e12
}

// sizes shares out the rows in a geometric progression, largest first, at least one each.
func (d Design) sizes() []int {
	if len(d.Sizes) > 0 {
		return slices.Clone(d.Sizes)
	}
	shares := []float64{1}
	if d.Components > 1 {
		shares = floats.LogSpan(make([]float64, d.Components), cmp.Or(d.SizeRatio, 1), 1)
	}
	sizes := make([]int, d.Components)
	left, share := d.Rows, floats.Sum(shares)
	for k := d.Components - 1; k > 0; k-- {
		sizes[k] = min(max(1, int(math.Round(float64(left)*shares[k]/share))), left-k)
		left, share = left-sizes[k], share-shares[k]
	}
	sizes[0] = left
	return sizes
}

// place moves next to the given separation from a random earlier cluster, and no nearer to
// any other.
func place(rng *rand.Rand, next gaussian, earlier []gaussian, separation float64) {
	if len(earlier) == 0 {
		return
	}
	tooNear := func(other gaussian) bool {
		line := floats.SubTo(make([]float64, len(next.mean)), next.mean, other.mean)
		distance := floats.Norm(line, 2)
		if distance >= separation { // no deviation exceeds 1
			return false
		}
		floats.Scale(1/distance, line)
		return distance == 0 || distance < (1-1e-9)*separation*deviationAlong(line, next, other)
	}
	for {
		neighbour, line := earlier[rng.IntN(len(earlier))], direction(rng, len(next.mean))
		floats.AddScaledTo(next.mean, neighbour.mean, separation*deviationAlong(line, next, neighbour), line)
		if !slices.ContainsFunc(earlier, tooNear) {
			return
		}
	}
}

// deviationAlong returns the average of √(uᵀΣu) over two clusters, for a unit vector u.
func deviationAlong(u []float64, a, b gaussian) float64 {
	var varianceA, varianceB float64
	for axis := range u {
		da, db := floats.Dot(a.axes.RawRowView(axis), u), floats.Dot(b.axes.RawRowView(axis), u)
		varianceA += da * da
		varianceB += db * db
	}
	return (math.Sqrt(varianceA) + math.Sqrt(varianceB)) / 2
}
