package experiments

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/internal/english"
)

// ranking orders the methods: by their mean over the settings or, for a metric with heavy
// tails, by their worst. Those whose failures leave gaps come last.
func (l *layout) ranking(m *Metric) string {
	type entry struct {
		label   string
		value   float64
		lacking int // settings without a value
		failed  int // fits that are left out
	}
	measured := l.measured(m)
	settings := slices.DeleteFunc(l.settings(), func(s setting) bool {
		return !slices.ContainsFunc(measured, func(series *group) bool { return l.result(m, s, series).counts() })
	})
	entries := collect(measured, func(series *group) entry {
		e := entry{label: series.label}
		var values []float64
		for _, s := range settings {
			r := l.result(m, s, series)
			if e.failed += min(r.failed, len(r.values)-r.N); r.N > 0 {
				values = append(values, r.Value)
			}
		}
		e.value, e.lacking = interval.Mean(values).Value, len(settings)-len(values)
		if m.Statistic == Median && len(values) > 0 {
			e.value = slices.MinFunc(values, func(a, b float64) int { return cmp.Compare(m.merit(a), m.merit(b)) })
		}
		return e
	})
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(a.lacking-b.lacking, cmp.Compare(m.merit(b.value), m.merit(a.value)))
	})
	said := l.tally()
	for _, e := range entries {
		switch {
		case e.lacking == len(settings):
			said.add("no value", e.label)
			continue
		case e.lacking > 0:
			e.label += fmt.Sprintf(" (no value in %s)", english.Count(e.lacking, "setting"))
		case e.failed > 0:
			e.label += " (without its failed fits)"
		}
		said.add(m.format(e.value), e.label)
	}
	order := "best first: " + said.String() + "."
	if len(said.claims) == 1 && entries[0].lacking < len(settings) {
		order = "it is " + said.String() + "."
	}
	switch {
	case len(settings) == 1:
		return l.on(settings[0], order)
	case m.Statistic == Median:
		return fmt.Sprintf("In each method's worst of the %d settings, %s", len(settings), order)
	}
	return fmt.Sprintf("Averaged over the %d settings, %s", len(settings), order)
}
