package covariance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// A Problem says which covariances are allowed.
type Problem struct {
	Structure mixture.Structure

	// Floor requires Σ ⪰ diag(Floor); nil means no floor. Structures that change when one
	// column is rescaled (EII, VII, EVE, VVE, EEV, VEV) use its smallest entry throughout.
	Floor []float64

	// Fixed has, for each component, a covariance that is held, or nil. It may be empty.
	// The floor does not apply to a held covariance.
	Fixed [][]float64

	Threads int
}

// An Estimate is the result of an M-step. Its numbers may be shared with other estimates,
// and must not be changed.
type Estimate struct {
	Factors []Factor

	code  string    // the structure and ...
	floor []float64 // ... the floor that Factors are known to respect
	axes  []float64 // EVE and VVE: the common axes, one to a row
}

// A SingularError reports a covariance that is singular to within rounding. It arises only
// without a floor.
type SingularError struct{ Component int }

func (e *SingularError) Error() string {
	return fmt.Sprintf("the covariance of component %d is singular", e.Component)
}

// Maximize returns the covariances that maximise -½ Σ (N log|Σ| + tr Σ⁻¹S). They are
// diagonal in form if the structure is axis-aligned. An empty component is fitted to the
// pooled scatter, and has no say in the others.
//
// With no previous estimate, iterative M-steps converge fully. With one, they start from
// it and stop once the gain is small. It may have any number of components; with the same
// number, and if it obeys the problem, the result is never worse than it.
func (p Problem) Maximize(moments []rows.Moments, previous *Estimate) (*Estimate, error) {
	s := newSolver()
	defer s.release()
	if err := s.load(p, moments, previous); err != nil {
		return nil, err
	}
	estimate := &Estimate{Factors: make([]Factor, len(moments)), code: s.code, floor: p.Floor}
	var err error
	switch {
	case slices.ContainsFunc(p.Fixed, isHeld):
		err = s.solveAround(p.Fixed, estimate.Factors)
	case isTied(s.code) || len(moments) == 1:
		err = s.solveTied(estimate.Factors)
	default:
		err = s.solve(estimate.Factors)
	}
	if err != nil {
		return nil, err
	}
	estimate.axes = s.axes
	return estimate, nil
}

func isTied(code string) bool      { return code == "EII" || code == "EEI" || code == "EEE" }
func isSeparable(code string) bool { return code == "VII" || code == "VVI" || code == "VVV" }

// isAffine reports whether every linear map of the data preserves the structure.
func isAffine(code string) bool { return code[1] == code[2] && code[2] != 'I' }

// isUnitFree reports whether rescaling one column preserves the structure.
func isUnitFree(code string) bool { return isAffine(code) || code[1] != 'I' && code[2] == 'I' }

// load checks the problem and sets s up to solve it.
func (s *solver) load(p Problem, moments []rows.Moments, previous *Estimate) error {
	if s.code = p.Structure.Code(); s.code == "" {
		return fmt.Errorf("unknown covariance structure %q", p.Structure)
	}
	for _, m := range moments {
		s.d = max(s.d, len(m.Mean))
	}
	if s.d == 1 { // only the volume is left
		s.code = s.code[:1] + "II"
	}
	s.size, s.threads = s.d*s.d, p.Threads
	if s.code[2] == 'I' {
		s.size = s.d
	}
	if err := s.loadMoments(moments); err != nil {
		return err
	}
	if previous != nil && len(previous.Factors) > 0 && len(previous.Factors[0].Covariance) == s.size {
		s.earlier = previous
		if len(previous.Factors) == len(moments) {
			s.previous = previous.Factors
			s.previousIsFeasible = previous.code == s.code && slices.Equal(previous.floor, p.Floor)
		}
	}
	return s.loadFloor(p.Floor)
}

func (s *solver) loadFloor(floor []float64) error {
	s.floor, s.hasFloor = s.floats(s.d), floor != nil
	if floor == nil {
		return nil
	}
	if len(floor) != s.d {
		return fmt.Errorf("the covariance floor has %d entries for %d columns", len(floor), s.d)
	}
	for j, f := range floor {
		if !linalg.IsPositive(f) {
			return fmt.Errorf("the covariance floor of column %d is %v: it must be positive and finite", j+1, f)
		}
	}
	if isUnitFree(s.code) {
		copy(s.floor, floor)
	} else {
		fill(s.floor, slices.Min(floor))
	}
	return nil
}

const (
	// emptyShare is the share of the total weight below which a scatter may have underflowed.
	emptyShare = 1e-100

	// standInShare is the share that such a component is given: too small to move any other.
	standInShare = 1e-30
)

func (s *solver) loadMoments(moments []rows.Moments) error {
	for k, m := range moments {
		if math.IsNaN(m.Count) || math.IsInf(m.Count, 0) {
			return fmt.Errorf("the count of component %d is %v", k, m.Count)
		}
		s.total += max(m.Count, 0)
	}
	if s.total == 0 || s.d == 0 {
		return errors.New("no rows to estimate a covariance from")
	}
	anyEmpty := false
	for k, m := range moments {
		switch {
		case m.Count <= emptyShare*s.total:
			m, anyEmpty = rows.Moments{}, true
		case len(m.Scatter) == s.size:
		case len(m.Scatter) == s.d*s.d:
			m.Scatter = linalg.Diagonal(m.Scatter, s.d)
		default:
			return fmt.Errorf("the scatter of component %d has %d entries, not %d", k, len(m.Scatter), s.size)
		}
		s.moments = append(s.moments, m)
	}
	if anyEmpty {
		standIn := s.pooled().Scale(standInShare)
		for k, m := range s.moments {
			if m.Count == 0 {
				s.moments[k] = standIn
			}
		}
	}
	return nil
}
