package covariance

import (
	"slices"

	"github.com/gmm/gmm/internal/linalg"
)

// solveAxisAligned takes the columns as the axes.
func (s *solver) solveAxisAligned() error {
	spectra, variances := s.floats(len(s.moments)*s.d), s.floats(len(s.moments)*s.d)
	for k, m := range s.moments {
		copy(s.row(spectra, k), m.Scatter)
	}
	dropNegative(spectra)
	if err := s.fitVariances(variances, spectra); err != nil {
		return err
	}
	for k := range s.factors {
		f := &s.factors[k]
		copy(f.Covariance, s.row(variances, k))
		f.factorize(s.d) // cannot fail: the variances are positive
		for j, v := range f.Covariance {
			if v <= onFloor*s.floor[j] || s.guarded[k] && spectra[k*s.d+j] == 0 {
				u := make([]float64, s.d)
				u[j] = f.Whiten[j]
				f.Floored = append(f.Floored, u)
			}
		}
	}
	return nil
}

// dropNegative zeroes the scatters that rounding has made negative.
func dropNegative(spectra []float64) {
	for i, v := range spectra {
		if v < 0 {
			spectra[i] = 0
		}
	}
}

// solveOwnAxes gives each component the eigenvectors of its scatter, in order of their
// eigenvalues. That is the best orientation for any variances in the same order.
func (s *solver) solveOwnAxes() error {
	spectra, axes := s.floats(len(s.moments)*s.d), s.floats(len(s.moments)*s.size)
	err := s.each(func(k int) error {
		if !linalg.EigenTo(s.row(spectra, k), axes[k*s.size:(k+1)*s.size], s.moments[k].Scatter) {
			return &SingularError{k}
		}
		return nil
	})
	if err != nil {
		return err
	}
	dropNegative(spectra)
	variances := s.floats(len(spectra))
	if err := s.fitVariances(variances, spectra); err != nil {
		return err
	}
	return s.orient(axes, variances, spectra)
}

// orient sets the factors from variances along orthonormal axes: one set for each component,
// or one for all. If a covariance is too near singular to be stored, the spectra are
// narrowed to a range of 1/guard and the variances fitted again.
func (s *solver) orient(axes, variances, spectra []float64) error {
	roots := s.floats(len(s.moments) * s.size)
	unsafe := make([]bool, len(s.moments))
	for k := range s.moments {
		v := s.row(variances, k)
		s.blurred = s.blurred || guard*slices.Max(v) > slices.Min(v)
	}
	assemble := func(k int) error {
		f, v := &s.factors[k], s.row(variances, k)
		own := axes[k*s.size%len(axes):][:s.size]
		spread := slices.Max(v) / slices.Min(v)
		ok := f.setSpectral(own, v, roots[k*s.size:(k+1)*s.size], spread > 1e6)
		if s.hasFloor && spread > 2/guard {
			unsafe[k] = !ok || guard*f.tracePrecision(linalg.Diagonal(f.Covariance, s.d)) > 1
		} else if !ok {
			return &SingularError{k}
		}
		lowest := s.floor[0]
		if s.guarded[k] {
			lowest = max(lowest, guard*slices.Max(v))
		}
		f.Floored = nil
		for i, variance := range v {
			if variance <= onFloor*lowest {
				f.markFloored(s.row(own, i), variance)
			}
		}
		return nil
	}
	for range len(s.moments) + 1 {
		if err := s.each(assemble); err != nil || !slices.Contains(unsafe, true) {
			return err
		}
		for k := range unsafe {
			if unsafe[k] || s.code[1] == 'E' {
				s.guarded[k], unsafe[k] = true, false
				narrow(s.row(spectra, k))
			}
		}
		if err := s.fitVariances(variances, spectra); err != nil {
			return err
		}
	}
	return &SingularError{slices.Index(s.guarded, true)}
}

// narrow raises each entry to at least guard times the largest.
func narrow(spectrum []float64) {
	lowest := guard * slices.Max(spectrum)
	for j, v := range spectrum {
		spectrum[j] = max(v, lowest)
	}
}
