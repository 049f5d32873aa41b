package main

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
)

// A layout says how the clusters lie, in the terms of synthetic.Design.
type layout struct {
	name                   string
	separation, elongation float64
}

// Overlapping clusters are nearly round: in many columns, unlike shapes alone would tell
// them apart, and the pass would skip most of its work.
var (
	overlapping = layout{"overlapping", 2, 1.2}
	touching    = layout{"touching", 3, 3}
	distinct    = layout{"distinct", 5, 3}
	separated   = layout{"separated", 12, 3}
)

// A shape is the size of a problem.
type shape struct {
	n, d, k   int
	structure mixture.Structure
	layout    layout
}

func (s shape) size() string {
	return fmt.Sprintf("%s × %d, K = %d, %s", english.Thousands(s.n), s.d, s.k, s.structure)
}

func (s shape) String() string { return s.size() + ", " + s.layout.name }

func (s shape) large() bool { return s.n >= 10_000 }

// shrunk returns the shape or, under -quick, a tiny one of the same kind.
func (b *bench) shrunk(s shape) shape {
	if b.quick {
		s.n, s.d, s.k = min(s.n, 150+s.n/2000), min(s.d, 3+s.d/16), min(s.k, 3+s.k/32)
	}
	return s
}

// A problem is data, and a start near the truth with equal weights.
type problem struct {
	shape
	population *synthetic.Population
	x          *mat.Dense
	start      *mixture.Mixture
}

func newProblem(s shape, seed uint64) (*problem, error) {
	population, err := synthetic.NewPopulation(synthetic.Design{
		Rows: s.n, Columns: s.d, Components: s.k, Separation: s.layout.separation, Elongation: s.layout.elongation,
	}, seed)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(seed, 1))
	_, means, covariances := population.Parameters()
	for k, mean := range means {
		for j := range mean {
			mean[j] += 0.5 * rng.NormFloat64() / math.Sqrt(float64(s.d))
		}
		switch s.structure {
		case mixture.Tied:
			covariances[k] = covariances[0]
		case mixture.Diagonal:
			covariances[k] = linalg.Diagonal(covariances[k], s.d)
		case mixture.Spherical:
			covariances[k] = slices.Repeat([]float64{1}, s.d)
		}
	}
	start, err := mixture.New(s.structure, slices.Repeat([]float64{1 / float64(s.k)}, s.k), means, covariances)
	return &problem{s, population, population.Draw(seed).X, start}, err
}

// problemsOf draws each shape that -match lets through, and saves it for the children.
// Under -quick it takes only the first of each structure.
func (b *bench) problemsOf(shapes ...shape) iter.Seq[*problem] {
	return func(yield func(*problem) bool) {
		drawn := map[mixture.Structure]bool{}
		for _, s := range shapes {
			if !b.wants(s.String()) || b.quick && drawn[s.structure] {
				continue
			}
			drawn[s.structure] = true
			p, err := newProblem(b.shrunk(s), b.seed)
			if b.ok(err) && b.ok(b.saveProblem(p)) && !yield(p) {
				return
			}
		}
	}
}

// textbook asks for exactly so many iterations of the published algorithm from the start.
// The watch may be nil.
func (p *problem) textbook(iterations int, watch *stopwatch) fit.Control {
	control := fit.Control{Without: fit.Textbook, Start: fit.Start{Model: p.start}, MaxIterations: iterations, Tolerance: fit.NoTolerance}
	if watch != nil {
		control.Hook = watch.hook
	}
	return control
}
