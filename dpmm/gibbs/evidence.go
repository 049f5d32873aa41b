package gibbs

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
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

// Limits on an estimate of the evidence.
const (
	MaxEvidenceRows = 100_000
	MaxParticles    = 100_000
)

const (
	// evidenceRuns are independent, and their spread gives the standard error.
	evidenceRuns = 16

	// A stage adds this fraction of the rows that are in already. The variance of its weights is
	// then about the same for every stage.
	stageGrowth = 1.0 / 16

	// trustedSpread is the most that the runs' logarithms may deviate. Past it their mean rests on
	// the largest few, and is more often too low than its standard error says.
	trustedSpread = 1.5
)

// EvidenceSettings control [Evidence]. Nil and the zero value both mean the defaults.
type EvidenceSettings struct {
	// Particles is the number in each of 16 runs: 100 by default, falling to 10 between 500 and
	// 5,000 rows.
	Particles int

	Seed    uint64
	Threads int // zero means all; it never changes a result
}

// An Estimate is a log evidence, beside the bound on it.
type Estimate struct {
	LogEvidence, StdErr float64
	ELBO                float64

	// Labellings is the part of the gap that is owed to the bound's covering only one way to
	// number the clusters: log K! for K components. Add it to ELBOs that are compared across K.
	Labellings float64

	// Reliable is false if the runs disagree too much for StdErr to hold, or fall short of the ELBO.
	Reliable bool
}

// Evidence estimates log p(x) under the model of a vb or dpmm fit to x, with the prior that the
// fit ended with. It is sequential Monte Carlo over partitions (MacEachern, Clyde and Liu 1999):
// the rows come in a few at a time, and the particles are resampled and moved by the sampler's
// own steps. Weights and missing values are as for [Fit].
func Evidence(ctx context.Context, fitted *vb.Result, x mat.Matrix, weights []float64, settings *EvidenceSettings) (*Estimate, error) {
	s := *cmp.Or(settings, &EvidenceSettings{})
	prior, err := weightsOf(fitted)
	if err != nil {
		return nil, err
	}
	n, err := checkRows(x, weights, &fitted.Outcome)
	switch {
	case err != nil:
		return nil, err
	case n > MaxEvidenceRows:
		return nil, fmt.Errorf("%d rows are past the limit of %d for the evidence", n, MaxEvidenceRows)
	case s.Particles < 0 || s.Particles > min(MaxParticles, maxValues/evidenceRuns/n):
		return nil, fmt.Errorf("%d particles: there must be from 1 to %d for %d rows", s.Particles, min(MaxParticles, maxValues/evidenceRuns/n), n)
	}
	particles := cmp.Or(s.Particles, min(100, max(10, 50_000/n)))
	_, tied, err := priors.FormOf(fitted.Posterior.Covariance)
	if err != nil {
		return nil, err
	}

	logs := make([]float64, evidenceRuns)
	err = parallel.For(ctx, s.Threads, len(logs), func(_, run int) error {
		seed := special.Mix(s.Seed) + uint64(run)
		t, _, err := tableOf(x, weights, rand.New(rand.NewPCG(seed, 0)))
		if err != nil {
			return err
		}
		logs[run], err = newChain(newModel(n, fitted.Posterior.Prior, prior, tied, fitted.Rounding), t, seed).filter(ctx, particles)
		return err
	})
	if err != nil {
		return nil, err
	}

	// Each run is unbiased for the evidence itself, so it is that which is averaged.
	e := &Estimate{LogEvidence: floats.LogSumExp(logs) - math.Log(evidenceRuns), ELBO: fitted.ELBO.Total, Labellings: labellings(fitted.Posterior, prior)}
	ratios := make([]float64, len(logs))
	for run, value := range logs {
		ratios[run] = math.Exp(value - e.LogEvidence)
	}
	const roundingError = 1e-10 // all that is left when there is one component
	e.StdErr = max(stat.StdDev(ratios, nil)/math.Sqrt(evidenceRuns), roundingError*math.Abs(e.LogEvidence))
	e.Reliable = stat.StdDev(logs, nil) <= trustedSpread && e.LogEvidence+3*e.StdErr >= e.ELBO
	return e, nil
}

// weightsOf returns the prior on the weights of a fit whose model the sampler has.
func weightsOf(fitted *vb.Result) (priors.Exchangeable, error) {
	if fitted == nil || fitted.Posterior == nil {
		return nil, errors.New("the evidence needs a variational fit")
	}
	if _, gaussian := fitted.Density().(*mixture.Predictive); !gaussian || fitted.Online != nil {
		return nil, errors.New("the evidence is supported only for Gaussian components with full, tied, diag or spherical covariances, and not after online updates")
	}
	switch w := fitted.Weights.(type) {
	case priors.SymmetricDirichlet:
		w.Components = cmp.Or(w.Components, fitted.Mixture.Len())
		return w, nil
	case priors.StickBreaking:
		w.Concentration = fitted.Prior.Concentration
		return w, nil
	case priors.Exchangeable:
		return w, nil
	}
	return nil, errors.New("the evidence is not supported for a prior on the weights that is not priors.Exchangeable")
}

// labellings returns the log probability of a partition with the fit's sizes, less that of
// the one numbering of it which the bound covers.
func labellings(q *vb.Posterior, prior priors.Exchangeable) float64 {
	if sticks, ok := prior.(priors.StickBreaking); ok {
		prior = priors.StickBreaking{Concentration: sticks.Concentration}
	}
	var sizes []float64
	for _, count := range q.Counts {
		if count >= 0.5 {
			sizes = append(sizes, max(count, 1))
		}
	}
	one, err := prior.Posterior(sizes)
	if err != nil || len(sizes) == 0 {
		return 0
	}
	return max(0, prior.Partition().LogProb(sizes)-(floats.Dot(sizes, one.ExpectedLog)-one.KL))
}

// A particle is a partition of the rows that are in so far.
type particle struct {
	weights priors.Exchangeable
	labels  []int32
}

// filter returns the log of an unbiased estimate of the evidence of the chain's n rows.
func (c *chain) filter(ctx context.Context, count int) (logEvidence float64, _ error) {
	sticks, _ := c.weights.(priors.StickBreaking)
	particles, logWeights := slices.Repeat([]particle{{weights: c.weights}}, count), make([]float64, count)
	for p := 0; p < count && sticks.ConcentrationPrior != nil; p++ {
		particles[p].weights = priors.StickBreaking{Concentration: sticks.ConcentrationPrior.Rand(c.random)}
	}
	for n, in := c.n, 0; in < n; in = c.n {
		until := min(n, in+max(1, int(stageGrowth*float64(in))))
		for p, from := range particles {
			var err error
			if logWeights[p], err = c.extend(ctx, from, until, sticks.ConcentrationPrior); err != nil {
				return 0, err
			}
			particles[p] = particle{c.weights, c.labels()}
		}
		total := floats.LogSumExp(logWeights)
		logEvidence += total - math.Log(float64(count))

		// Systematic resampling.
		chosen, mark := make([]particle, 0, count), c.random.Float64()
		for p, logWeight := range logWeights {
			for mark -= float64(count) * math.Exp(logWeight-total); len(chosen) < count && (mark < 0 || p == count-1); mark++ {
				chosen = append(chosen, particles[p])
			}
		}
		particles = chosen
	}
	return logEvidence, nil
}

// extend moves a particle under the posterior of its rows, and then places those up to until. It
// returns the log of the weight: the gain in joint probability, over the probability of the choices.
func (c *chain) extend(ctx context.Context, from particle, until int, concentration *priors.Gamma) (logWeight float64, err error) {
	c.n = len(from.labels)
	c.setWeights(from.weights)
	if err := load(c, from.labels); err != nil {
		return 0, err
	}
	if c.n > 0 {
		for p := 0; p < 2 && err == nil; p++ {
			_, err = c.splitMerge(nil)
		}
		if err = cmp.Or(err, c.sweep(ctx)); err != nil {
			return 0, err
		}
		if concentration != nil {
			c.drawConcentration(*concentration)
		}
		logWeight = -c.logProb()
	}

	c.n = until
	if c.setWeights(c.weights); c.tied {
		err = c.refactorAll()
	}
	for i := len(c.of); i < until && err == nil; i++ {
		var logProb float64
		c.of = append(c.of, nil)
		logProb, err = c.place(i, c.random.Float64())
		logWeight -= logProb
	}
	if err != nil {
		return 0, err
	}
	return logWeight + c.logProb(), nil
}
