package method

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// A Spec is a method with its options. The zero Spec is variational Bayes at its defaults.
type Spec struct {
	Method string

	// Options holds the value of any option by its name, in the type of its field.
	Options map[string]any

	// The options that callers work out from the data, or often read, have fields of their own.
	Components         int
	Covariance         mixture.Structure
	Prior              priors.Spec
	ConcentrationPrior *priors.Gamma
	Noise              bool
	Ridge              float64
	Fixed              mle.Fixed
	Labels             []int
	fit.Control

	// Columns are the names of the data's columns, for a method that asks for them.
	Columns []string
}

// fields returns the spec's own fields, under the names of their options.
func (s *Spec) fields() []option.Option {
	return slices.Concat([]option.Option{
		fit.ComponentsOption(&s.Components), fit.OrLowRank(&s.Covariance, nil), s.Start.ComponentsOption(),
		priors.ConcentrationOption(&s.ConcentrationPrior), option.Opaque(&s.Noise, Noise), option.Opaque(&s.Ridge, "ridge"),
		option.Opaque(&s.Fixed, Fixed), option.Opaque(&s.Labels, Labels),
	}, s.Prior.Options(), s.Control.Options())
}

func valueOf(o option.Option) reflect.Value { return reflect.ValueOf(o.Field).Elem() }

// Name returns the method, which is vb if none is set.
func (s Spec) Name() string { return cmp.Or(s.Method, VB) }

// Set reads the text of an option as the spec's method does. Whether it applies is for Check to say.
func (s *Spec) Set(name Option, text string) error {
	m, err := Lookup(s.Name())
	if err != nil {
		return err
	}
	o, ok := find(m.New().Options, name)
	if !ok {
		o, ok = find(Options(), name)
	}
	if !ok {
		return fmt.Errorf("unknown option %q", name)
	}
	if err := o.Set(text); err != nil {
		return err
	}
	if field, ok := find(s.fields(), name); ok {
		valueOf(field).Set(valueOf(o))
	} else if o.Given() {
		options := map[string]any{} // copies of the spec share the old one
		maps.Copy(options, s.Options)
		options[name], s.Options = valueOf(o).Interface(), options
	}
	return nil
}

// Estimator returns the method's estimator under the spec's options.
func (s Spec) Estimator() (e fit.Estimator, err error) {
	m, err := Lookup(s.Name())
	if err != nil {
		return e, err
	}
	e = m.New()
	if o, ok := find(e.Options, option.ColumnNames(&s.Columns).Name); ok {
		valueOf(o).Set(reflect.ValueOf(s.Columns))
	}
	assign := func(name Option, value reflect.Value, check bool) error {
		o, ok := find(e.Options, name)
		if !ok {
			return Require(m.Name, name)
		}
		if valueOf(o).Set(value); check {
			return option.Check(o)
		}
		return nil
	}
	for _, field := range s.fields() {
		if field.Given() { // the fit checks these against the data, but a structure can be refused now
			err = cmp.Or(err, assign(field.Name, valueOf(field), field.Field == &s.Covariance))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Options)) {
		err = cmp.Or(err, assign(name, reflect.ValueOf(s.Options[name]), true))
	}
	return e, err
}

// Check reports an unknown method, and an option or a covariance structure that the method
// does not take.
func (s Spec) Check() error {
	_, err := s.Estimator()
	return err
}

// CheckFeatures reports any of the features that the method does not have.
func (s Spec) CheckFeatures(features fit.Feature) error {
	m, err := Lookup(s.Name())
	if foreign := features &^ m.Features; err == nil && foreign != 0 {
		return fmt.Errorf("the method %s has no feature %v: it has %v", m.Name, foreign, m.Features)
	}
	return err
}

// Fit checks the spec and fits it to the rows of x. Nil weights are all 1.
func (s Spec) Fit(ctx context.Context, x mat.Matrix, weights []float64) (fit.Result, error) {
	e, err := s.Estimator()
	if err != nil {
		return nil, err
	}
	return e.Fit(ctx, x, weights)
}

// FitSource is Fit for rows that need not fit in memory.
func (s Spec) FitSource(ctx context.Context, src rows.Source) (fit.Result, error) {
	e, err := s.Estimator()
	if err := cmp.Or(err, Require(s.Name(), Stream)); err != nil {
		return nil, err
	}
	return e.FitSource(ctx, src)
}

// MLE returns the settings of a checked spec for mle, map or cem.
func (s Spec) MLE() *mle.Settings {
	e, _ := s.Estimator()
	return e.Settings.(*mle.Settings)
}
