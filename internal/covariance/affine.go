package covariance

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
)

// solveFree is the M-step for VVV: Σₖ = Sₖ/Nₖ.
func (s *solver) solveFree() error {
	s.work = s.floats(len(s.moments) * s.d)
	return s.each(func(s *solver, k int) error {
		f, m := &s.factors[k], s.moments[k]
		scaleTo(f.Covariance, 1/m.Count, m.Scatter)
		var ok bool
		if s.guarded[k], ok = s.raiseToFloor(f, s.row(s.work, k)); !ok {
			return &SingularError{k}
		}
		return nil
	})
}

// solveEqualVolume is the M-step for EVV: Σₖ = Sₖ/μₖ, as in fitEqualVolumes.
func (s *solver) solveEqualVolume() error {
	divisors := s.floats(len(s.moments))
	err := s.each(func(s *solver, k int) error {
		f := &s.factors[k]
		copy(f.Covariance, s.moments[k].Scatter)
		if !f.factorize(s.d) {
			return &SingularError{k}
		}
		return nil
	})
	if err == nil {
		for k := range divisors {
			divisors[k] = s.factors[k].LogDet
		}
		s.divisorsOfLogDets(divisors)
		work, aboveFloor := s.floats(s.d), true
		for k, divisor := range divisors {
			f := &s.factors[k]
			f.setScaled(1/divisor, f, s.d)
			s.guardedFloor(work, f.Covariance, guard)
			aboveFloor = aboveFloor && (!s.hasFloor || f.exceeds(work))
		}
		if aboveFloor {
			return nil
		}
	}
	if !s.hasFloor {
		return err
	}
	return s.solveEqualVolumeOnFloor(divisors)
}

// solveEqualVolumeOnFloor works along axes that diagonalise both a scatter and the floor.
// The divisors μₖ scale the scatters without bound, so the condition number is limited by a
// ridge on them, of relative size guard. The floor hides it wherever the floor is higher.
func (s *solver) solveEqualVolumeOnFloor(divisors []float64) error {
	pencils, profiles := make([]pencil, len(s.moments)), make([]profile, len(s.moments))
	ridges := s.floats(len(s.moments) * s.d)
	err := s.each(func(s *solver, k int) error {
		m, ridge := s.moments[k], s.row(ridges, k)
		for level := guard; level < maxGuard; level *= 100 {
			scaleTo(s.factors[k].Covariance, 1/m.Count, m.Scatter)
			for j, f := range s.floor {
				ridge[j] = level*math.Abs(s.factors[k].Covariance[j*s.d+j]) + guard*f
			}
			linalg.AddDiagonal(s.factors[k].Covariance, 1, ridge)
			if p := &pencils[k]; p.diagonalize(s.factors[k].Covariance, s.floor) {
				for i, v := range p.spectrum {
					p.spectrum[i] = m.Count * max(v, p.along(i, ridge))
				}
				profiles[k] = newProfile(make([]float64, s.d), p.spectrum, p.floor, p.logDet)
				return nil
			}
		}
		return &SingularError{k}
	})
	if err != nil {
		return err
	}
	balanceVolumes(divisors, profiles, s.total)
	return s.each(func(s *solver, k int) error {
		p, f := &pencils[k], &s.factors[k]
		variances := make([]float64, s.d)
		clip(variances, 1/divisors[k], p.spectrum, p.floor)
		for i, v := range variances {
			onRidge := v <= 2*p.along(i, s.row(ridges, k))*s.moments[k].Count/divisors[k]
			s.guarded[k] = s.guarded[k] || onRidge
			if onRidge || v <= onFloor*p.floor[i] {
				f.markFloored(s.row(p.duals, i), v)
			}
		}
		if !p.assemble(f, variances) {
			return &SingularError{k}
		}
		return nil
	})
}

// solveProportional is the M-step for VEE: Σₖ = λₖ C. It is fitEqualShapes with a matrix:
//
//	C = Σₖ Sₖ/λₖ / N,   λₖ = tr(C⁻¹Sₖ) / (d Nₖ).
func (s *solver) solveProportional() error {
	volumes, traces := s.startVolumes(), s.floats(len(s.moments))
	shape := &Factor{Covariance: s.floats(s.size), Whiten: s.floats(s.size)}
	precision, work := s.floats(s.size), s.floats(s.d)
	rule := s.stopRule(1e-22, stopRule{tolerance: 1e-10, share: 1e-3, remaining: 20})
	for {
		clear(shape.Covariance)
		for k, m := range s.moments {
			linalg.AddScaled(shape.Covariance, 1/(volumes[k]*s.total), m.Scatter)
		}
		var ok bool
		if s.guarded[0], ok = s.raiseToFloor(shape, work); !ok {
			return &SingularError{slices.Index(volumes, slices.Min(volumes))}
		}
		linalg.GramTo(precision, shape.Whiten, s.d)
		lowest := math.Inf(1)
		for k, m := range s.moments {
			traces[k] = linalg.Dot(precision, m.Scatter)
			lowest = min(lowest, traces[k]/(float64(s.d)*m.Count))
		}
		least, touching := s.leastVolume(shape, lowest)
		gain, err := s.updateVolumes(volumes, traces, least)
		if err != nil {
			return err
		}
		if shape.Floored != nil { // rounding in the traces hides smaller gains
			rule.tolerance = max(rule.tolerance, 1e-11*s.total)
		}
		if rule.done(gain) {
			s.scaleShape(shape, volumes, least, touching)
			return nil
		}
		scaleTo(volumes, 1/slices.Min(volumes), volumes)
	}
}

// leastVolume returns the least λ for which λC respects the floor, with the directions in
// which λC then touches it. It returns 0 if it can tell cheaply that wanted is high enough.
func (s *solver) leastVolume(shape *Factor, wanted float64) (least float64, touching [][]float64) {
	if !s.hasFloor || onFloor*shape.tracePrecision(s.floor) < wanted {
		return 0, nil
	}
	if shape.Floored != nil && !s.guarded[0] {
		return 1, shape.Floored
	}
	var p pencil
	if !p.relativeTo(shape.Whiten, s.floor) {
		return 1, nil
	}
	least = slices.Max(p.floor)
	for i, f := range p.floor {
		if onFloor*f >= least {
			touching = append(touching, s.row(p.duals, i))
		}
	}
	return least, touching
}

// scaleShape sets the factors to λₖ C.
func (s *solver) scaleShape(shape *Factor, volumes []float64, least float64, touching [][]float64) {
	for k, volume := range volumes {
		f := &s.factors[k]
		f.setScaled(volume, shape, s.d)
		var directions [][]float64
		if volume <= onFloor*least {
			directions = touching
		}
		if s.guarded[0] && len(shape.Floored) >= len(directions) {
			directions = shape.Floored
		}
		for _, u := range directions {
			f.markFloored(u, volume)
		}
	}
}
