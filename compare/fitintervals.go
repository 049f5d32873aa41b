package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

// ReplicateSettings control [IntervalsOf] and [Check]. Nil and the zero value both mean the defaults.
type ReplicateSettings struct {
	Replicates int     // 999 by default, but 200 for Check
	Level      float64 // of an interval or a band; 0.95 by default

	Seed    uint64
	Threads int // zero means all; it never changes a result

	// Progress, if not nil, is told how much of the work is done, never concurrently.
	Progress func(done, total int)
}

// prepare checks the settings, and that the rows are those of the result.
func (s *ReplicateSettings) prepare(ctx context.Context, result fit.Result, x mat.Matrix, weights []float64, replicates int) (BootstrapSettings, rowSet, error) {
	s = cmp.Or(s, &ReplicateSettings{})
	b, err := (&BootstrapSettings{
		Replicates: s.Replicates, Level: s.Level,
		Settings: Settings{Progress: s.Progress, Control: fit.Control{Seed: s.Seed, Threads: s.Threads}},
	}).withDefaults(replicates)
	if err != nil {
		return b, rowSet{}, err
	}
	return b, rowSet{x, weights}, SameRows(ctx, result, x, weights)
}

// IntervalsOf returns intervals for the weights, means and covariances of a fit, which may have
// come from a model file. The rows must be those that it was fitted to. The number of clusters is
// taken as known, and so is all else that the method auto chose.
//
// For the Gibbs sampler they are posterior intervals. For the other methods they are bootstrap
// intervals, as in [Intervals], under the settings that the result records: a variational posterior
// takes each row's cluster for known, and so is too narrow wherever clusters overlap.
func IntervalsOf(ctx context.Context, result fit.Result, x mat.Matrix, weights []float64, settings *ReplicateSettings) (p *ParameterIntervals, _ error) {
	b, data, err := settings.prepare(ctx, result, x, weights, 999)
	if err != nil {
		return nil, err
	}
	if sampled, ok := result.(*gibbs.Result); ok {
		p, err = b.posterior(ctx, sampled, data)
	} else {
		p, err = b.refitted(ctx, result, data)
	}
	if err == nil && result.Common().Status != fit.Converged {
		p.Warnings = append(p.Warnings, "the fit had not converged, so its estimates may lie off the middle of their intervals")
	}
	return p, err
}

func (b *BootstrapSettings) posterior(ctx context.Context, result *gibbs.Result, data rowSet) (*ParameterIntervals, error) {
	draws, err := b.roomForDraws(result.Mixture)
	if err != nil {
		return nil, err
	}
	tick := newTicker(b.Progress, len(draws))
	settings := gibbs.DrawSettings{Count: len(draws), KeepClusters: true, Seed: b.Seed, Threads: b.Threads}
	err = result.Draws(ctx, data.x, data.weights, settings, func(i int, draw *mixture.Mixture) (err error) {
		draws[i], err = flattenLike(result.Mixture, draw)
		tick()
		return err
	})
	if err != nil {
		return nil, err
	}
	p := intervalsFrom(result.Mixture, draws, b.Level)
	p.Posterior = true
	return p, nil
}

func (b *BootstrapSettings) refitted(ctx context.Context, result fit.Result, data rowSet) (*ParameterIntervals, error) {
	o, resample := result.Common(), data.bootstrap
	if data.isSurvey(o) {
		resample = data.bootstrapRows
	}
	if chosen, ok := result.(*auto.Result); ok {
		if o.Method != method.Auto { // its refit would be by another method
			return nil, fmt.Errorf("intervals are not supported for grouped components of the method %s; fit without grouping, or by auto", o.Method)
		}
		return b.bootstrap(ctx, o.Mixture, result.Density(), data, resample, func(ctx context.Context, data rowSet, threads int) ([]float64, bool, error) {
			m, err := chosen.Refit(ctx, data.x, data.weights, refitTolerance, threads)
			if err != nil {
				return nil, false, err
			}
			return flatten(m, lists.UpTo(m.Len())), false, nil
		})
	}
	spec, err := specOf(result)
	if err != nil {
		return nil, err
	}
	return b.bootstrap(ctx, o.Mixture, result.Density(), data, resample, refitFrom(o.Mixture, spec))
}

// isSurvey reports whether each row is one observation, whatever its weight, in the fit that had the outcome.
func (r rowSet) isSurvey(o *fit.Outcome) bool {
	weighting := fit.Weighting(o.Settings["weights_are"])
	return r.weights != nil && (weighting == fit.Survey || o.WeightScale != 0 || weighting == "" && r.isFractional())
}

func (r rowSet) isFractional() bool {
	return slices.ContainsFunc(r.weights, func(w float64) bool { return w != math.Round(w) })
}

// bootstrapRows draws rows with replacement, and keeps their weights but for a common factor.
func (r rowSet) bootstrapRows(random *rand.Rand) rowSet {
	unit := rowSet{r.x, floats.ScaleTo(make([]float64, len(r.weights)), 1/floats.Max(r.weights), r.weights)}
	drawn := unit.bootstrap(random) // no weight is above 1, so each row is one copy
	if drawn.weights != nil {
		floats.Scale(unit.allCopies()/drawn.weight(), drawn.weights)
	}
	return drawn
}

// specOf returns the spec that fits the model of a result again, with its number of components.
func specOf(result fit.Result) (method.Spec, error) {
	o := result.Common()
	spec := method.Spec{Method: o.Method}
	var prior priors.Spec
	switch r := result.(type) {
	case *mle.Result:
		prior = *cmp.Or(r.Prior, &prior)
	case *vb.Result:
		prior = r.Prior
		if sticks, ok := r.Weights.(priors.StickBreaking); ok && sticks.ConcentrationPrior != nil {
			prior.Concentration, spec.ConcentrationPrior = 0, sticks.ConcentrationPrior
		}
	}
	if !slices.Contains([]string{method.MLE, method.MAP, method.CEM, method.VB, method.DPMM}, o.Method) {
		return spec, fmt.Errorf("intervals are not supported for the method %s", o.Method)
	}
	if c, ok := result.Density().(*mixture.Composite); ok && c.Parts().Tables != nil {
		return spec, errors.New("intervals for categorical columns are supported only for the method auto")
	}
	for _, key := range slices.Sorted(maps.Keys(o.Settings)) {
		switch name := strings.ReplaceAll(key, "_", "-"); {
		case name == method.Fixed || name == method.Labels:
			return spec, errors.New("intervals are not supported for a fit with fixed parameters or known classes")
		case name == method.Prior && prior.Mean == nil:
			return spec, errors.New("intervals are not supported for a prior of your own, unless the components are Gaussian")
		case name == method.Prior: // which parts were given is not recorded, so all are held
			spec.Prior = prior
		case strings.HasPrefix(name, "start") || slices.Contains([]string{"restarts", "max-iter", "tol"}, name):
		default:
			if err := spec.Set(name, o.Settings[key]); err != nil {
				return spec, fmt.Errorf("the model's setting %w", err)
			}
		}
	}
	if o.LowRank != nil {
		return spec, errLowRank
	}
	_, spec.Noise = o.Mixture.Noise()
	spec.Components, spec.Tolerance = o.Mixture.Len(), refitTolerance
	spec.Covariance, spec.Weighting = cmp.Or(spec.Covariance, o.Mixture.Structure()), fit.Counts
	return spec, spec.Check()
}

// SameRows returns an error if the rows are not those that the result was fitted to, as far as
// their number and their likelihood can tell.
func SameRows(ctx context.Context, result fit.Result, x mat.Matrix, weights []float64) error {
	if result == nil || result.Common().Weight == 0 {
		return errors.New("the model has only parameters, and no record of a fit; fit it again, with it as the start")
	}
	o := result.Common()
	data, err := newRowSet(x, weights)
	switch {
	case err != nil:
		return err
	case o.Online != nil:
		return errors.New("this is not supported after online updates; fit all the rows, with the model as the start")
	}
	if _, d := x.Dims(); d != o.Mixture.Dim() {
		return fmt.Errorf("the data have %d columns, but the model has %d", d, o.Mixture.Dim())
	}
	if !data.isSurvey(o) && !scalar.EqualWithinRel(data.weight(), o.Weight, 1e-9) {
		return fmt.Errorf("the model was fitted to %.10g rows, counting their weights, but these are %.10g; give the rows and the weights of the fit", o.Weight, data.weight())
	}
	var scored mixture.Density = o.Mixture // of which the LogLikelihood is
	if chosen, ok := result.(*auto.Result); ok && chosen.Gaussians() == nil {
		scored = chosen.Density()
	} else if _, moments := result.Density().(*mixture.Composite); moments {
		return nil // its likelihood is of parameters that it does not show
	}
	if o.LowRank != nil {
		return nil // likewise
	}
	if _, known := o.Settings[method.Labels]; known {
		return nil // its likelihood is of the classes too
	}
	prediction, err := scored.Predict(ctx, x)
	if err != nil {
		return err
	}
	var mean float64
	for row, logDensity := range prediction.LogDensity {
		if weight := lists.Weight(data.weights, row); weight > 0 {
			mean += weight * logDensity
		}
	}
	// The allowance is for data that were saved again with fewer digits.
	if mean /= data.weight(); !scalar.EqualWithinAbsOrRel(mean, o.LogLikelihood/o.Weight, 1e-4, 1e-6) {
		return fmt.Errorf("these are not the rows that the model was fitted to: their mean log-likelihood is %.6g, and that of the fit %.6g", mean, o.LogLikelihood/o.Weight)
	}
	return nil
}
