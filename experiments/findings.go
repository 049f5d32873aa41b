package experiments

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/experiments/internal/interval"
)

// mostTrends bounds the panels that get a sentence each.
const mostTrends = 4

// findings puts into words what a Summary or an Optimum shows of a metric.
func (l *layout) findings(m *Metric) (document.Finding, []standing) {
	finding := document.Finding{Topic: m.Label}
	if len(l.measured(m)) == 0 {
		finding.Text = "No cell has a value: the metric does not apply to these methods, or needs labels or held-out rows that the data lack."
		return finding, nil
	}
	if l.view.Kind == Summary && m.Better != "" {
		standings := l.standings(m)
		finding.Text = sentences(l.ranking(m), verdict(standings))
		return finding, standings
	}
	describe := l.trend
	if l.view.Kind == Optimum {
		describe = l.optimum
	}
	for _, panel := range l.panels[:min(len(l.panels), mostTrends)] {
		if len(l.panels) > 1 {
			finding.Text = sentences(finding.Text, "On "+panel.label+":")
		}
		finding.Text = sentences(finding.Text, describe(m, panel))
	}
	return finding, nil
}

// curve returns the ticks at which a series has a value, and the values.
func (l *layout) curve(m *Metric, panel, series *group) (ticks []string, values []float64) {
	for _, tick := range l.ticks {
		if r := l.result(m, setting{panel, tick}, series); r.N > 0 {
			ticks, values = append(ticks, tick), append(values, r.Value)
		}
	}
	return ticks, values
}

// trend says how each series moves along the axis.
func (l *layout) trend(m *Metric, panel *group) string {
	var said tally
	for _, series := range l.measured(m) {
		_, values := l.curve(m, panel, series)
		said.add(l.course(m, values), series.label)
	}
	text := "It is " + said.String() + "."
	if len(l.ticks) > 1 && l.positions != nil {
		text = fmt.Sprintf("As %s goes from %s to %s it %s.", l.view.X, l.ticks[0], last(l.ticks), &said)
	}
	if k := l.trueK(panel); m.countsK && k > 0 {
		text += fmt.Sprintf(" The true number is %d.", k)
	}
	return text
}

// course describes the values of one series. It says that they rise or fall only if they end
// at their two extremes.
func (l *layout) course(m *Metric, values []float64) string {
	moving := len(l.ticks) > 1 && l.positions != nil
	say := func(ifMoving, otherwise string) string {
		if moving {
			return ifMoving
		}
		return otherwise
	}
	if len(values) == 0 {
		return say("has no value", "unknown")
	}
	first, final := m.format(values[0]), m.format(last(values))
	low, high := m.format(slices.Min(values)), m.format(slices.Max(values))
	text := say("lies ", "") + "between " + low + " and " + high
	switch {
	case low == high:
		text = say("stays at ", "") + low
	case moving && first == low && final == high:
		text = "rises from " + low + " to " + high
	case moving && first == high && final == low:
		text = "falls from " + high + " to " + low
	}
	if len(values) < len(l.ticks) {
		text += ", where it has a value,"
	}
	return text
}

// optimum says where each series is best, and which is the best of all.
func (l *layout) optimum(m *Metric, panel *group) string {
	var said tally
	winner, top := "", math.NaN()
	for _, series := range l.measured(m) {
		ticks, values := l.curve(m, panel, series)
		if len(values) == 0 {
			continue
		}
		best := slices.MaxFunc(values, func(a, b float64) int { return cmp.Compare(m.merit(a), m.merit(b)) })
		i := slices.IndexFunc(values, func(v float64) bool { return m.format(v) == m.format(best) })
		claim := "at " + l.place(ticks[i])
		if i < len(values)-1 && !slices.ContainsFunc(values[i:], func(v float64) bool { return m.format(v) != m.format(best) }) {
			claim = "from " + l.place(ticks[i]) + " on"
		} else if i == len(values)-1 && l.positions != nil {
			claim += ", the last one tried,"
		}
		said.add(claim, series.label)
		if m.merit(best) > m.merit(top) {
			winner, top = series.label+" at "+l.place(ticks[i]), best
		}
	}
	if winner == "" {
		return "No cell has a value."
	}
	return fmt.Sprintf("It is best %s. The best of all is %s, with %s.", &said, winner, m.format(top))
}

// ranking orders the methods: by their mean over the settings or, for a metric with heavy
// tails, by their worst.
func (l *layout) ranking(m *Metric) string {
	type entry struct {
		label   string
		value   float64
		lacking int // settings without a value
	}
	settings := l.settings()
	entries := collect(l.measured(m), func(series *group) entry {
		var values []float64
		for _, s := range settings {
			if r := l.result(m, s, series); r.N > 0 {
				values = append(values, r.Value)
			}
		}
		e := entry{series.label, interval.Mean(values).Value, len(settings) - len(values)}
		if m.Statistic == Median && len(values) > 0 {
			e.value = slices.MinFunc(values, func(a, b float64) int { return cmp.Compare(m.merit(a), m.merit(b)) })
		}
		return e
	})
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(a.lacking-b.lacking, cmp.Compare(m.merit(b.value), m.merit(a.value)))
	})
	var said tally
	for _, e := range entries {
		claim := m.format(e.value)
		if e.lacking > 0 && e.lacking < len(settings) {
			claim += fmt.Sprintf(", with no value in %s,", plural(e.lacking, "setting"))
		}
		said.add(claim, e.label)
	}
	switch {
	case len(settings) == 1:
		return fmt.Sprintf("Best first: %s.", &said)
	case m.Statistic == Median:
		return fmt.Sprintf("In the worst of the %d settings, best first: %s.", len(settings), &said)
	}
	return fmt.Sprintf("Averaged over the %d settings, best first: %s.", len(settings), &said)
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
	differences := collect(indices(len(a.values)), func(i int) float64 { return m.merit(a.values[i]) - m.merit(b.values[i]) })
	if m.Statistic == Mean && a.N == len(a.values) && b.N == a.N {
		return interval.Mean(differences).Low > 0
	}
	return interval.MostlyPositive(differences)
}

// verdict says where the methods in focus lose.
func verdict(standings []standing) string {
	var parts, unbeaten []string
	for _, st := range standings[:min(len(standings), mostClaims)] {
		switch {
		case st.beaten > 0:
			parts = append(parts, fmt.Sprintf("%s is beaten in %d of %s, by most at %s: %s against %s for %s.",
				st.method, st.beaten, plural(st.settings, "setting"), st.where, st.ours, st.theirs, st.rival))
		case st.behind > 0:
			parts = append(parts, fmt.Sprintf("%s trails in %d of %s, within chance (%s against %s at most).",
				st.method, st.behind, plural(st.settings, "setting"), st.ours, st.theirs))
		default:
			unbeaten = append(unbeaten, st.method)
		}
	}
	if len(unbeaten) > 0 {
		parts = append(parts, fmt.Sprintf("No rival is ever ahead of %s.", list(unbeaten)))
	}
	return strings.Join(parts, " ")
}
