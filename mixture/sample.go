package mixture

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/special"
)

// A sampler holds what drawing needs. Most models are never drawn from, so it is filled
// on first use.
type sampler struct {
	once       sync.Once
	cumulative []float64   // weights of the terms
	factors    [][]float64 // Cholesky factors of the components
}

// A lockedSource is a model's own stream of random numbers.
type lockedSource struct {
	sync.Mutex
	src rand.Source // nil until first used, unless given
}

// WithSource returns the same mixture, with src as the source that Rand draws from.
func (m *Mixture) WithSource(src rand.Source) *Mixture {
	seeded := *m
	seeded.source = &lockedSource{src: src}
	return &seeded
}

// WithSource returns the same density, with src as the source that Rand draws from.
func (p *Predictive) WithSource(src rand.Source) *Predictive {
	seeded := *p
	seeded.source = &lockedSource{src: src}
	return &seeded
}

// Rand draws one row into x and returns it. A nil x is allocated; any other must have
// length Dim.
//
// It draws from the source given to WithSource, or else from one that is seeded from the
// model's parameters: a program then repeats itself, yet different models do not share
// their random numbers.
func (d *density) Rand(x []float64) []float64 {
	x = d.sized(x)
	d.using(nil, func(rng *rand.Rand) { d.draw(x, rng) })
	return x
}

// Sample draws n rows, and returns them with the component that each came from. That is
// NoiseCluster for noise, and Len or more for an unlisted component. A nil src means the
// source that Rand uses. If n is not positive the matrix is empty.
//
// Successive calls with one source give the rows that a single call would, so a sample of
// any size can be drawn in blocks.
func (d *density) Sample(n int, src rand.Source) (*mat.Dense, []int) {
	if n <= 0 {
		return &mat.Dense{}, nil
	}
	x, labels := mat.NewDense(n, d.dim, nil), make([]int, n)
	d.using(src, func(rng *rand.Rand) {
		for i := range labels {
			labels[i] = d.cluster(d.draw(x.RawRowView(i), rng))
		}
	})
	return x, labels
}

// using calls f with a generator on src or, if that is nil, on the model's own source.
func (d *density) using(src rand.Source, f func(*rand.Rand)) {
	if src == nil {
		d.source.Lock()
		defer d.source.Unlock()
		if d.source.src == nil {
			d.source.src = rand.NewPCG(d.seed(), 0)
		}
		src = d.source.src
	}
	f(rand.New(src))
}

// seed hashes the parameters.
func (d *density) seed() (seed uint64) {
	for k, c := range d.scorer.Components {
		for _, v := range slices.Concat(d.weights[k:k+1], c.Mean, c.Whiten) {
			seed = special.Mix(seed ^ math.Float64bits(v))
		}
	}
	return seed
}

func (d *density) prepareSampler() {
	s := d.sampler
	s.cumulative = d.shares()
	floats.CumSum(s.cumulative, s.cumulative)
	s.factors = make([][]float64, len(d.weights))
	for k, c := range d.scorer.Components {
		if k > 0 && &c.Whiten[0] == &d.scorer.Components[k-1].Whiten[0] {
			s.factors[k] = s.factors[k-1]
		} else {
			s.factors[k] = linalg.Unwhiten(c.Whiten, d.dim)
		}
	}
}

// draw fills x with a row, and returns the term that it came from.
func (d *density) draw(x []float64, rng *rand.Rand) int {
	d.sampler.once.Do(d.prepareSampler)
	k := choose(d.sampler.cumulative, rng)
	if k == len(d.weights) {
		d.noise.draw(x, rng)
		return k
	}
	if components, ok := d.scorer.Family.(family.Components); ok {
		components.Rand(x, k, rng)
		return k
	}
	c := &d.scorer.Components[k]
	drawNormal(x, d.sampler.factors[k], rng)
	drawTails(x, c.Dof, d.scorer.Tails == pass.IndependentStudent, rng)
	floats.Add(x, c.Mean)
	return k
}

// drawTails turns a normal draw about 0 into a Student-t one, unless dof is 0.
func drawTails(x []float64, dof float64, independent bool, rng *rand.Rand) {
	switch {
	case dof == 0:
	case independent:
		for j := range x {
			x[j] *= drawStretch(dof, rng)
		}
	default:
		floats.Scale(drawStretch(dof, rng), x)
	}
}

// choose draws an index, given the running sum of its weights. It never picks a zero weight.
func choose(cumulative []float64, rng *rand.Rand) int {
	return sort.SearchFloat64s(cumulative, (1-rng.Float64())*cumulative[len(cumulative)-1])
}

// drawNormal sets x to Lz with z standard normal. L is lower triangular, or a diagonal.
func drawNormal(x, l []float64, rng *rand.Rand) {
	d := len(x)
	for j := range x {
		x[j] = rng.NormFloat64()
	}
	if len(l) == d {
		floats.Mul(x, l)
		return
	}
	for i := d - 1; i >= 0; i-- {
		x[i] = floats.Dot(l[i*d:][:i+1], x[:i+1])
	}
}

// drawStretch returns √(ν/χ²), the factor that turns a normal draw into a Student-t one.
// For ν far below 1 the χ² can underflow, so it is kept from zero.
func drawStretch(dof float64, rng *rand.Rand) float64 {
	return math.Sqrt(dof / max(distuv.ChiSquared{K: dof, Src: rng}.Rand(), 1e-200))
}
