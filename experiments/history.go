package experiments

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/gmm/gmm/fit"
)

// A step is a run after one iteration.
type step struct {
	objective float64
	counts    []float64
	values    []float64 // of the traced metrics
}

// A history holds the steps of each run of a fit.
type history map[int][]step

// add measures an iteration. A metric is NaN where the parameters are too near to singular for it.
func (h history) add(ctx context.Context, p fit.Progress, sample *Sample, traced []*Metric) error {
	s := step{objective: p.Objective, counts: slices.Clone(p.Counts), values: slices.Repeat([]float64{math.NaN()}, len(traced))}
	if len(traced) > 0 && p.Mixture != nil {
		if m, err := p.Mixture(); err == nil {
			if trial, err := newTrial(ctx, sample, &fit.Outcome{Mixture: m, Trace: []float64{p.Objective}}); err == nil {
				for i, metric := range traced {
					s.values[i], _ = metric.measure(ctx, trial)
				}
			}
		}
	}
	steps := h[p.Run]
	if p.Iteration > 0 && p.Iteration <= len(steps) { // the run began its trace again
		steps = steps[:p.Iteration-1]
	}
	h[p.Run] = append(steps, s)
	return ctx.Err()
}

// winner returns the steps of the run that ended nearest to the result, or of the first run if
// the fit failed.
func (h history) winner(t *Trial) []step {
	if len(h) == 0 {
		return nil
	}
	runs := slices.Sorted(maps.Keys(h))
	if t == nil || len(t.outcome().Trace) == 0 {
		return h[runs[0]]
	}
	gap := func(run int) float64 { return math.Abs(last(h[run]).objective - last(t.outcome().Trace)) }
	best := runs[0]
	for _, run := range runs {
		if gap(run) < gap(best) {
			best = run
		}
	}
	return h[best]
}

// followObjective fills in the metrics that only a finished fit has, but that move with its
// objective. The steps end at the fit's own value.
func followObjective(ctx context.Context, steps []step, t *Trial, traced []*Metric) {
	if t == nil || len(t.outcome().Trace) == 0 {
		return
	}
	for i, m := range traced {
		slope, follows := m.perObjective[t.outcome().Method]
		if !follows {
			continue
		}
		final, _ := m.measure(ctx, t) // an error gives NaN
		for _, s := range steps {
			s.values[i] = final + slope*(s.objective-last(t.outcome().Trace))
		}
	}
}
