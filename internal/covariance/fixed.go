package covariance

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/rows"
)

func isHeld(covariance []float64) bool { return covariance != nil }

// solveAround is solve with some covariances held.
func (s *solver) solveAround(fixed [][]float64, factors []Factor) error {
	if len(fixed) != len(factors) {
		return fmt.Errorf("%d fixed covariances were given for %d components", len(fixed), len(factors))
	}
	var free []int
	for k, covariance := range fixed {
		if !isHeld(covariance) {
			free = append(free, k)
		} else if err := s.hold(&factors[k], covariance); err != nil {
			return fmt.Errorf("the fixed covariance of component %d %w", k, err)
		}
	}
	switch {
	case isTied(s.code):
		return shareHeld(fixed, factors)
	case len(free) == 0:
		return nil
	case isSeparable(s.code):
		return s.solveSubset(free, factors)
	}
	return fmt.Errorf("%s covariances share parts, so fix all of them or none, or use full, diag or spherical", s.code)
}

// hold sets f to a given covariance. Its error completes a sentence.
func (s *solver) hold(f *Factor, covariance []float64) error {
	if len(covariance) != s.d && len(covariance) != s.d*s.d {
		return fmt.Errorf("has %d entries for %d columns", len(covariance), s.d)
	}
	dense := linalg.Dense(covariance, s.d)
	*f = Factor{Covariance: dense, Whiten: make([]float64, s.size)}
	if s.size == s.d {
		f.Covariance = linalg.Diagonal(covariance, s.d)
	}
	switch {
	case !f.factorize(s.d):
		return errors.New("is not positive definite")
	case s.size == s.d && !slices.Equal(dense, linalg.Dense(f.Covariance, s.d)):
		return errors.New("is not diagonal")
	case s.code[1] == 'I' && slices.Min(f.Covariance) != slices.Max(f.Covariance):
		return errors.New("is not spherical")
	}
	return nil
}

// shareHeld gives every component the one covariance that is held.
func shareHeld(fixed [][]float64, factors []Factor) error {
	first := slices.IndexFunc(fixed, isHeld)
	for k := range factors {
		if isHeld(fixed[k]) && !slices.Equal(factors[k].Covariance, factors[first].Covariance) {
			return fmt.Errorf("the covariances are tied, but those fixed for components %d and %d differ", first, k)
		}
		factors[k] = factors[first]
	}
	return nil
}

// solveSubset sets the listed factors, which must share nothing with the others.
func (s *solver) solveSubset(free []int, factors []Factor) error {
	var previous []Factor
	var moments []rows.Moments
	for _, k := range free {
		moments = append(moments, s.moments[k])
		if s.previous != nil {
			previous = append(previous, s.previous[k])
		}
	}
	s.moments, s.previous = moments, previous
	solved := make([]Factor, len(free))
	err := s.solve(solved)
	if singular, ok := errors.AsType[*SingularError](err); ok {
		singular.Component = free[singular.Component]
	}
	for i, k := range free {
		factors[k] = solved[i]
	}
	return err
}
