package covariance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/rows"
)

// A solver holds one M-step and its scratch space.
type solver struct {
	code     string // volume, shape, orientation
	d, size  int    // columns, and entries in a covariance
	threads  int
	holdAxes bool
	moments  []rows.Moments // not to be changed in place
	total    float64        // Σ Nₖ
	floor    []float64      // zeros unless hasFloor
	hasFloor bool

	earlier            *Estimate // a warm start, with any number of components
	previous           []Factor  // its factors, if they pair off with the moments
	previousIsFeasible bool

	estimate *Estimate // being made
	factors  []Factor  // those of its factors that are being solved for
	guarded  []bool    // the components whose condition number had to be limited
	blurred  bool      // small eigenvalues may have been lost in rounding

	// Tables with a row for each component, or for axes one row that they all share.
	axes, spectra, variances, work []float64
	unsafe                         []bool // the components that are too near singular to be stored

	scratch []float64
	pool    [1]rows.Moments
}

// A sweep over models makes so many small M-steps that allocating would dominate them.
var solvers = sync.Pool{New: func() any { return new(solver) }}

func newSolver() *solver { return solvers.Get().(*solver) }

func (s *solver) release() {
	s.moments, s.earlier, s.previous, s.estimate, s.factors = nil, nil, nil, nil, nil
	s.d, s.total, s.previousIsFeasible, s.blurred, s.scratch = 0, 0, false, false, s.scratch[:0]
	solvers.Put(s)
}

// floats returns n zeros that last until release. It is not safe for concurrent use.
func (s *solver) floats(n int) []float64 {
	if len(s.scratch)+n > cap(s.scratch) {
		s.scratch = make([]float64, 0, 2*cap(s.scratch)+n)
	}
	first := len(s.scratch)
	s.scratch = s.scratch[:first+n]
	block := s.scratch[first : first+n : first+n]
	clear(block)
	return block
}

// row returns row k of a table with d columns.
func (s *solver) row(table []float64, k int) []float64 { return table[k*s.d : (k+1)*s.d] }

// each calls f for every component, on several threads if O(d³) work repays starting them.
// On the usual paths f captures nothing, so that it need not be allocated.
func (s *solver) each(f func(s *solver, k int) error) error {
	const largeMatrix = 40 * 40
	if s.size >= largeMatrix && s.size != s.d {
		return parallel.For(context.Background(), s.threads, len(s.moments), func(_, k int) error { return f(s, k) })
	}
	for k := range s.moments {
		if err := f(s, k); err != nil {
			return err
		}
	}
	return nil
}

// pooled returns the sum of the counts and of the scatters.
func (s *solver) pooled() rows.Moments {
	sum := rows.Moments{Scatter: s.floats(s.size)}
	for _, m := range s.moments {
		sum.Count += m.Count
		linalg.AddScaled(sum.Scatter, 1, m.Scatter)
		if sum.Mean == nil {
			sum.Mean = m.Mean
		}
	}
	return sum
}

// solveTied gives all of factors the covariance of the pooled scatter.
func (s *solver) solveTied(factors []Factor) error {
	s.pool[0] = s.pooled()
	s.moments = s.pool[:]
	switch {
	case s.code[1] == 'I':
		s.code = "VII"
	case s.code[2] == 'I':
		s.code = "VVI"
	default:
		s.code = "VVV"
	}
	if err := s.solve(factors[:1]); err != nil {
		return err
	}
	lists.Fill(factors, factors[0])
	return nil
}

// solve sets one factor for each of the moments.
func (s *solver) solve(factors []Factor) error {
	s.factors = factors
	s.guarded = lists.Resize(s.guarded, len(factors))
	clear(s.guarded)
	s.estimate.allocate(factors, s.size)

	var err error
	switch {
	case s.code[2] == 'I':
		err = s.solveAxisAligned()
	case s.code == "VVV":
		err = s.solveFree()
	case s.code == "EVV":
		err = s.solveEqualVolume()
	case s.code == "VEE":
		err = s.solveProportional()
	case s.code[2] == 'V':
		err = s.solveOwnAxes()
	default:
		err = s.solveCommonAxes()
	}
	switch {
	case err != nil:
		return s.explain(err)
	case !s.hasFloor:
		return s.checkRegular()
	case s.previousIsFeasible && (s.blurred || slices.Contains(s.guarded, true)):
		s.keepBetter()
	}
	return nil
}

// explain tells a scatter that is not finite from one that is singular.
func (s *solver) explain(err error) error {
	for k, m := range s.moments {
		if slices.ContainsFunc(m.Scatter, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			return fmt.Errorf("the scatter of component %d is not finite", k)
		}
	}
	if singular, ok := errors.AsType[*SingularError](err); ok && s.hasFloor {
		return fmt.Errorf("the covariance of component %d is beyond the range of float64", singular.Component)
	}
	return err
}

// checkRegular refuses a covariance that is, in some direction, no more than the rounding
// error of its own entries or of the rows.
func (s *solver) checkRegular() error {
	const entryError = 1e-13
	rounding := s.floats(s.d)
	for k, f := range s.factors {
		clear(rounding)
		for j, mean := range s.moments[k].Mean {
			rounding[j] = (2 * epsilon * mean) * (2 * epsilon * mean)
		}
		if s.size != s.d {
			for j := range rounding {
				rounding[j] += entryError * f.Covariance[j*s.d+j]
			}
		}
		if !(f.tracePrecision(rounding) < 1) {
			return &SingularError{k}
		}
	}
	return nil
}

// keepBetter goes back to the previous factors unless the new ones are surely better.
// The limit on the condition number moves with the scatter, so that an M-step that meets
// it is not a maximum over a fixed set, and could lower the likelihood. So could one that
// was misled by rounding.
func (s *solver) keepBetter() {
	var gain float64
	for k, m := range s.moments {
		if isSeparable(s.code) && !s.guarded[k] {
			continue
		}
		before, beforeError := s.previous[k].cost(m, s.d)
		after, afterError := s.factors[k].cost(m, s.d)
		sure := before - after - beforeError - afterError
		if !isSeparable(s.code) {
			gain += sure
		} else if sure < 0 {
			s.factors[k].set(&s.previous[k])
		}
	}
	if gain < 0 {
		for k := range s.factors {
			s.factors[k].set(&s.previous[k])
		}
		s.estimate.axes = append(s.estimate.axes[:0], s.earlier.axes...)
	}
}

// A stopRule ends an iterative M-step.
type stopRule struct {
	tolerance float64 // stop at a gain below this,
	share     float64 // or below this share of all the gain so far,
	remaining int     // or after this many more steps.
	gained    float64
}

func (r *stopRule) done(gain float64) bool {
	r.gained += gain
	r.remaining--
	return !(gain > max(r.tolerance, r.share*r.gained)) || r.remaining <= 0
}

// stopRule returns warm, whose tolerance is per row, if the next M-step will carry on from
// where this one stops. Otherwise it returns a rule that converges to coldTolerance.
func (s *solver) stopRule(coldTolerance float64, warm stopRule) stopRule {
	if s.earlier == nil {
		return stopRule{tolerance: coldTolerance * s.total, remaining: 2000}
	}
	warm.tolerance *= s.total
	return warm
}

const epsilon = 0x1p-52

// scaleTo sets dst to alpha x.
func scaleTo(dst []float64, alpha float64, x []float64) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = alpha * v
	}
}
