package covariance

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// fitVariances is the M-step along given axes. With ω = spectra, the K × d table of each
// component's scatter along its axes, it sets the table v = variances that minimises
//
//	Σₖ Σⱼ Nₖ log vₖⱼ + ωₖⱼ/vₖⱼ,   vₖⱼ ≥ floorⱼ
//
// under the volume and shape of the structure. The problem is convex in log v.
func (s *solver) fitVariances(variances, spectra []float64) error {
	switch s.code[:2] {
	case "VI":
		s.fitSpheres(variances, spectra)
	case "VV":
		for k, m := range s.moments {
			clip(s.row(variances, k), 1/m.Count, s.row(spectra, k), s.floor)
		}
	case "EE":
		s.fitEqual(variances, spectra)
	case "EV":
		s.fitEqualVolumes(variances, spectra)
	case "VE":
		if err := s.fitEqualShapes(variances, spectra); err != nil {
			return err
		}
	}
	for i, v := range variances {
		if !linalg.IsPositive(v) {
			return &SingularError{i / s.d}
		}
	}
	return nil
}

// clip sets dst to max(alpha x, floor).
func clip(dst []float64, alpha float64, x, floor []float64) {
	for j, f := range floor {
		if dst[j] = alpha * x[j]; dst[j] < f {
			dst[j] = f
		}
	}
}

// fitSpheres sets vₖⱼ = Σⱼ ωₖⱼ / (d Nₖ).
func (s *solver) fitSpheres(variances, spectra []float64) {
	for k, m := range s.moments {
		var trace float64
		for _, v := range s.row(spectra, k) {
			trace += v
		}
		lists.Fill(s.row(variances, k), max(trace/(float64(s.d)*m.Count), s.floor[0]))
	}
}

// fitEqual sets vₖⱼ = Σₖ ωₖⱼ / N.
func (s *solver) fitEqual(variances, spectra []float64) {
	sum := s.floats(s.d)
	for k := range s.moments {
		linalg.AddScaled(sum, 1, s.row(spectra, k))
	}
	for k := range s.moments {
		clip(s.row(variances, k), 1/s.total, sum, s.floor)
	}
}

// fitEqualShapes sets vₖⱼ = λₖ aⱼ by alternating
//
//	aⱼ = Σₖ ωₖⱼ/λₖ / N,   λₖ = Σⱼ ωₖⱼ/aⱼ / (d Nₖ).
//
// With the smallest volume taken as 1, the floor is the box λ ≥ 1, a ≥ floor, so clipping
// each step leads to the constrained optimum.
func (s *solver) fitEqualShapes(variances, spectra []float64) error {
	volumes, traces := s.startVolumes(), s.floats(len(s.moments))
	shape, inverse := s.floats(s.d), s.floats(s.d)
	rule := s.stopRule(1e-22, stopRule{tolerance: 1e-14, share: 1e-8, remaining: 200})
	for {
		clear(shape)
		for k, volume := range volumes {
			linalg.AddScaled(shape, 1/volume, s.row(spectra, k))
		}
		clip(shape, 1/s.total, shape, s.floor)
		var least float64
		for j, a := range shape {
			inverse[j] = 1 / a
			least = max(least, s.floor[j]/a)
		}
		for k := range traces {
			traces[k] = linalg.Dot(inverse, s.row(spectra, k))
		}
		gain, err := s.updateVolumes(volumes, traces, least)
		if err != nil {
			return err
		}
		if rule.done(gain) {
			break
		}
		scaleTo(volumes, 1/slices.Min(volumes), volumes)
	}
	for k, volume := range volumes {
		clip(s.row(variances, k), volume, shape, s.floor)
	}
	return nil
}

// startVolumes returns the volumes of the previous estimate relative to the smallest, or ones.
func (s *solver) startVolumes() []float64 {
	volumes := s.floats(len(s.moments))
	for k, f := range s.previous {
		volumes[k] = f.LogDet / float64(s.d)
	}
	smallest := slices.Min(volumes)
	for k, v := range volumes {
		volumes[k] = math.Exp(v - smallest)
	}
	return volumes
}

// updateVolumes sets λₖ = max(traces[k] / (d Nₖ), least), and returns the fall in the cost
// to second order.
func (s *solver) updateVolumes(volumes, traces []float64, least float64) (gain float64, err error) {
	for k, m := range s.moments {
		weight := float64(s.d) * m.Count
		volume := max(traces[k]/weight, least)
		if !linalg.IsPositive(volume) {
			return 0, &SingularError{k}
		}
		change := 2 * (volume - volumes[k]) / (volume + volumes[k])
		gain += weight * change * change / 2
		volumes[k] = volume
	}
	return gain, nil
}
