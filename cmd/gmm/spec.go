package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// specFlags say what to fit. Register the groups that the command takes, call check before
// reading any data, and resolve once the columns are known.
type specFlags struct {
	method.Spec

	textbook           bool
	without            []string
	priorPath          string
	concentrationPrior []float64
	startPath          string
	fixed              []string

	start *modelfile.Model
	holds []hold
}

// addModel registers the flags that choose the method, the model and its prior.
func (s *specFlags) addModel(flags *pflag.FlagSet) {
	flags.StringVar(&s.Method, "method", method.VB, "`name` of the method: "+strings.Join(method.Names(), ", "))
	addCount(flags, &s.Components, "components", "k", rows.MaxComponents,
		"`N` components: at most N for vb and dpmm, otherwise exactly N (default: the data decide)")
	flags.StringVar((*string)(&s.Covariance), "covariance", "",
		"the `structure`: full (default), tied, diag or spherical; for mle and cem also EII to VVV")
	flags.StringVar(&s.priorPath, "prior", "", "a JSON `file` with any of concentration, mean, mean_precision, dof and scale")
	flags.Var((*positive)(&s.Prior.Concentration), "concentration", "the prior's concentration `A`: of each component, or alpha for dpmm and gibbs")
	flags.Float64SliceVar(&s.concentrationPrior, "concentration-prior", nil, "dpmm, gibbs: infer alpha under a Gamma prior with this `SHAPE,RATE`")
	flags.Lookup("concentration-prior").DefValue = ""
	flags.BoolVar(&s.Noise, "noise", false, "mle, map, cem: add a uniform component that takes outliers")
	flags.Var((*positive)(&s.Ridge), "ridge", "mle, map, cem: add `R` to every variance, as scikit-learn's reg_covar does")
}

// addSearch registers the flags that steer the search for the optimum.
func (s *specFlags) addSearch(flags *pflag.FlagSet) {
	flags.BoolVar(&s.textbook, "textbook", false, "the published algorithm and nothing else; needs -k or --start")
	flags.StringSliceVar(&s.without, "without", nil, "switch off some `features`: "+strings.ReplaceAll(fit.Textbook.String(), ",", ", "))
	flags.StringVar(&s.startPath, "start", "", "begin with an E-step under the model in this `file`")
	flags.StringVar((*string)(&s.Start.Method), "start-method", "", "`how` starts are made: kmeans, random or ward (default: in turns)")
	addCount(flags, &s.Start.Components, "start-components", "", rows.MaxComponents, "vb, dpmm, gibbs: begin with `N` components")
	addControlFlags(flags, &s.Control)
}

// addFixed registers --fix.
func (s *specFlags) addFixed(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.fixed, "fix", nil,
		"mle, cem: hold `parameters` at those of --start (means, weight:0) or at given values (mean:1=0,2.5); may be repeated")
}

// addSampler registers the flags of the Gibbs sampler.
func (s *specFlags) addSampler(flags *pflag.FlagSet) {
	addCount(flags, &s.Sweeps, "sweeps", "", gibbs.MaxSweeps, "gibbs: `N` sweeps after the burn-in (default 1000, and fewer on large data)")
	flags.Var(&count{&s.BurnIn, 0, gibbs.MaxSweeps}, "burn-in", "gibbs: discard the first `N` sweeps (default: a fifth of --sweeps)")
}

// takers returns the methods to which a flag applies.
func takers(flag string) []string {
	switch flag {
	case "concentration":
		return method.Takers(method.Prior)
	case "elbow", "elbow-figure":
		return []string{method.KMeans}
	case "co-clustering":
		return []string{method.Gibbs}
	}
	return method.Takers(method.Option(flag))
}

// conflicts are the pairs of flags that cannot be combined.
var conflicts = [][2]string{
	{"concentration", "concentration-prior"},
	{"start", "start-method"}, {"start", "start-components"}, {"start", "start-labels"},
	{"start-labels", "start-method"}, {"start-labels", "start-components"}, {"start-labels", "known"},
	{"start", "elbow"}, {"start", "elbow-figure"}, {"start-labels", "elbow"}, {"start-labels", "elbow-figure"},
	{"stream", "known"}, {"stream", "start-labels"},
}

func flagName(name string) string {
	if name == "components" {
		return "-k"
	}
	return "--" + name
}

// check finds the mistakes that do not depend on the data, and loads the start.
func (s *specFlags) check(flags *pflag.FlagSet) (err error) {
	for _, step := range []func(*pflag.FlagSet) error{s.checkApplicable, s.parseFeatures, s.parseValues, s.checkStart} {
		if err := step(flags); err != nil {
			return usage(err)
		}
	}
	if s.startPath != "" {
		if s.start, err = modelfile.Load(s.startPath); err != nil {
			return fmt.Errorf("--start: %w", err)
		}
	}
	return nil
}

func (s *specFlags) checkApplicable(flags *pflag.FlagSet) (err error) {
	if err := (method.Spec{Method: s.Method}).Check(); err != nil {
		return err
	}
	flags.Visit(func(flag *pflag.Flag) {
		if methods := takers(flag.Name); err == nil && !slices.Contains(methods, s.Name()) {
			err = &method.UnsupportedError{Option: method.Option(flagName(flag.Name)), Method: s.Name(), Takers: methods}
		}
	})
	if err != nil {
		return err
	}
	for _, pair := range conflicts {
		if flags.Changed(pair[0]) && flags.Changed(pair[1]) {
			return fmt.Errorf("--%s is not supported together with --%s", pair[0], pair[1])
		}
	}
	return s.Check()
}

func (s *specFlags) parseFeatures(*pflag.FlagSet) (err error) {
	if s.Without, err = fit.ParseFeatures(s.without...); err != nil {
		return fmt.Errorf("--without: %w", err)
	}
	if has := method.Features(s.Name()); s.Without&^has != 0 {
		return fmt.Errorf("--without %v does not apply to the method %s, which has %v", s.Without&^has, s.Name(), has)
	}
	if s.textbook {
		s.Without = fit.Textbook
	}
	return nil
}

func (s *specFlags) parseValues(flags *pflag.FlagSet) (err error) {
	if flags.Changed("burn-in") && s.BurnIn == 0 {
		s.BurnIn = gibbs.NoBurnIn
	}
	if g := s.concentrationPrior; g != nil {
		if len(g) != 2 || !(min(g[0], g[1]) > 0) || math.IsInf(max(g[0], g[1]), 0) {
			return errors.New("--concentration-prior takes two positive numbers, SHAPE,RATE")
		}
		s.ConcentrationPrior = &priors.Gamma{Shape: g[0], Rate: g[1]}
	}
	s.holds, err = parseHolds(s.fixed, s.startPath != "")
	return err
}

func (s *specFlags) checkStart(flags *pflag.FlagSet) error {
	given := s.startPath != "" || flags.Changed("start-labels")
	switch {
	case !slices.Contains([]fit.StartMethod{"", fit.KMeans, fit.RandomRows, fit.Ward}, s.Start.Method):
		return fmt.Errorf("unknown --start-method %q: choose %s, %s or %s", s.Start.Method, fit.KMeans, fit.RandomRows, fit.Ward)
	case given && s.Restarts > 1:
		return errors.New("--restarts needs random starts, but a start is given")
	case s.Components > 0 && s.Start.Components > s.Components:
		return errors.New("--start-components is above -k")
	case given || s.Components > 0 || s.Start.Components > 0 || flags.Changed("known") || s.Name() == method.Gibbs:
		return nil
	case s.textbook:
		return errors.New("--textbook needs -k or --start")
	case !s.Has(fit.Moves):
		return errors.New("--without moves needs -k or --start")
	case s.Name() == method.KMeans:
		return errors.New("--method kmeans needs -k or --start")
	case s.holds != nil:
		return errors.New("--fix needs -k or --start")
	}
	return nil
}

// resolve returns the spec for data with the described columns.
func (s *specFlags) resolve(data dataset.Description) (spec method.Spec, err error) {
	spec = s.Spec
	if s.priorPath != "" {
		given, err := modelfile.LoadPrior(s.priorPath, len(data.Columns))
		if err != nil {
			return spec, fmt.Errorf("--prior: %w", err)
		}
		if given.Concentration != 0 && (spec.Prior.Concentration != 0 || spec.ConcentrationPrior != nil) {
			return spec, usagef("the concentration is set both in %s and by a flag", s.priorPath)
		}
		spec.Prior = given.Or(spec.Prior)
	}
	if s.start != nil {
		if spec.Start.Model, err = alignStart(s.start, data); err != nil {
			return spec, fmt.Errorf("--start: %w", err)
		}
	}
	spec.Fixed, err = fixedBy(s.holds, spec, len(data.Columns))
	return spec, err
}

// alignStart returns the start with its columns in the order of the data's. They are
// matched by name where both sides have names.
func alignStart(start *modelfile.Model, data dataset.Description) (*mixture.Mixture, error) {
	m, names := start.Common().Mixture, columnsOf(start)
	if m.Dim() != len(data.Columns) {
		return nil, fmt.Errorf("the start has %d columns (%s), but the data have %d (%s); choose them with --columns or --ignore",
			m.Dim(), listNames(names), len(data.Columns), listNames(data.Columns))
	}
	order, err := findNames(names, data.Columns, false)
	switch {
	case !data.Named || err == nil && slices.IsSorted(order):
		return m, nil
	case err == nil:
		return m.Marginal(order...)
	case slices.Equal(names, dataset.DefaultNames(m.Dim())):
		return m, nil
	}
	return nil, fmt.Errorf("the columns are not those of the data: %w", err)
}
