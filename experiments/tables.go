package experiments

import (
	"cmp"
	"math"
	"slices"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/internal/english"
)

// mostColumns is the most ticks that fit across a page.
const mostColumns = 9

// tables returns one table for each metric, or one for all if there is a single setting.
func (l *layout) tables(metrics []*Metric) []namedTable {
	if settings := l.settings(); len(settings) == 1 {
		t := document.Table{Caption: sentences(l.on(settings[0], "the results of each method."), l.estimation(metrics)), Header: []string{"Method"}, Labels: 1}
		t.Rows = collect(l.series, func(series *group) []document.Cell { return []document.Cell{{Text: series.label}} })
		for _, m := range metrics {
			t.Header = append(t.Header, m.Label)
			for i, cell := range l.column(m, settings[0], l.series) {
				t.Rows[i] = append(t.Rows[i], cell)
			}
		}
		return []namedTable{{Table: t}}
	}
	return collect(metrics, func(m *Metric) namedTable {
		t := l.tableByTick(m)
		if len(l.ticks) > max(mostColumns, len(l.series)) {
			t = l.tableBySeries(m)
		}
		t.Caption = sentences(m.Label+" by "+cmp.Or(l.view.XLabel, "data set")+".", l.estimation([]*Metric{m}))
		return namedTable{m.Name, t}
	})
}

// tableByTick has a column for each tick.
func (l *layout) tableByTick(m *Metric) document.Table {
	t := document.Table{Header: append([]string{"Method"}, l.ticks...), Labels: 1}
	t.Header[1] = l.place(l.ticks[0])
	measured := l.measured(m)
	for _, panel := range l.panels {
		rows := collect(measured, func(series *group) []document.Cell { return []document.Cell{{Text: series.label}} })
		for _, tick := range l.ticks {
			for i, cell := range l.column(m, setting{panel, tick}, measured) {
				rows[i] = append(rows[i], cell)
			}
		}
		if len(l.panels) > 1 {
			for i := range rows {
				rows[i] = slices.Insert(rows[i], 0, document.Cell{})
			}
			rows[0][0].Text = panel.label
		}
		t.Rows = append(t.Rows, rows...)
	}
	if len(l.panels) > 1 {
		t.Header, t.Labels = slices.Insert(t.Header, 0, "Data"), 2
	}
	return t
}

// tableBySeries has a row for each setting.
func (l *layout) tableBySeries(m *Metric) document.Table {
	measured := l.measured(m)
	t := document.Table{Header: append([]string{"Setting"}, collect(measured, func(g *group) string { return g.label })...), Labels: 1}
	for _, s := range l.settings() {
		t.Rows = append(t.Rows, append([]document.Cell{{Text: l.describe(s)}}, l.column(m, s, measured)...))
	}
	return t
}

// column returns the cells of one setting. In a Summary the best are marked, unless all tie.
func (l *layout) column(m *Metric, s setting, series []*group) []document.Cell {
	results := collect(series, func(g *group) result { return l.result(m, s, g) })
	best := slices.MaxFunc(results, func(a, b result) int { return cmp.Compare(m.merit(a.Value), m.merit(b.Value)) })
	ranked := l.view.Kind == Summary && m.Better != "" && slices.ContainsFunc(results, func(r result) bool { return r.counts() && m.exceeds(best, r) })
	return collect(results, func(r result) document.Cell {
		cell := l.cell(m, r)
		cell.Best = ranked && r.hasValue() && !m.exceeds(best, r)
		return cell
	})
}

func (l *layout) cell(m *Metric, r result) document.Cell {
	switch {
	case r.N == 0 && r.counts():
		return document.Cell{Text: "failed"}
	case r.N == 0:
		return document.Cell{Text: "–"}
	}
	cell := document.Cell{Text: m.format(r.Value), Interval: bracketed(r.Estimate, m.format)}
	if r.N < l.Seeds {
		cell.Remark = "(" + english.Count(r.N, "seed") + ")"
	}
	return cell
}

// bracketed returns an interval, or nothing if there is none or it is too narrow to show.
func bracketed(e interval.Estimate, format func(float64) string) string {
	if low, high := format(e.Low), format(e.High); !math.IsNaN(e.Low) && low != high {
		return "[" + low + ", " + high + "]"
	}
	return ""
}

func textRow(texts ...string) []document.Cell {
	return collect(texts, func(text string) document.Cell { return document.Cell{Text: text} })
}
