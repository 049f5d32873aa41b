package experiments

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/internal/lists"
)

// values returns a metric at each seed.
func (d *design) values(data, method int, metric string) []float64 {
	i := slices.Index(d.metricNames(), metric)
	return collect(lists.UpTo(d.Seeds), func(replicate int) float64 { return d.cellAt(data, replicate, method).Values[i] })
}

// A layout arranges the results of a view: data sets are panels, methods are series, and one
// parameter of either runs along the horizontal axis.
type layout struct {
	*design
	view           View
	brief          bool // see reporter
	panels, series []*group
	ticks          []string  // the values of the parameter
	positions      []float64 // the same as numbers, or nil if some are not
}

// A group is the variants that differ only in the parameter on the axis.
type group struct {
	label  string
	byTick map[string]int // the index of each
	only   int            // the index of the one variant if it lacks the parameter, or -1
}

func (g *group) at(tick string) (int, bool) {
	i, ok := g.byTick[tick]
	if g.only >= 0 {
		return g.only, true
	}
	return i, ok
}

func (d *design) layout(v View) *layout {
	l := &layout{design: d, view: v}
	values := map[string]any{}
	l.panels = l.groups(collect(d.data, func(v dataVariant) variant { return v.variant }), v.Data, values)
	l.series = l.groups(collect(d.methods, func(v methodVariant) variant { return v.variant }), v.Methods, values)
	if v.X == "" && v.Kind.hasX() { // the data sets take the axis
		all := &group{byTick: map[string]int{}, only: -1}
		for _, panel := range l.panels {
			l.ticks, all.byTick[panel.label] = append(l.ticks, panel.label), panel.only
		}
		l.panels = []*group{all}
	}
	if !v.Kind.hasX() {
		l.ticks = []string{""} // each panel is one setting
	}
	for _, panel := range l.panels {
		if len(v.Data) == 1 && len(l.panels) > 1 { // the name would tell none apart
			panel.label = strings.TrimPrefix(panel.label, v.Data[0]+", ")
		}
	}
	position := func(tick string) float64 { x, _ := number(values[tick]); return x }
	if !slices.ContainsFunc(l.ticks, func(tick string) bool { _, ok := number(values[tick]); return !ok }) {
		slices.SortStableFunc(l.ticks, func(a, b string) int { return cmp.Compare(position(a), position(b)) })
		l.positions = collect(l.ticks, position)
	}
	return l
}

// groups gathers the variants with the given names, in that order, and adds their ticks.
func (l *layout) groups(variants []variant, names []string, values map[string]any) (groups []*group) {
	byName := map[string][]int{}
	for i, v := range variants {
		byName[v.name] = append(byName[v.name], i)
	}
	for _, name := range names {
		byLabel := map[string]*group{}
		for _, i := range byName[name] {
			label := variants[i].label(l.view.X)
			if byLabel[label] == nil {
				byLabel[label] = &group{label: label, byTick: map[string]int{}, only: -1}
				groups = append(groups, byLabel[label])
			}
			value, varies := variants[i].point()[l.view.X]
			if !varies {
				byLabel[label].only = i
				continue
			}
			tick := show(value)
			if _, seen := values[tick]; !seen {
				l.ticks, values[tick] = append(l.ticks, tick), value
			}
			byLabel[label].byTick[tick] = i
		}
	}
	return groups
}

// A setting is a place at which the methods are compared.
type setting struct {
	panel *group
	tick  string
}

func (l *layout) settings() (all []setting) {
	for _, panel := range l.panels {
		flat := l.isFlat(panel)
		for i, tick := range l.ticks {
			if _, ok := panel.at(tick); ok && (i == 0 || !flat) {
				all = append(all, setting{panel, tick})
			}
		}
	}
	return all
}

// isFlat reports whether a panel has the same cells at every tick, and so is only one setting.
func (l *layout) isFlat(panel *group) bool {
	return panel.only >= 0 && !slices.ContainsFunc(l.series, func(series *group) bool { return series.only < 0 })
}

// place names a tick in a sentence.
func (l *layout) place(tick string) string {
	if l.view.X == "" {
		return tick
	}
	return l.view.X + " = " + tick
}

func (l *layout) describe(s setting) string {
	switch {
	case l.isFlat(s.panel):
		return s.panel.label
	case len(l.panels) > 1:
		return s.panel.label + ", " + l.place(s.tick)
	}
	return l.place(s.tick)
}

// A result is one method's metric in one setting.
type result struct {
	interval.Estimate
	series *group
	values []float64 // by seed; nil if the method does not run there
	failed int       // how many of the seeds
}

func (l *layout) result(m *Metric, s setting, series *group) result {
	data, hasData := s.panel.at(s.tick)
	method, hasMethod := series.at(s.tick)
	r := result{series: series}
	if hasData && hasMethod {
		r.values = l.values(data, method, m.Name)
		for replicate := range l.Seeds {
			r.failed += lists.OneIf(l.cellAt(data, replicate, method).Error != "")
		}
	}
	r.Estimate = m.estimate(r.values)
	return r
}

func (r result) hasValue() bool { return r.N > 0 }

// counts reports whether the result has a value, or lacks one because its fits failed.
func (r result) counts() bool { return r.hasValue() || r.failed > 0 && r.failed == len(r.values) }

// measured returns the series that have the metric, or lack it because their fits failed. It
// returns none if no cell has a value.
func (l *layout) measured(m *Metric) []*group {
	settings := l.settings()
	somewhere := func(series *group, holds func(result) bool) bool {
		return slices.ContainsFunc(settings, func(s setting) bool { return holds(l.result(m, s, series)) })
	}
	if !slices.ContainsFunc(l.series, func(series *group) bool { return somewhere(series, result.hasValue) }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.series), func(series *group) bool { return !somewhere(series, result.counts) })
}

// trueK returns the true number of clusters if it is known and the same throughout a panel.
func (l *layout) trueK(panel *group) int {
	var all []int
	for _, tick := range l.ticks {
		for replicate := range l.Seeds {
			if data, ok := panel.at(tick); ok {
				all = append(all, l.drawAt(data, replicate).Components)
			}
		}
	}
	if all = slices.Compact(all); len(all) == 1 {
		return all[0]
	}
	return 0
}
