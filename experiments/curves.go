package experiments

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
)

// The most that one figure can show. Past these a view has only its tables.
const (
	mostPanels = 24
	mostSeries = 27
)

// summaryExhibit shows a Summary or an Optimum.
func (l *layout) summaryExhibit() exhibit {
	var e exhibit
	var drawn []*Metric
	for _, m := range l.metricsOf(l.view) {
		finding, standings := l.findings(m)
		e.findings, e.standings = append(e.findings, finding), append(e.standings, standings...)
		if len(l.measured(m)) > 0 {
			drawn = append(drawn, m)
		}
	}
	if len(drawn) == 0 {
		return e
	}
	e.tables, e.caption = l.tables(drawn), l.estimation(drawn)
	if e.err = l.checkRoom(len(drawn) * len(l.panels)); e.err != nil {
		return e
	}
	var panels []figure.Panel
	for _, m := range drawn {
		for _, panel := range l.panels {
			panels = append(panels, l.summaryPanel(m, panel))
		}
	}
	e.figure, e.err = l.lines(panels)
	return e
}

func (l *layout) checkRoom(panels int) error {
	if panels > mostPanels || len(l.series) > mostSeries {
		return fmt.Errorf("%s of %d series are too many to read, the most being %d and %d; choose some in a view",
			plural(panels, "panel"), len(l.series), mostPanels, mostSeries)
	}
	return nil
}

// lines draws panels, with a column for each data set if there are a few.
func (l *layout) lines(panels []figure.Panel) (*figure.Figure, error) {
	f, err := figure.Lines(panels...)
	if n := len(l.panels); err == nil && n > 1 && n <= 3 {
		f.Columns = n
	}
	return f, err
}

// estimation says what the numbers of a figure or a table are.
func (l *layout) estimation(metrics []*Metric) string {
	if l.Seeds == 1 {
		return "One seed."
	}
	kinds := slices.Compact(slices.Sorted(slices.Values(collect(metrics, func(m *Metric) string { return string(m.Statistic) + "s" }))))
	return fmt.Sprintf("The values are %s over %d seeds, with 95%% intervals.", list(kinds), l.Seeds)
}

func (l *layout) titleOf(panel *group) string {
	if len(l.panels) == 1 {
		return ""
	}
	return panel.label
}

func (m *Metric) axis() figure.Axis {
	if m.Statistic == Share {
		return figure.Axis{Label: m.Label, Min: -0.04, Max: 1.04}
	}
	return figure.Axis{Label: m.Label, Log: m.Log}
}

// logarithmicSpan is the ratio of its ends from which a parameter gets a logarithmic axis.
const logarithmicSpan = 16

func (l *layout) xAxis() figure.Axis {
	if l.positions == nil {
		return figure.Axis{Label: l.view.X, Categories: l.ticks}
	}
	x := l.positions
	evenlySpaced := len(x) > 2 && x[1]-x[0] == x[len(x)-1]-x[len(x)-2]
	return figure.Axis{Label: l.view.X, Log: x[0] > 0 && last(x) >= logarithmicSpan*x[0] && !evenlySpaced}
}

func (l *layout) summaryPanel(m *Metric, panel *group) figure.Panel {
	p := figure.Panel{Title: l.titleOf(panel), X: l.xAxis(), Y: m.axis()}
	if k := l.trueK(panel); m.countsK && k > 0 {
		p.References = []figure.Reference{{Name: "true K", Y: float64(k)}}
	}
	for _, series := range l.measured(m) {
		s := figure.Series{Name: series.label}
		for i, tick := range l.ticks {
			r := l.result(m, setting{panel, tick}, series)
			if r.values == nil {
				continue
			}
			x := float64(i)
			if l.positions != nil {
				x = l.positions[i]
			}
			s.X, s.Y, s.Low, s.High = append(s.X, x), append(s.Y, r.Value), append(s.Low, r.Low), append(s.High, r.High)
		}
		p.Series = append(p.Series, s)
	}
	return p
}

// mostColumns is the most ticks that fit across a page.
const mostColumns = 9

// tables returns one table for each metric, or one for all if there is a single setting.
func (l *layout) tables(metrics []*Metric) []namedTable {
	if settings := l.settings(); len(settings) == 1 {
		t := document.Table{Caption: sentences("On "+l.describe(settings[0])+".", l.estimation(metrics)), Header: []string{"Method"}, Labels: 1}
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
		t.Caption = sentences(m.Label+" by "+cmp.Or(l.view.X, "data set")+".", l.estimation([]*Metric{m}))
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
		for i := 0; i < len(rows) && len(l.panels) > 1; i++ {
			rows[i] = slices.Insert(rows[i], 0, document.Cell{})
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
		switch {
		case r.N == 0 && r.counts():
			return document.Cell{Text: "failed"}
		case r.N == 0:
			return document.Cell{Text: "–"}
		}
		cell := document.Cell{Text: m.format(r.Value), Best: ranked && !m.exceeds(best, r)}
		if low, high := m.format(r.Low), m.format(r.High); !math.IsNaN(r.Low) && low != high {
			cell.Remark = "[" + low + ", " + high + "]"
		}
		if r.N < l.Seeds {
			cell.Remark = sentences(cell.Remark, fmt.Sprintf("n = %d", r.N))
		}
		return cell
	})
}

// nearBest is how far below the best value a seed still counts as having reached it. It suits
// log-likelihoods and criteria, which are in nats.
const nearBest = 0.5

// spreadExhibit shows a Spread.
func (l *layout) spreadExhibit() exhibit {
	e := exhibit{caption: fmt.Sprintf("Each method's %d seeds, from its best to its worst, by how far they end from the best value that any method found.", l.Seeds)}
	var panels []figure.Panel
	for _, m := range l.metricsOf(l.view) {
		finding := document.Finding{Topic: m.Label}
		t := document.Table{Caption: m.Label + ": the shortfall from the best value found.", Labels: 2,
			Header: []string{"Data", "Method", fmt.Sprintf("Within %g", nearBest), "Median", "Worst", "No value"}}
		for _, panel := range l.panels {
			p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "share of seeds"}, Y: figure.Axis{Label: m.Label + " below the best"}}
			var said tally
			for i, gaps := range l.shortfalls(m, panel.only) {
				share := func(i int) float64 { return float64(i) / float64(l.Seeds) }
				reached, _ := slices.BinarySearch(gaps, nearBest)
				label, worst := l.series[i].label, math.NaN()
				if len(gaps) > 0 {
					worst = last(gaps)
				}
				said.add(percent(share(reached)), label)
				p.Series = append(p.Series, figure.Series{Name: label, X: collect(indices(len(gaps) + 1)[1:], share), Y: gaps})
				t.Rows = append(t.Rows, textRow(panel.label, label, percent(share(reached)),
					rounded(statistics[Median](gaps).Value), rounded(worst), fmt.Sprint(l.Seeds-len(gaps))))
			}
			panels = append(panels, p)
			finding.Text = sentences(finding.Text, fmt.Sprintf("On %s, the share of seeds within %g of the best is %s.", panel.label, nearBest, &said))
		}
		e.findings, e.tables = append(e.findings, finding), append(e.tables, namedTable{m.Name, t})
	}
	if e.err = l.checkRoom(len(panels)); e.err == nil {
		e.figure, e.err = l.lines(panels)
	}
	return e
}

// shortfalls returns for each series, in ascending order, how far its seeds fall short of the
// best value that any method found on the same rows, to two decimals.
func (l *layout) shortfalls(m *Metric, data int) [][]float64 {
	merits := collect(l.series, func(series *group) []float64 { return collect(l.values(data, series.only, m.Name), m.merit) })
	best := map[string]float64{} // by the hash of the rows
	for _, values := range merits {
		for replicate, merit := range values {
			hash := l.drawAt(data, replicate).Hash
			if top, seen := best[hash]; !seen || merit > top {
				best[hash] = merit
			}
		}
	}
	return collect(merits, func(values []float64) (gaps []float64) {
		for replicate, merit := range values {
			if !math.IsInf(merit, 0) {
				gaps = append(gaps, math.Round(100*(best[l.drawAt(data, replicate).Hash]-merit))/100)
			}
		}
		slices.Sort(gaps)
		return gaps
	})
}

func textRow(texts ...string) []document.Cell {
	return collect(texts, func(text string) document.Cell { return document.Cell{Text: text} })
}
