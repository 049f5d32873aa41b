package mixture

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/gmm/gmm/internal/pass"
)

// A Density scores, labels and draws rows. The densities of this package implement it.
// NaN in a row is a missing value: the row is scored on the columns that it has.
type Density interface {
	// Dim returns the number of columns.
	Dim() int

	// Len returns the number of clusters, not counting noise.
	Len() int

	// LogProb returns the log density at one row.
	LogProb(x []float64) float64

	// Label returns what Predict would for one row.
	Label(x []float64) (cluster int, probability, logDensity float64)

	// Predict labels and scores every row of x.
	Predict(ctx context.Context, x mat.Matrix) (*Prediction, error)

	// Responsibilities stores the probability of each cluster for each row of x in dst.
	Responsibilities(ctx context.Context, dst *mat.Dense, x mat.Matrix) error

	// Sample draws n rows, and returns them with the cluster that each came from.
	Sample(n int, src rand.Source) (*mat.Dense, []int)

	// WithThreads returns the same density, working on at most n threads.
	WithThreads(n int) Density
}

var (
	_ Density              = (*Mixture)(nil)
	_ Density              = (*Predictive)(nil)
	_ Density              = (*Composite)(nil)
	_ distmv.RandLogProber = (*Mixture)(nil)
	_ distmv.RandLogProber = (*Predictive)(nil)
)

// NoiseCluster is the cluster of a row that belongs to the noise component.
const NoiseCluster = -1

// WithThreads returns a *Mixture that is m, working on at most n threads. Zero, the
// default, means all cores. The number of threads never changes a result.
func (m *Mixture) WithThreads(n int) Density {
	limited := *m
	limited.threads = n
	return &limited
}

// WithThreads returns a *Predictive that is p, working on at most n threads. Zero, the
// default, means all cores. The number of threads never changes a result.
func (p *Predictive) WithThreads(n int) Density {
	limited := *p
	limited.threads = n
	return &limited
}

// density is what Mixture and Predictive share. Its terms are the listed components, then
// either the unlisted ones or the noise.
type density struct {
	dim, listed int
	weights     []float64 // of all components, as given
	noise       *Noise
	total       float64 // of the weights and the noise: 1, within tolerance
	scorer      pass.Scorer
	threads     int
	sampler     *sampler
	source      *lockedSource
}

// init checks and sets the weights, means and noise. It leaves the caller to give each
// component its Whiten, and to add its log normalising constant to its Offset.
func (d *density) init(weights []float64, means [][]float64, noise *Noise) (err error) {
	if d.dim, err = checkMeans(means); err != nil {
		return err
	}
	return d.setTerms(weights, means, noise)
}

// setTerms is init without the check of the means.
func (d *density) setTerms(weights []float64, means [][]float64, noise *Noise) error {
	d.listed, d.weights, d.noise = len(weights), slices.Clone(weights), noise
	d.sampler, d.source = new(sampler), new(lockedSource)
	for k, w := range weights {
		if w < 0 || !finite(w) {
			return fmt.Errorf("the weight of component %d is %g: want a number from 0 to 1", k, w)
		}
		d.total += w
	}
	if noise != nil {
		if err := noise.check(d.dim); err != nil {
			return err
		}
		d.total += noise.Weight
		noise.addTo(&d.scorer, math.Log(d.share(d.listed)))
	}
	if math.Abs(d.total-1) > tolerance {
		return fmt.Errorf("the weights sum to %g, want 1", d.total)
	}
	d.scorer.Components = make([]pass.Component, len(weights))
	for k, mean := range means {
		d.scorer.Components[k] = pass.Component{Offset: math.Log(d.share(k)), Mean: mean}
	}
	return nil
}

// Dim returns the number of columns.
func (d *density) Dim() int { return d.dim }

// Len returns the number of components that can be a row's cluster, not counting noise.
func (d *density) Len() int { return d.listed }

// Weights returns the weight of every component, not counting noise.
func (d *density) Weights() []float64 { return slices.Clone(d.weights) }

// share returns the normalised weight of term k.
func (d *density) share(k int) float64 {
	if k == len(d.weights) {
		return d.noise.Weight / d.total
	}
	return d.weights[k] / d.total
}

// terms returns the number of scores that a row gets.
func (d *density) terms() int { return d.choices() + len(d.weights) - d.listed }

// choices returns the number of leading terms that a row can be assigned to.
func (d *density) choices() int {
	if d.noise != nil {
		return d.listed + 1
	}
	return d.listed
}

// cluster returns the label of term k.
func (d *density) cluster(k int) int {
	if k == len(d.weights) {
		return NoiseCluster
	}
	return k
}

// sized returns row, or a new one if it is nil. It panics on any other wrong length.
func (d *density) sized(row []float64) []float64 {
	if row == nil {
		return make([]float64, d.dim)
	}
	mustFit(row, d.dim)
	return row
}

func mustFit(row []float64, dim int) {
	if len(row) != dim {
		panic(fmt.Sprintf("mixture: a row of length %d for a model of %d columns", len(row), dim))
	}
}

var scratch = sync.Pool{New: func() any { return new([]float64) }}

// borrow returns room for n numbers, to be put back in scratch.
func borrow(n int) *[]float64 {
	room := scratch.Get().(*[]float64)
	*room = slices.Grow((*room)[:0], n)[:n]
	return room
}

// borrowScores is borrow for a row's scores.
func (d *density) borrowScores() *[]float64 { return borrow(d.terms()) }

// LogProb returns the log density at x, which is -Inf if x is so far out that its squared
// distance from every component overflows. A complete row allocates nothing. As in gonum,
// it panics unless x has length Dim.
func (d *density) LogProb(x []float64) float64 {
	mustFit(x, d.dim)
	scores := d.borrowScores()
	defer scratch.Put(scores)
	return scoreRow(&d.scorer, *scores, x)
}

// Prob returns the density at x.
func (d *density) Prob(x []float64) float64 { return math.Exp(d.LogProb(x)) }

// Label returns the most probable cluster of x, its probability, and the log density at x.
// A complete row allocates nothing. It panics unless x has length Dim.
func (d *density) Label(x []float64) (cluster int, probability, logDensity float64) {
	mustFit(x, d.dim)
	scores := d.borrowScores()
	defer scratch.Put(scores)
	resp, logDensity := d.posterior(*scores, x)
	k := floats.MaxIdx(resp)
	return d.cluster(k), resp[k], logDensity
}

// posterior returns the probability of each choice given x, in the storage of scores, and
// the log density at x.
func (d *density) posterior(scores, x []float64) (resp []float64, logDensity float64) {
	logDensity = scoreRow(&d.scorer, scores, x)
	resp = scores[:d.choices()]
	if !finite(floats.Max(resp)) {
		d.scoreDistant(scores, x)
	}
	softmax(resp)
	return resp, logDensity
}

// softmax turns scores into probabilities, in proportion to exp(score).
func softmax(scores []float64) {
	best := floats.Max(scores)
	for k, score := range scores {
		scores[k] = math.Exp(score - best)
	}
	floats.Scale(1/floats.Sum(scores), scores)
}

// scoreRow is Scorer.ScoreRow, with -Inf for any score that overflow has made NaN.
func scoreRow(s *pass.Scorer, scores, x []float64) float64 {
	if logDensity := s.ScoreRow(scores, x); !math.IsNaN(logDensity) {
		return logDensity
	}
	for k, score := range scores {
		if math.IsNaN(score) {
			scores[k] = math.Inf(-1)
		}
	}
	return floats.LogSumExp(scores)
}

// scoreDistant ranks the choices for a row whose squared distances all overflow. Widening
// every component alike keeps the order of the distances, which still outweigh all else.
// An infinite row says nothing about its component, and is left with the weights.
func (d *density) scoreDistant(scores, x []float64) {
	wider := d.scorer
	wider.Components = slices.Clone(wider.Components)
	for range 4 {
		for k := range wider.Components {
			c := &wider.Components[k]
			c.Whiten = floats.ScaleTo(make([]float64, len(c.Whiten)), 0x1p-300, c.Whiten)
		}
		scoreRow(&wider, scores, x)
		if finite(floats.Max(scores[:d.choices()])) {
			return
		}
	}
	for k := range scores {
		scores[k] = math.Log(d.share(k))
	}
}
