package covariance

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
)

// fitEqualVolumes sets vₖⱼ = ωₖⱼ/μₖ, where the μₖ sum to N and make every Πⱼ vₖⱼ the same.
// Off the floor, μₖ is proportional to the geometric mean of ωₖ.
func (s *solver) fitEqualVolumes(variances, spectra []float64) {
	divisors := s.floats(len(s.moments))
	for k := range divisors {
		divisors[k] = linalg.LogProduct(s.row(spectra, k))
	}
	s.divisorsOfLogDets(divisors)
	aboveFloor := true
	for k, divisor := range divisors {
		v := s.row(variances, k)
		scaleTo(v, 1/divisor, s.row(spectra, k))
		for j, f := range s.floor {
			aboveFloor = aboveFloor && v[j] >= f && v[j] <= math.MaxFloat64
		}
	}
	if aboveFloor || !s.hasFloor {
		return
	}

	profiles := make([]profile, len(s.moments))
	for k, m := range s.moments {
		// The ridge is lost in the floor unless μₖ < guard Nₖ. There it stops a flat
		// component from making up its volume with an overflow.
		spectrum := s.row(variances, k)
		copy(spectrum, s.row(spectra, k))
		linalg.AddScaled(spectrum, guard*m.Count, s.floor)
		profiles[k] = newProfile(s.floats(s.d), spectrum, s.floor, 0)
	}
	balanceVolumes(divisors, profiles, s.total)
	for k, divisor := range divisors {
		s.guarded[k] = s.guarded[k] || divisor < guard*s.moments[k].Count
		clip(s.row(variances, k), 1/divisor, s.row(variances, k), s.floor)
	}
}

// divisorsOfLogDets replaces each log|Sₖ| with μₖ = N |Sₖ|^(1/d) / Σₗ |Sₗ|^(1/d).
func (s *solver) divisorsOfLogDets(values []float64) {
	var sum float64
	for k, logDet := range values {
		values[k] = math.Exp(logDet / float64(s.d))
		sum += values[k]
	}
	scaleTo(values, s.total/sum, values)
}

// A profile gives the log determinant t of a component whose variances are
// max(ωⱼ/μ, floorⱼ):
//
//	t = base + Σⱼ max(0, log(ωⱼ/floorⱼ) - log μ)
type profile struct {
	base      float64   // t with every variance on the floor
	logRatios []float64 // log(ωⱼ/floorⱼ), ascending
}

// newProfile builds a profile in dst. offset is the log determinant at unit variances.
func newProfile(dst, spectrum, floor []float64, offset float64) profile {
	for j, f := range floor {
		dst[j] = math.Log(spectrum[j] / f)
	}
	slices.Sort(dst)
	return profile{base: offset + linalg.LogProduct(floor), logRatios: dst}
}

// logDivisor returns the log μ that gives t, and how many variances then clear the floor.
func (p profile) logDivisor(t float64) (logDivisor float64, free int) {
	sum := p.base - t
	logDivisor = math.Inf(-1)
	for _, r := range slices.Backward(p.logRatios) {
		if r <= logDivisor {
			break
		}
		sum += r
		free++
		logDivisor = sum / float64(free)
	}
	return logDivisor, max(free, 1)
}

// balanceVolumes finds the common log determinant t at which Σ μₖ(t) = total, or else the
// lowest one, and sets divisors to the μₖ. As log Σ μₖ(t) is convex and falling, Newton's
// method climbs to the root without overshooting.
func balanceVolumes(divisors []float64, profiles []profile, total float64) {
	t := math.Inf(-1)
	for _, p := range profiles {
		t = max(t, p.base)
	}
	for range 100 {
		var sum, slope float64
		for k, p := range profiles {
			logDivisor, free := p.logDivisor(t)
			divisors[k] = math.Exp(logDivisor)
			sum += divisors[k]
			slope += divisors[k] / float64(free)
		}
		step := math.Log(sum/total) * sum / slope
		if !(step > 1e-14*(1+math.Abs(t))) {
			return
		}
		t += step
	}
}
