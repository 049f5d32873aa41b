package gibbs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// Draws of the parameters are this many sweeps apart, after a burn-in from the point estimate.
const (
	drawSpacing = 4
	drawBurnIn  = 50
)

// DrawSettings control [Result.Draws].
type DrawSettings struct {
	Count int

	// KeepClusters draws from the posterior given that there are as many clusters as the
	// result's Mixture has.
	KeepClusters bool

	Seed    uint64
	Threads int // zero means all; it never changes a result
}

// Draws samples the weights, means and covariances of the occupied clusters, by running chains on
// from the result, which may have come from a model file. The rows must be those that it was fitted
// to. Visit gets each draw with its number, from several goroutines. Clusters come in any order.
func (r *Result) Draws(ctx context.Context, x mat.Matrix, weights []float64, s DrawSettings, visit func(number int, draw *mixture.Mixture) error) error {
	if r.Weights == nil {
		return errors.New("draws need the prior on the weights, which a model file does not hold for a type of your own")
	}
	n, err := checkRows(x, weights, &r.Outcome)
	if err != nil {
		return err
	}
	structure := r.Mixture.Structure()
	form, tied, err := priors.FormOf(structure)
	if err != nil {
		return err
	}
	prior, err := r.Prior.NormalWishart(form, r.Mixture.Dim())
	if err != nil {
		return err
	}
	p, err := r.plan(ctx, x, weights, prior, s)
	if err != nil {
		return err
	}
	t, origins, err := tableOf(x, weights, nil)
	if err != nil {
		return err
	}
	labels, err := r.seating(ctx, mat.NewDense(len(origins), t.columns, t.x), s.Threads)
	if err != nil {
		return err
	}

	return parallel.For(ctx, s.Threads, min(defaultChains, s.Count), func(_, first int) error {
		w := &walk{chain: newChain(newModel(n, prior, r.Weights, tied, r.Rounding), t, special.Mix(s.Seed)+uint64(first))}
		w.keepClusters = s.KeepClusters
		if err := load(w.chain, labels); err != nil {
			return err
		}
		for number := first; number < s.Count; number += defaultChains {
			if err := w.advance(ctx, p, schedule{burnIn: drawBurnIn}, max(drawBurnIn, len(w.Clusters))+drawSpacing); err != nil {
				return err
			}
			q, err := w.given(w.moments(), w.hyperparameters, structure)
			if err != nil {
				return err
			}
			draw, err := q.Rand(w.random)
			if err != nil {
				return err
			}
			if err := visit(number, draw); err != nil {
				return err
			}
		}
		return nil
	})
}

// plan returns the sweep of the run that gave the result. A prior that was given in part, which
// the recorded settings cannot say more of, is held as a whole.
func (r *Result) plan(ctx context.Context, x mat.Matrix, weights []float64, prior priors.NormalWishart, draws DrawSettings) (plan, error) {
	s := Settings{Threads: draws.Threads}
	if err := r.Settings.Restore(s.Options()); err != nil {
		return plan{}, err
	}
	_, given := r.Settings["prior"]
	if _, own := r.Settings["hierarchy"]; given || own || r.Diagnostics == nil {
		s.Without |= fit.LearnedPrior
	}
	if s.ConcentrationPrior = r.ConcentrationPrior; draws.KeepClusters {
		s.Without |= fit.Moves
	}
	data, err := pass.Load(x, weights)
	if err != nil {
		return plan{}, err
	}
	return s.plan(ctx, data, prior, r.Rounding)
}

// seating returns each row's likeliest cluster, except that a cluster which would get no row takes
// the one that it has most claim to.
func (r *Result) seating(ctx context.Context, x *mat.Dense, threads int) ([]int, error) {
	prediction, err := r.Mixture.WithThreads(threads).Predict(ctx, x)
	if err != nil {
		return nil, err
	}
	labels, counts := prediction.Cluster, make([]int, r.Mixture.Len())
	for _, label := range labels {
		counts[label]++
	}
	if !slices.Contains(counts, 0) {
		return labels, nil
	}
	var claims mat.Dense
	if err := r.Mixture.WithThreads(threads).Responsibilities(ctx, &claims, x); err != nil {
		return nil, err
	}
	for k := range counts {
		best := -1
		for i := 0; i < len(labels) && counts[k] == 0; i++ {
			if counts[labels[i]] > 1 && (best < 0 || claims.At(i, k) > claims.At(best, k)) {
				best = i
			}
		}
		if best >= 0 {
			counts[labels[best]]--
			labels[best], counts[k] = k, 1
		}
	}
	return labels, nil
}

// checkRows returns the number of copies of the rows, which must be those of a fit.
func checkRows(x mat.Matrix, weights []float64, fitted *fit.Outcome) (int, error) {
	data, err := pass.Load(x, weights)
	if err != nil {
		return 0, err
	}
	var mismatch error
	if _, d := data.Dims(); d != fitted.Mixture.Dim() || math.Abs(data.Weight()-fitted.Weight) > 0.5 {
		mismatch = fmt.Errorf("the model was fitted to %g rows of %d columns, but these are %g of %d", fitted.Weight, fitted.Mixture.Dim(), data.Weight(), d)
	}
	return int(data.Weight()), cmp.Or(checkData(data, weights), mismatch)
}
