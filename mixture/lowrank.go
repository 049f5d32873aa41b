package mixture

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/analyser"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/rows"
)

// LowRankStructure asks an estimator for a [LowRank] density. No [Mixture] has it.
const LowRankStructure Structure = "low-rank"

// A FactorAnalyser is a Gaussian with the covariance W Wᵀ + Ψ, or a Student-t with that scale.
type FactorAnalyser struct {
	Mean     []float64
	Loadings []float64 // W: d × q in row-major order, where the rank q may be 0
	Noise    []float64 // the diagonal of Ψ
	Dof      float64   // 0 for a Gaussian
}

func (f FactorAnalyser) loadings() linalg.Rect {
	return linalg.Rect{Data: f.Loadings, Rows: len(f.Mean), Columns: len(f.Loadings) / len(f.Mean)}
}

func (f FactorAnalyser) sameShape(other FactorAnalyser) bool {
	return slices.Equal(f.Noise, other.Noise) && slices.Equal(f.Loadings, other.Loadings)
}

// Variances returns the diagonal of W Wᵀ + Ψ.
func (f FactorAnalyser) Variances() []float64 {
	variances, loadings := slices.Clone(f.Noise), f.loadings()
	for j := range variances {
		variances[j] += linalg.Dot(loadings.Row(j), loadings.Row(j))
	}
	return variances
}

func (f FactorAnalyser) shape() (*analyser.Shape, error) {
	d := len(f.Mean)
	switch {
	case len(f.Noise) != d:
		return nil, fmt.Errorf("%d noise variances for %d columns", len(f.Noise), d)
	case len(f.Loadings)%d != 0:
		return nil, fmt.Errorf("%d loadings: want the same number for each of the %d columns", len(f.Loadings), d)
	case !finite(floats.Dot(f.Loadings, f.Loadings)):
		return nil, errors.New("a loading is not finite")
	}
	for j, variance := range f.Noise {
		if !linalg.IsPositive(1 / variance) {
			return nil, rows.Errorf("the noise variance of %v is %g: want a finite, positive number", rows.Column(j), variance)
		}
	}
	return analyser.Plain(f.Loadings, f.Noise)
}

// A LowRank is a mixture of factor analysers. Its memory, and its time for a row, grow only in
// proportion to the columns. As in a [Predictive], its first Len components are the clusters.
type LowRank struct {
	density
	components []FactorAnalyser
}

// NewLowRank returns the mixture of the given components, of which the first listed are
// clusters. The weights sum to 1. Neighbours with equal loadings and noise share their work.
func NewLowRank(weights []float64, components []FactorAnalyser, listed int) (*LowRank, error) {
	if len(weights) != len(components) {
		return nil, fmt.Errorf("%d weights for %d components", len(weights), len(components))
	}
	l := &LowRank{components: cloneAnalysers(components)}
	means := make([][]float64, len(components))
	for k, c := range l.components {
		means[k] = c.Mean
	}
	if err := l.init(weights, means, nil); err != nil {
		return nil, err
	}
	if err := l.list(listed); err != nil {
		return nil, err
	}
	scored := make([]analyser.Component, len(components))
	for k, c := range l.components {
		if c.Dof != 0 && !linalg.IsPositive(c.Dof) {
			return nil, fmt.Errorf("component %d has %g degrees of freedom: want a finite, positive number, or 0 for a Gaussian", k, c.Dof)
		}
		var err error
		if scored[k] = (analyser.Component{Mean: c.Mean, Dof: c.Dof}); k > 0 && c.sameShape(l.components[k-1]) {
			scored[k].Shape = scored[k-1].Shape
		} else if scored[k].Shape, err = c.shape(); err != nil {
			return nil, fmt.Errorf("component %d: %w", k, err)
		}
		outline := c.Variances()
		for j, variance := range outline {
			outline[j] = 1 / math.Sqrt(variance)
		}
		l.scorer.Components[k].Whiten = outline
	}
	l.scorer.Family, l.scorer.Outlines = analyser.NewScorer(scored, means[floats.MaxIdx(weights)], 0), true
	return l, nil
}

// cloneAnalysers returns a deep copy, in which neighbours of one shape still share it.
func cloneAnalysers(components []FactorAnalyser) []FactorAnalyser {
	clone := slices.Clone(components)
	for k, c := range components {
		if clone[k].Mean = slices.Clone(c.Mean); k > 0 && c.sameShape(clone[k-1]) {
			clone[k].Loadings, clone[k].Noise = clone[k-1].Loadings, clone[k-1].Noise
		} else {
			clone[k].Loadings, clone[k].Noise = slices.Clone(c.Loadings), slices.Clone(c.Noise)
		}
	}
	return clone
}

// Parameters returns a copy of the weights and components that were given to NewLowRank.
// Neighbours with equal loadings and noise get the same slices.
func (l *LowRank) Parameters() (weights []float64, components []FactorAnalyser) {
	return l.Weights(), cloneAnalysers(l.components)
}

// Ranks returns the number of factors of each cluster.
func (l *LowRank) Ranks() []int {
	ranks := make([]int, l.listed)
	for k := range ranks {
		ranks[k] = l.components[k].loadings().Columns
	}
	return ranks
}

// WithThreads returns a *LowRank that is l, working on at most n threads. Zero, the
// default, means all cores. The number of threads never changes a result.
func (l *LowRank) WithThreads(n int) Density {
	limited := *l
	limited.threads = n
	return &limited
}

func (l *LowRank) elements() []element {
	elements := make([]element, len(l.components))
	for k, c := range l.components {
		elements[k] = element{mean: c.Mean, scale: c.Noise, loadings: c.Loadings, dof: c.Dof}
	}
	return elements
}

func (l *LowRank) rebuild(weights []float64, elements []element, _ *Noise) (Numeric, error) {
	components := make([]FactorAnalyser, len(elements))
	for k, e := range elements {
		components[k] = FactorAnalyser{Mean: e.mean, Loadings: e.loadings, Noise: e.scale, Dof: e.dof}
	}
	return NewLowRank(weights, components, l.listed)
}
