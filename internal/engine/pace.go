package engine

import (
	"math"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/squarem"
)

// pace follows a run's latest iterations, to project what is still to gain and to leap
// ahead by SQUAREM. It extrapolates summaries, not
// parameters, so that the M-step restores every constraint and any rule can use it.
type pace struct {
	steps  int              // plain iterations since the last leap
	window [3]*pass.Summary // before and after the last two of them
	gains  [2]float64       // of those two

	leapGain float64 // of the last leap
	length   float64 // of that leap
	reach    squarem.Reach
	slowness float64 // a fading maximum of the unlimited lengths, which estimate 1/(1 - rate)
}

// stepped notes a plain iteration.
func (p *pace) stepped(from, to *pass.Summary, gain float64) {
	if p.steps++; p.steps == 1 {
		p.window[2] = from
	}
	p.window, p.gains = [3]*pass.Summary{p.window[1], p.window[2], to}, [2]float64{p.gains[1], gain}
}

// leapt notes the outcome of an extrapolation.
func (p *pace) leapt(kept bool, gain float64) {
	p.steps, p.leapGain = 0, gain
	p.reach.Judge(p.length, kept)
}

// remaining returns the gain still to come. Gains that shrink by the ratio ρ sum to
// gain ρ/(1-ρ). Just after a leap the fast directions dominate that ratio, so the leap's
// own estimate of the slowest one counts too. Without projection it is just the last gain.
func (p *pace) remaining(projected bool, slowness float64) float64 {
	if p.steps == 0 {
		return math.Inf(1)
	}
	gain := p.gains[1]
	if gain <= 0 || !projected {
		return max(gain, 0)
	}
	if p.steps < 2 || gain >= p.gains[0] {
		return math.Inf(1)
	}
	return max(gain*max(1, gain/(p.gains[0]-gain), p.slowness, slowness), p.leapGain)
}

// hope returns a generous bound on the gain from the given number of further steps.
func (p *pace) hope(steps int) float64 {
	if p.steps < 2 {
		return math.Inf(1)
	}
	gain := p.gains[1]
	if gain >= p.gains[0] {
		return hopeGrowth * float64(steps) * gain
	}
	return min(hopeGains*gain+hopeProjections*p.remaining(true, 0), float64(steps)*max(gain, p.leapGain))
}

// extrapolate returns the summary that a leap reaches, or nil if it is too early or the leap
// would be no longer than a plain step.
func (p *pace) extrapolate(model *Model) *pass.Summary {
	if p.steps < 2 {
		return nil
	}
	length := p.stepLength(model)
	p.slowness = max(length, p.slowness/2)
	for p.length = range squarem.Lengths(min(length, p.reach.Limit())) {
		if leap := combine(p.window, squarem.Factors(p.length)); leap != nil {
			return leap
		}
	}
	return nil
}

// stepLength returns |r|/|v| in a norm that is free of units and close to Fisher's.
func (p *pace) stepLength(model *Model) float64 {
	var path squarem.Path
	for k, c := range model.Scorer.Components {
		m0, m1, m2 := &p.window[0].Moments[k], &p.window[1].Moments[k], &p.window[2].Moments[k]
		if min(m0.Count, m1.Count, m2.Count) < 1e-100 {
			continue
		}
		d, root := len(c.Mean), math.Sqrt(m2.Count)
		path.Add(1/root, m0.Count, m1.Count, m2.Count)
		stride, whitenStride := linalg.DiagonalStride(m2.Scatter, d), linalg.DiagonalStride(c.Whiten, d)
		for j := range d {
			variance := m2.Scatter[j*stride] / m2.Count
			whiten := c.Whiten[j*whitenStride]
			variance = max(variance, 1/(whiten*whiten))
			path.Add(root/math.Sqrt(variance), m0.Mean[j]-m2.Mean[j], m1.Mean[j]-m2.Mean[j], 0)
			path.Add(root/variance, m0.Scatter[j*stride]/m0.Count, m1.Scatter[j*stride]/m1.Count, m2.Scatter[j*stride]/m2.Count)
		}
	}
	return path.Length()
}

// combine returns the weighted sum of three summaries, or nil if no rows could have it.
func combine(summaries [3]*pass.Summary, factors [3]float64) *pass.Summary {
	last := summaries[2]
	d := len(last.Moments[0].Mean)
	sum := pass.NewSummary(len(last.Moments), last.Moments[0])
	for i, s := range summaries {
		sum.Noise += factors[i] * s.Noise
	}
	possible := sum.Noise >= last.Noise/leapShrink
	for k := 0; k < len(last.Moments) && possible; k++ {
		m, latest := &sum.Moments[k], last.Moments[k]
		copy(m.Mean, latest.Mean)
		m.Add(latest, factors[2])
		m.Add(summaries[0].Moments[k], factors[0])
		m.Add(summaries[1].Moments[k], factors[1])
		if m.Count < latest.Count/leapShrink || shrinksTooFar(m.Scatter, latest.Scatter, d) {
			*m, possible = latest, latest.Count <= dyingShare*last.Moments[0].Count
		}
	}
	if !possible {
		sum.Release()
		return nil
	}
	return sum
}

// shrinksTooFar reports whether any column has lost most of its scatter.
func shrinksTooFar(scatter, before []float64, d int) bool {
	for j := 0; j < len(scatter); j += linalg.DiagonalStride(scatter, d) {
		if scatter[j] < before[j]/leapShrink {
			return true
		}
	}
	return false
}
