// Package gmmtest checks a prior on the weights, a family, a rule or a whole estimator against what
// the toolkit assumes of it. Each check is one call in a test:
//
//	func TestMyPrior(t *testing.T) { gmmtest.Weights(t, myPrior{}, nil) }
//
// It tries some properties on seeded random problems. The first that fails is shrunk to the
// smallest problem that still does, and is reported through testify with its seed.
package gmmtest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/stretchr/testify/assert"

	"github.com/gmm/gmm/family"
)

// Settings say what is to be checked, and on what. Nil and the zero value both mean the defaults.
type Settings struct {
	Problems int    // how many to try; 12 by default
	Seed     uint64 // of the first problem; the others count on from it

	// Row fills dst with a random row of cluster k, from 0 to 3. By default the clusters are
	// Gaussians that overlap. Give it for a family of counts, categories or the like.
	Row func(dst []float64, k int, random *rand.Rand)

	Columns int  // of every problem; by default from 1 to 4
	Gaps    bool // some values are missing

	// Diagonal and Statistics are for a rule, as in [infer.Settings].
	Diagonal   bool
	Statistics family.Statistics

	// Variational says that a rule's penalty is a KL divergence from its prior.
	Variational bool

	// Hierarchical says that the prior has a prior of its own. A posterior that treats the two as
	// independent cannot equal them, so its KL need not be zero with no rows.
	Hierarchical bool
}

// A Failure is a property that does not hold, on the smallest problem found.
type Failure struct {
	Property                  string
	Seed                      uint64 // as Settings.Seed, it makes this problem the first
	Rows, Columns, Components int
	Detail                    string // what was found, and on which numbers
}

// String returns the report that the test prints.
func (f *Failure) String() string {
	return fmt.Sprintf("this does not hold: %s\nseed %d; smallest failing case: rows %d, columns %d, components %d\n%s",
		f.Property, f.Seed, f.Rows, f.Columns, f.Components, f.Detail)
}

// A property returns an error if it does not hold on the problem.
type property struct {
	name  string
	check func(problem) error
}

// A refusal is an error of the code under test, which may turn down a problem, as maximum
// likelihood does one with too few rows. It is a failure only if all problems are turned down.
type refusal struct{ error }

// try returns what is wrong, counting a panic.
func (p property) try(on problem) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return p.check(on)
}

func isFault(err error) bool { return err != nil && !errors.As(err, new(refusal)) }

// run reports the first property that fails, and returns it.
func run(t assert.TestingT, s *Settings, properties []property) *Failure {
	if h, ok := t.(interface{ Helper() }); ok {
		h.Helper()
	}
	for _, p := range properties {
		if failure := p.search(s); failure != nil {
			assert.Fail(t, failure.String())
			return failure
		}
	}
	return nil
}

func (p property) search(s *Settings) *Failure {
	const defaultProblems = 12
	var refused error
	var on problem
	tried := false
	for number := range max(1, cmp.Or(s.Problems, defaultProblems)) {
		on = newProblem(s, s.Seed+uint64(number))
		switch err := p.try(on); {
		case isFault(err):
			return p.failure(p.shrink(on, err))
		case err != nil:
			refused = err
		default:
			tried = true
		}
	}
	if !tried {
		return p.failure(on, fmt.Errorf("every problem was refused, the last with: %w", refused))
	}
	return nil
}

// shrink makes a failing problem smaller for as long as it still fails.
func (p property) shrink(on problem, fault error) (problem, error) {
	for _, smaller := range on.smaller() {
		if err := p.try(smaller); isFault(err) {
			return p.shrink(smaller, err)
		}
	}
	return on, fault
}

func (p property) failure(on problem, fault error) *Failure {
	return &Failure{Property: p.name, Seed: on.seed, Rows: on.rows, Columns: on.columns, Components: on.components, Detail: fault.Error()}
}

// tolerance is the relative error that is put down to rounding.
const tolerance = 1e-8

func slack(size float64) float64 { return tolerance * (1 + math.Abs(size)) }

// same returns an error unless the numbers agree to rounding error.
func same(what string, want, got []float64) error {
	if len(want) != len(got) {
		return fmt.Errorf("%s: %d numbers, and not %d", what, len(got), len(want))
	}
	for i := range want {
		if want[i] != got[i] && !(math.Abs(want[i]-got[i]) <= slack(got[i]) && !math.IsInf(got[i], 0)) {
			return fmt.Errorf("%s: number %d is %.10g, and not %.10g", what, i, got[i], want[i])
		}
	}
	return nil
}

// sideBySide returns an error unless f gives on several goroutines at once what it gives alone.
// Under go test -race it also shows any data race.
func sideBySide(f func() []float64) error {
	want, results := f(), make([][]float64, 4)
	var group sync.WaitGroup
	for g := range results {
		group.Go(func() {
			defer func() { _ = recover() }() // it then has no result, which is reported below
			results[g] = f()
		})
	}
	group.Wait()
	if g := slices.IndexFunc(results, func(got []float64) bool { return !slices.Equal(want, got) }); g >= 0 {
		return cmp.Or(same("on another goroutine", want, results[g]), errors.New("the last digits differ between goroutines"))
	}
	return nil
}
