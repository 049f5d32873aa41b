package covariance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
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

	// HoldAxes keeps the axes that all components share (EVE, VVE) as they were in the previous estimate.
	HoldAxes bool

	Threads int
}

// An Estimate is the result of an M-step. It shares no memory with other estimates, except for
// the directions in Floored, which never change.
type Estimate struct {
	Factors []Factor

	code   string    // the structure and ...
	floor  []float64 // ... the floor that Factors are known to respect
	axes   []float64 // EVE and VVE: the common axes, one to a row; otherwise empty
	values []float64 // the memory of Factors
}

// A SingularError reports a covariance that is singular to within rounding. It arises only
// without a floor.
type SingularError struct{ Component int }

func (e *SingularError) Error() string {
	return fmt.Sprintf("the covariance of component %d is singular", e.Component)
}

// Maximize sets dst to the covariances that maximise -½ Σ (N log|Σ| + tr Σ⁻¹S). They are
// diagonal in form if the structure is axis-aligned. An empty component is fitted to the
// pooled scatter, and has no say in the others.
//
// With no previous estimate, iterative M-steps converge fully. With one, they start from
// it and stop once the gain is small. It may have any number of components; with the same
// number, and if it obeys the problem, the result is never worse than it.
func (p *Problem) Maximize(dst *Estimate, moments []rows.Moments, previous *Estimate) error {
	s := newSolver()
	defer s.release()
	if err := s.load(p, moments, previous); err != nil {
		return err
	}
	dst.Factors, dst.code, dst.floor, dst.axes = lists.Resize(dst.Factors, len(moments)), s.code, p.Floor, dst.axes[:0]
	s.estimate = dst
	switch {
	case slices.ContainsFunc(p.Fixed, isHeld):
		return s.solveAround(p.Fixed, dst.Factors)
	case isTied(s.code) || len(moments) == 1:
		return s.solveTied(dst.Factors)
	}
	return s.solve(dst.Factors)
}

var oneColumnCodes = map[byte]string{'E': "EII", 'V': "VII"}

func isTied(code string) bool      { return code == "EII" || code == "EEI" || code == "EEE" }
func isSeparable(code string) bool { return code == "VII" || code == "VVI" || code == "VVV" }

// isAffine reports whether every linear map of the data preserves the structure.
func isAffine(code string) bool { return code[1] == code[2] && code[2] != 'I' }

// isUnitFree reports whether rescaling one column preserves the structure.
func isUnitFree(code string) bool { return isAffine(code) || code[1] != 'I' && code[2] == 'I' }

// load checks the problem and sets s up to solve it.
func (s *solver) load(p *Problem, moments []rows.Moments, previous *Estimate) error {
	if s.code = p.Structure.Code(); s.code == "" {
		return fmt.Errorf("unknown covariance structure %q", p.Structure)
	}
	for k := range moments {
		s.d = max(s.d, len(moments[k].Mean))
	}
	if s.d == 1 { // only the volume is left
		s.code = oneColumnCodes[s.code[0]]
	}
	s.size, s.threads, s.holdAxes = s.d*s.d, p.Threads, p.HoldAxes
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
			return rows.Errorf("the covariance floor of %v is %v: it must be positive and finite", rows.Column(j), f)
		}
	}
	if isUnitFree(s.code) {
		copy(s.floor, floor)
	} else {
		lists.Fill(s.floor, slices.Min(floor))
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
	least, inForm := math.Inf(1), true
	for k := range moments {
		m := &moments[k]
		if !(math.Abs(m.Count) <= math.MaxFloat64) {
			return fmt.Errorf("the count of component %d is %v", k, m.Count)
		}
		s.total, least, inForm = s.total+max(m.Count, 0), min(least, m.Count), inForm && len(m.Scatter) == s.size
	}
	if s.total == 0 || s.d == 0 {
		return errors.New("no rows to estimate a covariance from")
	}
	if inForm && least > emptyShare*s.total {
		s.moments = moments
		return nil
	}
	return s.mendMoments(moments)
}

// mendMoments loads moments of which some are empty, or full where the diagonal is enough.
func (s *solver) mendMoments(moments []rows.Moments) error {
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
