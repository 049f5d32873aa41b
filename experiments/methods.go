package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// A methodVariant is a method at one point of its grid.
type methodVariant struct {
	variant
	*Method
	options *options // nil for a user's method
}

// options are the parameters of the built-in methods, named after the flags of gmm fit.
type options struct {
	Method     string   `param:"method"`
	K          int      `param:"k"`
	KnownK     bool     `param:"known_k"` // K is the data's true number of clusters
	Covariance string   `param:"covariance"`
	Textbook   bool     `param:"textbook"`
	With       []string `param:"with"` // features added to the textbook form
	Without    []string `param:"without"`

	Select string `param:"select"` // a criterion, to choose among 1 to K components
	Folds  int    `param:"folds"`

	Start           string   `param:"start"`
	StartComponents int      `param:"start_components"`
	Restarts        int      `param:"restarts"`
	MaxIterations   int      `param:"max_iter"`
	Tolerance       *float64 `param:"tol,zero"`

	Noise        bool    `param:"noise"`
	Ridge        float64 `param:"ridge,zero"`
	Variance     float64 `param:"variance"` // every covariance is held at this times the identity
	EqualWeights bool    `param:"equal_weights"`

	Concentration      float64    `param:"concentration"`
	ConcentrationPrior []float64  `param:"concentration_prior"` // shape and rate
	Mean               []float64  `param:"mean"`
	MeanPrecision      float64    `param:"mean_precision"`
	Dof                float64    `param:"dof"`
	Scale              numberList `param:"scale"`

	Sweeps int  `param:"sweeps"`
	BurnIn *int `param:"burn_in,zero"`

	spec method.Spec // all that does not depend on the data
}

// resolve fills in the name, and returns the variants.
func (m *Method) resolve() ([]methodVariant, error) {
	if name, _ := m.Params["method"].(string); m.Fit == nil && m.Grid["method"] == nil {
		m.Name = cmp.Or(m.Name, name, method.VB)
	}
	m.Name = cmp.Or(m.Name, "method")
	variants, err := expand(m.Name, m.Params, m.Grid)
	if err != nil {
		return nil, err
	}
	out := collect(variants, func(v variant) methodVariant { return methodVariant{variant: v, Method: m} })
	if m.Fit != nil {
		return out, nil
	}
	for i := range out {
		out[i].options = new(options)
		if err := out[i].params.decode(out[i].options); err != nil {
			return nil, err
		}
		if err := out[i].options.resolve(); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (v *methodVariant) fit(ctx context.Context, task *Task) (fit.Result, error) {
	if v.options == nil {
		return v.Fit(ctx, task)
	}
	return v.options.fit(ctx, task)
}

// resolve checks the options and sets spec.
func (o *options) resolve() error {
	s := &o.spec
	*s = method.Spec{
		Method: o.Method, Components: o.K, Covariance: mixture.Structure(o.Covariance),
		Noise: o.Noise, Ridge: o.Ridge, Sweeps: o.Sweeps,
		Prior: priors.Spec{Concentration: o.Concentration, Mean: o.Mean, MeanPrecision: o.MeanPrecision, Dof: o.Dof, Scale: o.Scale},
	}
	s.MaxIterations, s.Restarts, s.Start.Components = o.MaxIterations, o.Restarts, o.StartComponents
	if o.Tolerance != nil {
		s.Tolerance = cmp.Or(*o.Tolerance, fit.NoTolerance)
	}
	if o.BurnIn != nil {
		s.BurnIn = cmp.Or(*o.BurnIn, gibbs.NoBurnIn)
	}
	if gamma := o.ConcentrationPrior; len(gamma) == 2 {
		s.ConcentrationPrior = &priors.Gamma{Shape: gamma[0], Rate: gamma[1]}
	} else if gamma != nil {
		return errors.New("concentration_prior must be a shape and a rate")
	}
	if err := cmp.Or(o.resolveFeatures(), o.resolveStart(), s.Check(), o.checkK(), o.checkSelect()); err != nil {
		return err
	}
	if o.fixes() {
		return method.Require(s.Name(), method.Fixed)
	}
	return nil
}

func (o *options) fixes() bool { return o.Variance > 0 || o.EqualWeights }

func (o *options) resolveFeatures() error {
	with, errWith := fit.ParseFeatures(o.With...)
	without, errWithout := fit.ParseFeatures(o.Without...)
	switch foreign := (with | without) &^ method.Features(o.spec.Name()); {
	case errWith != nil || errWithout != nil:
		return cmp.Or(errWith, errWithout)
	case foreign != 0 && slices.Contains(method.Names(), o.spec.Name()):
		return fmt.Errorf("the method %s has no feature %s", o.spec.Name(), foreign)
	case o.Textbook && without != 0, !o.Textbook && with != 0:
		return errors.New("use with to add features to textbook = true, or without to take them from the default")
	case o.Textbook:
		without = fit.Textbook &^ with
	}
	o.spec.Without = without
	return nil
}

func (o *options) resolveStart() error {
	starts := []string{string(fit.KMeans), string(fit.RandomRows), string(fit.Ward), startAtRows, startOnPoint}
	switch {
	case o.Start != "" && !slices.Contains(starts, o.Start):
		return unknown("start", o.Start, starts)
	case !o.makesStart():
		o.spec.Start.Method = fit.StartMethod(o.Start)
	}
	return nil
}

func (o *options) checkK() error {
	needed := o.Textbook || o.fixes() || o.makesStart() || o.spec.Name() == method.KMeans
	switch {
	case max(o.K, o.StartComponents) > rows.MaxComponents:
		return fmt.Errorf("%d components are past the limit of %d", max(o.K, o.StartComponents), rows.MaxComponents)
	case o.KnownK && o.K > 0:
		return errors.New("give either k or known_k")
	case o.KnownK:
		return method.Require(o.spec.Name(), method.Components)
	case needed && o.K == 0 && o.Select == "":
		return errors.New("these settings need k, or known_k")
	}
	return nil
}

func (o *options) checkSelect() error {
	if o.Select == "" && o.Folds == 0 {
		return nil
	}
	criterion, err := compare.ParseCriterion(o.Select)
	bayesian := o.spec.Name() == method.VB || o.spec.Name() == method.DPMM
	anyMethod := criterion == compare.CrossValidation || criterion == compare.MeanSilhouette
	switch {
	case o.Folds > 0 && criterion != compare.CrossValidation:
		return errors.New(`folds needs select = "cv"`)
	case o.fixes() || o.makesStart() || o.Ridge > 0 || o.StartComponents > 0:
		return errors.New("select is not supported with a ridge, fixed parameters, start_components, or the starts rows and point")
	case o.spec.Name() == method.KMeans || o.spec.Name() == method.Gibbs || err == nil && !anyMethod && bayesian != (criterion == compare.ELBO):
		return fmt.Errorf("select = %q is not supported for the method %s", o.Select, o.spec.Name())
	}
	return err
}

func (o *options) fit(ctx context.Context, task *Task) (_ fit.Result, err error) {
	s := o.spec
	s.Seed, s.Threads = task.Control.Seed, task.Control.Threads
	if o.KnownK {
		if s.Components = task.Components; s.Components == 0 {
			return nil, errors.New("known_k is set, but the true number of clusters is not known; give a label column")
		}
	}
	if o.Select != "" {
		return o.choose(ctx, s, task.Sample)
	}
	s.Hook = task.Control.Hook
	if o.makesStart() {
		if s.Start.Model, err = o.start(task.Sample, s.Components, s.Seed); err != nil {
			return nil, err
		}
	}
	if o.fixes() {
		_, d := task.X.Dims()
		s.Fixed = o.fixed(s.Components, d)
	}
	return s.Fit(ctx, task.X, task.Weights)
}

// choose fits each number of components, and returns the best fit under the criterion.
func (o *options) choose(ctx context.Context, s method.Spec, sample *Sample) (fit.Result, error) {
	criterion, _ := compare.ParseCriterion(o.Select) // checked by resolve
	table, err := compare.Select(ctx, sample.X, sample.Weights, &compare.Settings{
		Method: s.Name(), Components: compare.Range(1, s.Components), Structures: []mixture.Structure{cmp.Or(s.Covariance, mixture.Full)},
		Criterion: criterion, Folds: o.Folds, NoCrossValidation: criterion != compare.CrossValidation, NoSilhouette: criterion != compare.MeanSilhouette,
		Noise: s.Noise, Prior: s.Prior, ConcentrationPrior: s.ConcentrationPrior, Control: s.Control,
	})
	if err != nil {
		return nil, err
	}
	if table.Best == nil {
		return nil, errors.New("no number of components gave a sound fit")
	}
	return table.Best.Fit, nil
}

func (o *options) fixed(k, d int) mle.Fixed {
	fixed := mle.Fixed{Weights: map[int]float64{}, Covariances: map[int][]float64{}}
	covariance := slices.Repeat([]float64{o.Variance}, d)
	if structure, _ := mixture.ParseStructure(o.Covariance); o.Variance > 0 && !structure.AxisAligned() {
		covariance = linalg.Dense(covariance, d)
	}
	for c := range k {
		if o.EqualWeights {
			fixed.Weights[c] = 1 / float64(k)
		}
		if o.Variance > 0 {
			fixed.Covariances[c] = slices.Clone(covariance)
		}
	}
	return fixed
}
