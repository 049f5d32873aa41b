package priors

import "math"

// shortestLeap is the least length, in plain steps, for which a leap repays its trial.
const shortestLeap = 3

// Leap extrapolates three priors, each improved from the one before, to where they are
// heading (SQUAREM; Varadhan and Roland 2008). It reports false if they converge fast as it
// is, or if no proper prior lies ahead. Unlike Improve it may lose, so the caller must check.
// The length is at most limit plain steps.
func (h Hyperprior) Leap(path [3]NormalWishart, limit float64) (NormalWishart, bool) {
	last := path[2]
	if !h.Scale {
		return last, false // β₀ alone converges fast
	}
	w := last.Precision
	least := w.form.MinDof(w.d)
	var points [3][]float64
	units := w.scaleUnits()
	for i, p := range path {
		points[i] = append(make([]float64, 0, 2+len(units)), math.Log(p.MeanPrecision), math.Log(p.Precision.dof-least))
		for j, unit := range units {
			points[i] = append(points[i], p.Precision.scale[j]/unit)
		}
	}
	var first, second float64
	for j := range points[0] {
		r, v := points[1][j]-points[0][j], points[2][j]-2*points[1][j]+points[0][j]
		first, second = first+r*r, second+v*v
	}
	for a := min(math.Sqrt(first/second), limit); a >= shortestLeap; a /= 3 {
		// How far coordinate j goes beyond the last prior: exactly 0 if it is not learned.
		beyond := func(j int) float64 {
			return (1-a)*(1-a)*(points[0][j]-points[2][j]) + 2*a*(1-a)*(points[1][j]-points[2][j])
		}
		scale := make([]float64, len(units))
		for j, unit := range units {
			scale[j] = w.scale[j] + unit*beyond(2+j)
		}
		ahead, err := newWishart(w.form, w.d, w.dof+(w.dof-least)*math.Expm1(beyond(1)), scale)
		if err == nil && h.allows(ahead) && math.Abs(beyond(0)) < 5 && math.Abs(beyond(1)) < 5 {
			last.MeanPrecision, last.Precision = last.MeanPrecision*math.Exp(beyond(0)), ahead
			return last, true
		}
	}
	return last, false
}

// scaleUnits returns √(ΨᵢᵢΨⱼⱼ) for each stored entry of the scale.
func (w *Wishart) scaleUnits() []float64 {
	if len(w.scale) == w.d {
		return w.scale
	}
	units := make([]float64, len(w.scale))
	for i := range w.d {
		for j := range w.d {
			units[i*w.d+j] = math.Sqrt(w.scale[i*w.d+i]) * math.Sqrt(w.scale[j*w.d+j])
		}
	}
	return units
}
