package method

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

// An Option is something that only some methods take. Its value is the name of its flag.
type Option string

// The options.
const (
	Components         Option = "components"
	Covariance         Option = "covariance"
	Prior              Option = "prior"
	ConcentrationPrior Option = "concentration-prior"
	Noise              Option = "noise"
	Ridge              Option = "ridge"
	Fixed              Option = "fix"
	Labels             Option = "known"
	Sweeps             Option = "sweeps"
	BurnIn             Option = "burn-in"
	MaxIterations      Option = "max-iter"
	Tolerance          Option = "tol"
	Restarts           Option = "restarts"
	StartComponents    Option = "start-components"
	Stream             Option = "stream"
	Checkpoint         Option = "checkpoint"
)

var (
	optimisers = []string{VB, DPMM, MLE, MAP, CEM, KMeans}
	byEM       = []string{MLE, MAP, CEM}
)

// options says which methods take each option, and whether a spec sets it.
var options = []struct {
	name    Option
	methods []string
	set     func(*Spec) bool
}{
	{Components, optimisers, func(s *Spec) bool { return s.Components != 0 }},
	{Covariance, []string{VB, DPMM, MLE, MAP, CEM, Gibbs}, func(s *Spec) bool { return s.Covariance != "" }},
	{Prior, []string{VB, DPMM, MAP, Gibbs}, func(s *Spec) bool {
		p := s.Prior
		return p.Concentration != 0 || p.Mean != nil || p.MeanPrecision != 0 || p.Dof != 0 || p.Scale != nil
	}},
	{ConcentrationPrior, []string{DPMM, Gibbs}, func(s *Spec) bool { return s.ConcentrationPrior != nil }},
	{Noise, byEM, func(s *Spec) bool { return s.Noise }},
	{Ridge, byEM, func(s *Spec) bool { return s.Ridge != 0 }},
	{Fixed, []string{MLE, CEM}, func(s *Spec) bool { return len(s.Fixed.Weights)+len(s.Fixed.Means)+len(s.Fixed.Covariances) > 0 }},
	{Labels, byEM, func(s *Spec) bool { return s.Labels != nil }},
	{Sweeps, []string{Gibbs}, func(s *Spec) bool { return s.Sweeps != 0 }},
	{BurnIn, []string{Gibbs}, func(s *Spec) bool { return s.BurnIn != 0 }},
	{MaxIterations, optimisers, func(s *Spec) bool { return s.MaxIterations != 0 }},
	{Tolerance, optimisers, func(s *Spec) bool { return s.Tolerance != 0 }},
	{Restarts, optimisers, func(s *Spec) bool { return s.Restarts != 0 }},
	{StartComponents, []string{VB, DPMM, Gibbs}, func(s *Spec) bool { return s.Start.Components != 0 }},
	{Checkpoint, optimisers, func(s *Spec) bool { return s.Checkpoint != "" }},
	{Stream, optimisers, func(*Spec) bool { return false }},
}

// Takers returns the methods that take an option. Any name that is not one of the options
// above belongs to all methods.
func Takers(option Option) []string {
	for _, o := range options {
		if o.name == option {
			return slices.Clone(o.methods)
		}
	}
	return Names()
}

// Require returns an *UnsupportedError unless the method takes the option.
func Require(method string, option Option) error {
	if takers := Takers(option); !slices.Contains(takers, method) {
		return &UnsupportedError{Option: option, Method: method, Takers: takers}
	}
	return nil
}

// An UnsupportedError reports an option that does not apply to a method.
type UnsupportedError struct {
	Option Option
	Method string
	Takers []string // the methods to which it does apply
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s does not apply to the method %s: it is supported only by %s", e.Option, e.Method, strings.Join(e.Takers, ", "))
}

// Check reports an unknown method, and an option or a covariance structure that the method
// does not take. The options' values are checked by the fit.
func (s Spec) Check() error {
	if !slices.Contains(Names(), s.Name()) {
		return fmt.Errorf("unknown method %q: choose from %s", s.Method, strings.Join(Names(), ", "))
	}
	for _, o := range options {
		if o.set(&s) && !slices.Contains(o.methods, s.Name()) {
			return Require(s.Name(), o.name)
		}
	}
	structure, err := mixture.ParseStructure(string(s.Covariance))
	if err == nil && slices.Contains(Takers(Prior), s.Name()) {
		_, _, err = priors.FormOf(structure)
	}
	return err
}

// Features returns the features that a method has, and so can do without.
func Features(method string) fit.Feature {
	const bayesian, likelihood = fit.Rounding | fit.LearnedPrior, fit.Floor | fit.Reseeding
	switch method {
	case VB, DPMM:
		return fit.Textbook &^ likelihood
	case MLE, MAP:
		return fit.Textbook &^ bayesian
	case CEM:
		return fit.Textbook &^ (bayesian | fit.Acceleration)
	case KMeans:
		return fit.Textbook &^ (bayesian | likelihood | fit.Acceleration)
	case Gibbs:
		return bayesian | fit.Moves | fit.Diagnostics
	}
	return 0
}
