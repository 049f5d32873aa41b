package experiments

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/lists"
)

// Bounds on what is put into words. The tables have the rest.
const (
	mostPanelsTold = 4
	mostTrends     = 6
)

// findings puts into words what a view with an axis shows of a metric.
func (l *layout) findings(m *Metric) (text string) {
	switch measured := l.measured(m); {
	case len(measured) == 0:
		text = "No cell has a value: the fits failed, or the metric does not apply to these methods, or it needs labels or held-out rows that the data lack."
	case l.view.Kind == Optimum:
		text = l.byPanel(m, l.optimum)
	case l.view.Kind == Summary && m.Better != "":
		text = l.ranking(m)
	case l.positions == nil && len(l.panels) == 1 && len(l.ticks) <= mostPanelsTold && len(measured) > 1:
		text = l.byTick(m)
	case len(measured)*len(l.panels) > mostTrends:
		text = l.extremes(m)
	default:
		text = l.byPanel(m, l.trend)
	}
	return text
}

// byPanel joins what there is to say of the first few panels.
func (l *layout) byPanel(m *Metric, describe func(*Metric, *group) string) (text string) {
	if len(l.panels) == 1 {
		return capitalised(describe(m, l.panels[0]))
	}
	for _, panel := range l.panels[:min(len(l.panels), mostPanelsTold)] {
		text = sentences(text, "On "+panel.label+", "+describe(m, panel))
	}
	return text
}

// on makes a sentence of a claim about one setting, and names that if there are others.
func (l *layout) on(s setting, claim string) string {
	if len(l.data) == 1 && len(l.settings()) == 1 {
		return capitalised(claim)
	}
	return "On " + l.describe(s) + ", " + claim
}

// byTick gives the values in each setting.
func (l *layout) byTick(m *Metric) (text string) {
	for _, s := range l.settings() {
		said := l.tally()
		for _, series := range l.measured(m) {
			said.add(m.format(l.result(m, s, series).Value), series.label)
		}
		text = sentences(text, l.on(s, fmt.Sprintf("it is %s.", &said)))
	}
	return text
}

// extremes says where the metric is lowest and highest, and whom the settings leave unmoved.
func (l *layout) extremes(m *Metric) string {
	type mark struct {
		value float64
		where string
	}
	var marks []mark
	var steady []string
	for _, series := range l.measured(m) {
		seen := map[string]bool{}
		for _, s := range l.settings() {
			r := l.result(m, s, series)
			if seen[m.format(r.Value)] = true; r.N > 0 {
				marks = append(marks, mark{r.Value, series.label + " at " + l.describe(s)})
			}
		}
		if len(seen) == 1 {
			steady = append(steady, series.label)
		}
	}
	byValue := func(a, b mark) int { return cmp.Compare(a.value, b.value) }
	low, high := slices.MinFunc(marks, byValue), slices.MaxFunc(marks, byValue)
	located := func(end mark) string {
		if slices.ContainsFunc(marks, func(other mark) bool { return other != end && m.format(other.value) == m.format(end.value) }) {
			end.where += ", among others"
		}
		return m.format(end.value) + " (" + end.where + ")"
	}
	text := fmt.Sprintf("It runs from %s to %s.", located(low), located(high))
	if len(steady) > 0 && len(steady) <= mostClaims && len(l.settings()) > 1 {
		text += " It is the same in every setting for " + list(steady) + "."
	}
	return text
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
	said := l.tally()
	for _, series := range l.measured(m) {
		_, values := l.curve(m, panel, series)
		said.add(l.course(m, values), series.label)
	}
	text := "it is " + said.String() + "."
	if len(l.ticks) > 1 && l.positions != nil {
		text = fmt.Sprintf("from %s to %s it %s.", l.place(l.ticks[0]), last(l.ticks), &said)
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
	said := l.tally()
	winner, top := "", math.NaN()
	for _, series := range l.measured(m) {
		ticks, values := l.curve(m, panel, series)
		if len(values) == 0 {
			continue
		}
		best := slices.MaxFunc(values, func(a, b float64) int { return cmp.Compare(m.merit(a), m.merit(b)) })
		ties := slices.DeleteFunc(lists.UpTo(len(values)), func(i int) bool { return m.format(values[i]) != m.format(best) })
		i := ties[0]
		claim := "at " + l.place(list(lists.Pick(ticks, ties)))
		if len(ties) > 1 && len(ties) == len(values)-i {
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
		return "no cell has a value."
	}
	if len(l.measured(m)) == 1 {
		return fmt.Sprintf("it is best %s, with %s.", &said, m.format(top))
	}
	return fmt.Sprintf("it is best %s. The best of all is %s, with %s.", &said, winner, m.format(top))
}
