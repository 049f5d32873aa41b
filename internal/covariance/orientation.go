package covariance

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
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
	k := len(s.moments)
	s.axes, s.spectra, s.variances, s.work = s.floats(k*s.size), s.floats(k*s.d), s.floats(k*s.d), s.floats(2*k*s.d)
	err := s.each(func(s *solver, k int) error {
		if !linalg.EigenTo(s.row(s.spectra, k), s.axes[k*s.size:(k+1)*s.size], s.moments[k].Scatter, s.work[2*k*s.d:]) {
			return &SingularError{k}
		}
		return nil
	})
	if err != nil {
		return err
	}
	dropNegative(s.spectra)
	if err := s.fitVariances(s.variances, s.spectra); err != nil {
		return err
	}
	return s.orient()
}

// orient sets the factors from the variances along the axes. If a covariance is too near
// singular to be stored, the spectra are narrowed to a range of 1/guard and the variances
// fitted again.
func (s *solver) orient() error {
	s.work, s.unsafe = s.floats(len(s.moments)*s.size), lists.Resize(s.unsafe, len(s.moments))
	clear(s.unsafe)
	for k := range s.moments {
		least, most := extremes(s.row(s.variances, k))
		s.blurred = s.blurred || guard*most > least
	}
	for range len(s.moments) + 1 {
		if err := s.each((*solver).assemble); err != nil || !slices.Contains(s.unsafe, true) {
			return err
		}
		for k, unsafe := range s.unsafe {
			if unsafe || s.code[1] == 'E' {
				s.guarded[k], s.unsafe[k] = true, false
				narrow(s.row(s.spectra, k))
			}
		}
		if err := s.fitVariances(s.variances, s.spectra); err != nil {
			return err
		}
	}
	return &SingularError{slices.Index(s.guarded, true)}
}

// assemble sets factor k from its variances and axes.
func (s *solver) assemble(k int) error {
	f, v := &s.factors[k], s.row(s.variances, k)
	own := s.axes[min(k*s.size, len(s.axes)-s.size):][:s.size]
	least, most := extremes(v)
	ok := f.setSpectral(own, v, s.work[k*s.size:(k+1)*s.size], most/least > 1e6)
	if s.hasFloor && most/least > 2/guard {
		s.unsafe[k] = !ok || guard*f.tracePrecision(linalg.Diagonal(f.Covariance, s.d)) > 1
	} else if !ok {
		return &SingularError{k}
	}
	lowest := s.floor[0]
	if s.guarded[k] {
		lowest = max(lowest, guard*most)
	}
	f.Floored = nil
	for i, variance := range v {
		if variance <= onFloor*lowest {
			f.markFloored(s.row(own, i), variance)
		}
	}
	return nil
}

func extremes(values []float64) (least, most float64) { return floats.Min(values), floats.Max(values) }

// narrow raises each entry to at least guard times the largest.
func narrow(spectrum []float64) {
	lowest := guard * slices.Max(spectrum)
	for j, v := range spectrum {
		spectrum[j] = max(v, lowest)
	}
}
