package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
)

// A methodVariant is a method at one point of its grid.
type methodVariant struct {
	variant
	*Method
	command *command // nil unless it is another program
}

func (v *methodVariant) builtIn() bool { return v.Fit == nil && v.command == nil }

// options returns those of a built-in method. They are too large to keep for every point of a grid.
func (v *methodVariant) options() (*options, error) {
	o := new(options)
	return o, o.resolve(v.params())
}

// options are the parameters of a built-in method. Those that only an experiment has are the
// fields here; the rest are the methods' own options, named after the flags of gmm fit.
type options struct {
	Method   string   `param:"method"`
	KnownK   bool     `param:"known_k"` // K is the data's true number of clusters
	Textbook bool     `param:"textbook"`
	With     []string `param:"with"` // features added to the textbook form
	Without  []string `param:"without"`

	Select string `param:"select"` // a criterion, to choose among 1 to K components
	Folds  int    `param:"folds"`

	Start        string  `param:"start"`
	Variance     float64 `param:"variance"` // every covariance is held at this times the identity
	EqualWeights bool    `param:"equal_weights"`

	// What the command reads from a prior's file.
	Mean          []float64  `param:"mean"`
	MeanPrecision float64    `param:"mean_precision"`
	Dof           float64    `param:"dof"`
	Scale         numberList `param:"scale"`

	spec method.Spec // all that does not depend on the data
}

// optionKeys returns the names of the methods' options by their keys in a spec.
var optionKeys = sync.OnceValue(func() map[string]string {
	names := map[string]string{"k": method.Components}
	for _, o := range method.Options() {
		// The runner sets the seed, and the others have keys above.
		if o.HasText() && !o.Unsaved && !slices.Contains([]string{"seed", method.Components, "start-method", "without"}, o.Name) {
			names[o.Key()] = o.Name
		}
	}
	return names
})

// mostChecked is the largest grid whose every point is checked before the run, in about a second.
// In a larger one each value is, and a combination that is not allowed fails its own cells.
const mostChecked = 10_000

// resolve fills in the name, and returns the variants.
func (m *Method) resolve() ([]methodVariant, error) {
	outside := m.Params["command"] != nil || m.Grid["command"] != nil
	if name, _ := m.Params["method"].(string); m.Fit == nil && outside {
		m.Name = cmp.Or(m.Name, "command")
	} else if m.Fit == nil && m.Grid["method"] == nil {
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
		if outside {
			out[i].command, err = newCommand(out[i].params())
		} else if len(out) <= mostChecked || out[i].onAxis() {
			_, err = out[i].options()
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

// resolve reads and checks the parameters, and sets spec.
func (o *options) resolve(params Params) error {
	keys := optionKeys()
	if err := params.decode(keys, o); err != nil {
		return err
	}
	s := &o.spec
	*s = method.Spec{Method: o.Method, Prior: priors.Spec{Mean: o.Mean, MeanPrecision: o.MeanPrecision, Dof: o.Dof, Scale: o.Scale}}
	for _, key := range sortedKeys(params) {
		if name, ok := keys[key]; ok {
			err := s.Set(name, flagText(params[key]))
			if wrong, ok := errors.AsType[*option.Error](err); ok {
				wrong.Name = key
			}
			if err != nil {
				return err
			}
		}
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
	if err := cmp.Or(errWith, errWithout, o.spec.CheckFeatures(with|without)); err != nil {
		return err
	}
	switch {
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
	record, _ := method.Lookup(o.spec.Name()) // checked by the caller
	needed := o.Textbook || o.fixes() || o.makesStart() || record.NeedsComponents
	switch {
	case o.KnownK && o.spec.Components > 0:
		return errors.New("give either k or known_k")
	case o.KnownK:
		return method.Require(o.spec.Name(), method.Components)
	case needed && o.spec.Components == 0 && o.Select == "":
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
	case o.fixes() || o.makesStart() || o.spec.Ridge > 0 || o.spec.Start.Components > 0:
		return errors.New("select is not supported with a ridge, fixed parameters, start_components, or the starts rows and point")
	case o.spec.Options != nil:
		return fmt.Errorf("select is not supported with %s", strings.Join(sortedKeys(o.spec.Options), ", "))
	case o.spec.Name() == method.KMeans || o.spec.Name() == method.Gibbs || err == nil && !anyMethod && bayesian != (criterion == compare.ELBO):
		return fmt.Errorf("select = %q is not supported for the method %s", o.Select, o.spec.Name())
	}
	return err
}

// levelsOption tells a method which columns are categories.
const levelsOption = "levels"

func (o *options) fit(ctx context.Context, task *Task) (_ fit.Result, err error) {
	s := o.spec
	s.Seed, s.Threads = task.Control.Seed, task.Control.Threads
	if s.Columns = task.Columns; task.Levels != nil && method.Require(s.Name(), levelsOption) == nil {
		s.Options = map[string]any{levelsOption: task.Levels}
		maps.Copy(s.Options, o.spec.Options)
	}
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
	if structure, _ := mixture.ParseStructure(string(o.spec.Covariance)); o.Variance > 0 && !structure.AxisAligned() {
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
