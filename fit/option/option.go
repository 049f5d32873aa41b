// Package option ties a field of an estimator's Settings to its name, help, default and check.
// The flags of gmm fit, the keys of an experiment and the settings in a model file all follow
// from that one statement.
package option

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// An Option is a setting, bound to the field that holds it. The field's zero value is the default.
type Option struct {
	Name    string // of its flag, such as "max-iter"
	Help    string // a word in backquotes names the value
	Default string // in words, for the help
	Field   any    // a pointer

	Steers  bool // it steers the search, and is no part of the model
	Unsaved bool // it never changes a result, so a model does not record it

	set  func(text string) error // nil for an Opaque option
	text func() string
	list bool
}

// New returns an option whose text is read and checked by parse, and written by format.
func New[T any](field *T, name, help string, parse func(string) (T, error), format func(T) string) Option {
	set := func(text string) error {
		value, err := parse(text)
		if err == nil {
			*field = value
		}
		return err
	}
	return Option{Name: name, Help: help, Field: field, set: set, text: func() string { return format(*field) }}
}

// Opaque returns an option that has no text, such as a model or a label for each row. It gets
// no flag and no key, and a model records only that it was given.
func Opaque[T any](field *T, name string) Option {
	return Option{Name: name, Field: field, text: func() string { return "true" }}
}

// ColumnNames returns the option through which an estimator learns the names of the columns,
// for its other options to refer to. The command always gives it.
func ColumnNames(field *[]string) Option { return Opaque(field, "column-names").NotSaved() }

// Or returns the option with its default put in words.
func (o Option) Or(usual any) Option {
	o.Default = fmt.Sprint(usual)
	return o
}

// Steering returns the option marked as one that steers the search.
func (o Option) Steering() Option {
	o.Steers = true
	return o
}

// NotSaved returns the option marked as one that never changes a result.
func (o Option) NotSaved() Option {
	o.Unsaved = true
	return o
}

// Listing returns the option marked as a list with commas, so that a repeated flag adds to it.
func (o Option) Listing() Option {
	o.list = true
	return o
}

// Key returns the name as a spec and a model file have it, such as "max_iter".
func (o Option) Key() string { return strings.ReplaceAll(o.Name, "-", "_") }

// HasText reports whether the option can be set from text.
func (o Option) HasText() bool { return o.set != nil }

// IsList reports whether the text is a list with commas.
func (o Option) IsList() bool { return o.list }

// Given reports whether the field is other than its default.
func (o Option) Given() bool {
	value := reflect.ValueOf(o.Field).Elem()
	return !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0)
}

// String returns the text that Set would take for the field's value, or "" for the default.
func (o Option) String() string {
	if !o.Given() {
		return ""
	}
	return o.text()
}

// Set checks the text, and stores its value in the field. Any error is an *Error.
func (o Option) Set(text string) error {
	if !o.HasText() {
		return &Error{o.Name, text, errors.New("it cannot be given as text")}
	}
	if err := o.set(text); err != nil {
		return &Error{o.Name, text, err}
	}
	return nil
}

// Check applies to fields that were set in Go the checks that their text would get. It may
// write to the fields, so bind the options to a copy of settings that are shared.
func Check(options ...Option) error {
	for _, o := range options {
		if o.HasText() && o.Given() {
			if err := o.Set(o.String()); err != nil {
				return err
			}
		}
	}
	return nil
}

// An Error is a value that an option does not take.
type Error struct {
	Name, Text string
	Err        error
}

func (e *Error) Error() string {
	if want, ok := errors.AsType[Want](e.Err); ok {
		return fmt.Sprintf("%s is %s, but must be %s", e.Name, e.Text, string(want))
	}
	return fmt.Sprintf("%s: %v", e.Name, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Want is the error of a parser that says what the value must be, such as "a whole number".
type Want string

func (w Want) Error() string { return "want " + string(w) }

// Values are the settings of a fit that were not left at their defaults: their text, by key.
type Values map[string]string

// Record returns the values that a model keeps of the options.
func Record(options []Option) Values {
	values := Values{}
	for _, o := range options {
		if o.Given() && !o.Unsaved {
			values[o.Key()] = o.String()
		}
	}
	return values
}

// Restore sets the options to the values that were recorded. An Opaque one is left as it is.
func (v Values) Restore(options []Option) error {
	for key, text := range v {
		i := slices.IndexFunc(options, func(o Option) bool { return o.Key() == key })
		if i < 0 {
			return fmt.Errorf("the model was made with the setting %.60q, which this release does not have for its method", key)
		}
		if options[i].HasText() {
			if err := options[i].Set(text); err != nil {
				return fmt.Errorf("the model's setting %w", err)
			}
		}
	}
	return nil
}
