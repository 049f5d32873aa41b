package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/modelfile"
)

// specFlags say what to fit. Register the groups that the command takes, call check before
// reading any data, and resolve once the columns are known.
type specFlags struct {
	method.Spec

	textbook  bool
	grouped   bool // the components are to be grouped after the fit
	clusters  int  // into so many, or 0
	priorPath string
	startPath string
	fixed     []string

	start *modelfile.Model
	holds []hold
	notes []string
}

// addModel registers the flags that choose the method, the model and its prior.
func (s *specFlags) addModel(flags *pflag.FlagSet) {
	flags.StringVar(&s.Method, "method", method.Auto, "`name` of the method: "+strings.Join(method.Names(), ", "))
	addMethodOptions(flags, false)
	flags.BoolVar(&s.grouped, "group", false, forMethods("group", "group the components into as many clusters as the rows show"))
	addFile(flags, &s.priorPath, read, "prior",
		forMethods(method.Prior, "a JSON `file` with any of concentration, mean, mean_precision, dof and scale"))
	flags.StringArrayVar(&s.fixed, "fix", nil,
		forMethods(method.Fixed, "hold `parameters` at those of --start (means, weight:0) or at given values (mean:1=0,2.5); may be repeated"))
}

// addSearch registers the flags that steer the search for the optimum.
func (s *specFlags) addSearch(flags *pflag.FlagSet) {
	flags.BoolVar(&s.textbook, "textbook", false, "the published algorithm and nothing else; needs -k or --start")
	addFile(flags, &s.startPath, begun, "start", "begin with an E-step under the model in this `file`, and keep its covariance structure, numbers and names")
	addMethodOptions(flags, true)
}

// addMethodOptions registers the options that steer the search, or else all the others. They
// are read by check, once the method is known.
func addMethodOptions(flags *pflag.FlagSet, steering bool) {
	for _, o := range method.Options() {
		if o.HasText() && o.Steers == steering {
			addOption(flags, &optionFlag{Option: o}, forMethods(o.Name, o.Help))
		}
	}
}

// forMethods adds to a flag's help the methods that take it or, if that is shorter, those that do not.
func forMethods(flag, help string) string {
	takers := takers(flag)
	others := slices.DeleteFunc(method.Names(), func(name string) bool { return slices.Contains(takers, name) })
	switch {
	case len(others) == 0:
		return help
	case len(others) < len(takers)-1:
		return help + "; not for " + strings.Join(others, ", ")
	}
	return strings.Join(takers, ", ") + ": " + help
}

// ownFlags has the methods to which those flags apply that are the command's, and no method's option.
var ownFlags = map[string][]string{
	"group": {method.VB, method.DPMM, method.MLE}, "clusters": {method.Auto, method.VB, method.DPMM, method.MLE},
	"elbow": {method.KMeans}, "elbow-figure": {method.KMeans},
	"co-clustering": {method.Gibbs}, "draws": {method.Gibbs}, "partition": {method.Gibbs},
}

// takers returns the methods to which a flag applies.
func takers(flag string) []string {
	if flag == "textbook" { // which is without every feature
		flag = "without"
	}
	for _, methods := range [][]string{ownFlags[flag], method.Takers(flag)} {
		if methods != nil {
			return methods
		}
	}
	return method.Names()
}

// conflicts are the pairs of flags that cannot be combined.
var conflicts = [][2]string{
	{"concentration", "concentration-prior"},
	{"start", "start-method"}, {"start", "start-components"}, {"start", "start-labels"},
	{"start-labels", "start-method"}, {"start-labels", "start-components"}, {"start-labels", "known"},
	{"start", "elbow"}, {"start", "elbow-figure"}, {"start-labels", "elbow"}, {"start-labels", "elbow-figure"},
	{"noise", "group"}, {"noise", "clusters"},
	{"stream", "known"}, {"stream", "start-labels"},
}

func flagName(name string) string { return cmp.Or(shortNames[name], "--"+name) }

// check finds the mistakes that do not depend on the data, and loads the start.
func (s *specFlags) check(flags *pflag.FlagSet) error {
	if s.Method == method.Auto && !flags.Changed("method") {
		flags.Visit(func(flag *pflag.Flag) { // a start, a prior or an ablation is of one fixed model
			if methods := takers(flag.Name); slices.Contains(methods, method.VB) && !slices.Contains(methods, method.Auto) {
				s.Method = method.VB
			}
		})
	}
	for _, step := range []func(*pflag.FlagSet) error{s.checkApplicable, s.parseOptions, s.checkStart} {
		if err := step(flags); err != nil {
			return usage(err)
		}
	}
	if s.startPath == "" {
		return nil
	}
	return s.loadStart(flags)
}

func (s *specFlags) checkApplicable(flags *pflag.FlagSet) (err error) {
	if err := (method.Spec{Method: s.Method}).Check(); err != nil {
		return err
	}
	flags.Visit(func(flag *pflag.Flag) {
		if methods := takers(flag.Name); err == nil && !slices.Contains(methods, s.Name()) {
			err = &method.UnsupportedError{Option: flagName(flag.Name), Method: s.Name(), Takers: methods}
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
	return nil
}

func (s *specFlags) parseOptions(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if f, ok := flag.Value.(*optionFlag); ok && f.set == nil {
			err = cmp.Or(err, s.Set(f.Name, f.text))
		}
	})
	if wrong, ok := errors.AsType[*option.Error](err); ok {
		wrong.Name = flagName(wrong.Name)
	}
	if err != nil {
		return err
	}
	if clusters, ok := s.Options["clusters"].(int); ok && s.Name() != method.Auto {
		s.grouped, s.clusters = true, clusters
		delete(s.Options, "clusters")
	}
	if err := s.CheckFeatures(s.Without); err != nil {
		return fmt.Errorf("--without %v does not apply: %w", s.Without, err)
	}
	if s.textbook {
		s.Without = fit.Textbook
	}
	s.holds, err = parseHolds(s.fixed, s.startPath != "")
	return cmp.Or(err, s.Check())
}

func (s *specFlags) checkStart(flags *pflag.FlagSet) error {
	given := s.startPath != "" || flags.Changed("start-labels")
	record, _ := method.Lookup(s.Name()) // checked before
	switch {
	case given && s.Restarts > 1:
		return errors.New("--restarts needs random starts, but a start is given")
	case s.Components > 0 && s.clusters > s.Components:
		return errors.New("--clusters is above -k")
	case s.Components > 0 && s.Start.Components > s.Components:
		return errors.New("--start-components is above -k")
	case given || s.Components > 0 || s.Start.Components > 0 || flags.Changed("known") || method.Require(s.Name(), method.Components) != nil:
		return nil
	case s.textbook:
		return errors.New("--textbook needs -k or --start")
	case !s.Has(fit.Moves):
		return errors.New("--without moves needs -k or --start")
	case record.NeedsComponents:
		return fmt.Errorf("--method %s needs -k or --start", record.Name)
	case s.holds != nil:
		return errors.New("--fix needs -k or --start")
	}
	return nil
}

// resolve returns the spec for data with the described columns.
func (s *specFlags) resolve(data dataset.Description) (spec method.Spec, err error) {
	spec = s.Spec
	if spec.Columns = data.Columns; data.Levels != nil {
		spec.Options = maps.Collect(maps.All(spec.Options))
		spec.Options["levels"] = data.Levels
	}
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
		if spec.Start.Model, err = alignColumns(s.start, data.Columns, data.Named); err != nil {
			return spec, fmt.Errorf("--start: %w", err)
		}
	}
	spec.Fixed, err = fixedBy(s.holds, spec, len(data.Columns))
	return spec, err
}
