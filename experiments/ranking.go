package experiments

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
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

// A standing says how a method in focus does against those that are not, on one metric.
type standing struct {
	method, metric string
	settings       int // in which there is something to compare
	behind, beaten int // in which some rival is better; and better beyond chance
	ahead          int // in which it is better than every rival, beyond chance

	// The widest gap, among those beyond chance if there are any.
	where, ours, rival, theirs string
	gap                        float64
}

func (l *layout) standings(m *Metric) (all []standing) {
	measured := l.measured(m)
	rivals := slices.DeleteFunc(slices.Clone(measured), l.inFocus)
	for _, series := range measured {
		if !l.inFocus(series) {
			continue
		}
		st := standing{method: series.label, metric: m.Label}
		for _, s := range l.settings() {
			others := collect(rivals, func(rival *group) result { return l.result(m, s, rival) })
			others = slices.DeleteFunc(others, func(r result) bool { return !r.counts() })
			if own := l.result(m, s, series); own.counts() && len(others) > 0 {
				st.add(m, l.describe(s), own, others)
			}
		}
		if st.settings > 0 {
			all = append(all, st)
		}
	}
	return all
}

// add compares one setting.
func (st *standing) add(m *Metric, where string, own result, rivals []result) {
	st.settings++
	if !slices.ContainsFunc(rivals, func(rival result) bool { return !m.beats(own, rival) }) {
		st.ahead++
	}
	better := slices.DeleteFunc(slices.Clone(rivals), func(rival result) bool { return !m.exceeds(rival, own) })
	if len(better) == 0 {
		return
	}
	st.behind++
	if surely := slices.DeleteFunc(slices.Clone(better), func(rival result) bool { return !m.beats(rival, own) }); len(surely) > 0 {
		if better, st.beaten = surely, st.beaten+1; st.beaten == 1 {
			st.where = "" // forget the gaps that may be chance
		}
	} else if st.beaten > 0 {
		return
	}
	best := slices.MaxFunc(better, func(a, b result) int { return cmp.Compare(m.merit(a.Value), m.merit(b.Value)) })
	if gap := m.merit(best.Value) - m.merit(own.Value); st.where == "" || gap > st.gap {
		st.where, st.ours, st.rival, st.theirs, st.gap = where, m.format(own.Value), best.series.label, m.format(best.Value), gap
	}
}

// exceeds reports whether a's estimate is better than b's by enough to show in a table.
func (m *Metric) exceeds(a, b result) bool {
	return m.merit(a.Value) > m.merit(b.Value) && m.format(a.Value) != m.format(b.Value)
}

// beats reports whether a is also better beyond chance, by a two-sided test at 5% on the seeds
// in pairs: Student's t for a mean, and otherwise, or if some fits failed, the sign test.
func (m *Metric) beats(a, b result) bool {
	if !m.exceeds(a, b) {
		return false
	}
	differences := collect(lists.UpTo(len(a.values)), func(i int) float64 { return m.merit(a.values[i]) - m.merit(b.values[i]) })
	if m.Statistic == Mean && a.N == len(a.values) && b.N == a.N {
		return interval.Mean(differences).Low > 0
	}
	return interval.MostlyPositive(differences)
}

// verdict says where the methods in focus lose.
func (l *layout) verdict(standings []standing) (text string) {
	var beaten, behind, unbeaten []string
	for _, st := range standings[:min(len(standings), mostClaims)] {
		gap := fmt.Sprintf("%s against %s for %s", st.ours, st.theirs, st.rival)
		detail := func(count int) string {
			if st.settings == 1 {
				return fmt.Sprintf("%s (%s)", st.method, gap)
			}
			return fmt.Sprintf("%s in %d of %d settings (at worst %s, at %s)", st.method, count, st.settings, gap, st.where)
		}
		switch {
		case st.beaten > 0:
			beaten = append(beaten, detail(st.beaten))
		case st.behind > 0 && l.Seeds == 1:
			behind = append(behind, detail(st.behind))
		case st.behind > 0:
			behind = append(behind, st.method)
		default:
			unbeaten = append(unbeaten, st.method)
		}
	}
	if len(beaten) > 0 {
		text = "Beaten by a rival: " + strings.Join(beaten, "; ") + "."
	}
	if len(behind) > 0 && l.Seeds == 1 {
		text += " Behind a rival on this one seed: " + strings.Join(behind, "; ") + "."
	} else if len(behind) > 0 {
		text += " Behind a rival, but only within chance: " + list(behind) + "."
	}
	if len(unbeaten) > 0 {
		text += " Never behind a rival: " + list(unbeaten) + "."
	}
	return text
}
