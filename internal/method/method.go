// Package method lists the methods' records, and turns a name and options into a fit. The
// command, the comparisons and the experiments all go through it, so they agree on what a name
// means and on which options apply to it.
package method

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dpmm"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/kmeans"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

// All are the methods, in the order in which the help lists them.
var All = []fit.Method{auto.Method, vb.Method, dpmm.Method, mle.Method, mle.MAPMethod, mle.HardMethod, kmeans.Method, gibbs.Method}

// The names of the methods that other code singles out.
const (
	Auto   = "auto"
	VB     = "vb"
	DPMM   = "dpmm"
	MLE    = "mle"
	MAP    = "map"
	CEM    = "cem"
	KMeans = "kmeans"
	Gibbs  = "gibbs"
)

// Names returns the names of all the methods.
func Names() (names []string) {
	for _, m := range All {
		names = append(names, m.Name)
	}
	return names
}

// Lookup returns the record of a method.
func Lookup(name string) (fit.Method, error) {
	i := slices.IndexFunc(All, func(m fit.Method) bool { return m.Name == name })
	if i < 0 {
		return fit.Method{}, fmt.Errorf("unknown method %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return All[i], nil
}

// An Option is the name of an option, or of something else that only some methods can do.
type Option = string

// The options that other code singles out.
const (
	Components         Option = "components"
	Prior              Option = "prior"
	ConcentrationPrior Option = "concentration-prior"
	Noise              Option = "noise"
	Fixed              Option = "fix"
	Labels             Option = "known"
	Stream             Option = "stream"
	Update             Option = "update"
)

// Options returns each option that any method has, as the first such method states it.
func Options() (all []option.Option) {
	for _, m := range All {
		for _, o := range m.New().Options {
			if _, listed := find(all, o.Name); !listed {
				all = append(all, o)
			}
		}
	}
	return all
}

func find(options []option.Option, name string) (option.Option, bool) {
	i := slices.IndexFunc(options, func(o option.Option) bool { return o.Name == name })
	if i < 0 {
		return option.Option{}, false
	}
	return options[i], true
}

// Takers returns the methods that take an option, which are none if it is not one.
func Takers(name Option) []string { return slices.Clone(takers()[name]) }

// takers is made once, since the command asks of every flag as it starts.
var takers = sync.OnceValue(listTakers)

func listTakers() map[Option][]string {
	methods := map[Option][]string{}
	for _, m := range All {
		e := m.New()
		taken := map[Option]bool{Stream: e.FitSource != nil, Update: m.Update != nil}
		for _, o := range e.Options {
			taken[o.Name] = true
		}
		for name, takes := range taken {
			if takes {
				methods[name] = append(methods[name], m.Name)
			}
		}
	}
	return methods
}

// Require returns an *UnsupportedError unless the method takes the option.
func Require(method string, name Option) error {
	if takers := Takers(name); !slices.Contains(takers, method) {
		return &UnsupportedError{Option: name, Method: method, Takers: takers}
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
