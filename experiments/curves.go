package experiments

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
)

// The most that one figure can show. Past these a view has only its tables.
const (
	mostPanels = 24
	mostSeries = 27
)

// summaryExhibit shows a Summary, a Trend or an Optimum.
func (l *layout) summaryExhibit() exhibit {
	var e exhibit
	var drawn []*Metric
	for _, m := range l.metricsOf(l.view) {
		text, verdict := l.findings(m), ""
		if l.view.Kind == Summary && m.Better != "" {
			verdict = l.verdict(m)
		}
		h := headline{m, sentences(text, verdict), func() (*figure.Figure, error) { return l.glance(m) }}
		if text = h.text; len(l.measured(m)) > 0 {
			drawn, e.headlines = append(drawn, m), append(e.headlines, h)
			if l.brief && l.view.Kind != Optimum {
				text = verdict // the table has the rest
			}
		}
		if text != "" {
			e.findings = append(e.findings, document.Finding{Topic: m.Label, Text: text})
		}
	}
	if len(drawn) == 0 {
		return e
	}
	e.tables, e.caption = l.tables(drawn), sentences(l.subject(drawn), l.estimation(drawn))
	if l.view.Published.Source != "" {
		t, text := l.besidePublished(drawn[0])
		e.tables, e.headlines[0].text = []namedTable{{drawn[0].Name, t}}, text
		e.findings = []document.Finding{{Topic: drawn[0].Label, Text: text}}
	} else if l.Seeds == 1 && l.positions == nil {
		return e // with neither intervals nor curves, the tables say it better
	}
	if e.err = l.checkRoom(len(drawn) * len(l.panels)); e.err != nil {
		return e // before the work of a huge grid's panels
	}
	var panels []figure.Panel
	for _, m := range drawn {
		for _, panel := range l.panels {
			panels = append(panels, l.summaryPanel(m, panel))
		}
	}
	e.figure, e.err = l.lines(panels)
	if e.err == nil && l.style() == grouped && len(l.series)*len(l.ticks) > mostAcross && len(panels) <= mostPanelsTold {
		e.figure.Columns, e.figure.PanelWidth, e.figure.PanelHeight = 1, 6*vg.Inch, 2.1*vg.Inch
	}
	if l.style() == staggered && !l.brief {
		e.caption += " The methods are set a little apart along the axis."
	}
	return e
}

// A style is a way to draw intervals that keeps the series apart.
type style int

const (
	banded    style = iota // lines in bands
	staggered              // lines with bars, each series shifted a little
	grouped                // bars side by side at each tick
)

const (
	mostBands  = 3
	mostLines  = 7
	mostAcross = 24 // bars in a panel of the usual width
)

func (l *layout) style() style {
	switch {
	case l.positions == nil:
		return grouped
	case len(l.series) <= mostBands || l.Seeds == 1 || len(l.ticks) > mostColumns:
		return banded
	case len(l.series) <= mostLines && len(l.ticks) > 1:
		return staggered
	}
	return grouped
}

func (l *layout) checkRoom(panels int) error {
	if panels > mostPanels || len(l.series) > mostSeries {
		return fmt.Errorf("%s of %d series are too many to read, the most being %d and %d; choose some in a view",
			english.Count(panels, "panel"), len(l.series), mostPanels, mostSeries)
	}
	return nil
}

// lines draws panels, with a column for each data set if there are a few.
func (l *layout) lines(panels []figure.Panel) (*figure.Figure, error) {
	if err := l.checkRoom(len(panels)); err != nil {
		return nil, err
	}
	f, err := figure.Lines(panels...)
	if n := len(l.panels); err == nil && n > 1 && n <= 3 {
		f.Columns = n
	}
	return f, err
}

// subject says what a figure shows against what.
func (l *layout) subject(metrics []*Metric) string {
	if l.view.Caption != "" {
		return ""
	}
	return list(collect(metrics, func(m *Metric) string { return m.Label })) + ", by " + cmp.Or(l.view.XLabel, "method") + "."
}

// estimation says what the numbers of a figure or a table are.
func (l *layout) estimation(metrics []*Metric) string {
	if l.Seeds == 1 {
		return "One seed."
	}
	kinds := lists.Distinct(collect(metrics, func(m *Metric) string { return string(m.Statistic) + "s" }))
	text := fmt.Sprintf("%s over %d seeds, with 95%% intervals.", capitalised(list(kinds)), l.Seeds)
	if slices.ContainsFunc(l.cells, func(r record) bool { return r.Error != "" }) && slices.ContainsFunc(metrics, func(m *Metric) bool { return m.onFailure == nil }) {
		text += " Failed fits are left out."
	}
	return text
}

func (l *layout) titleOf(panel *group) string {
	if len(l.panels) == 1 {
		return ""
	}
	return panel.label
}

func (m *Metric) axis() figure.Axis {
	if m.Statistic == Share {
		return shareAxis(m.Label)
	}
	return figure.Axis{Label: m.Label, Log: m.Log}
}

func shareAxis(label string) figure.Axis { return figure.Axis{Label: label, Min: -0.04, Max: 1.04} }

// xAxis is logarithmic if the ticks span a wide range, and that spaces them more evenly.
func (l *layout) xAxis() figure.Axis {
	if l.methodsTakeTheAxis() {
		return figure.Axis{Categories: collect(l.series, func(g *group) string { return g.label })}
	}
	if l.style() == grouped {
		return figure.Axis{Label: l.view.XLabel, Categories: l.ticks}
	}
	x := l.positions
	log := len(x) > 2 && x[0] > 0 && last(x) > 5*x[0] && unevenness(collect(x, math.Log)) < unevenness(x)
	return figure.Axis{Label: l.view.XLabel, Log: log, Ticks: x}
}

// methodsTakeTheAxis reports whether there is nothing else to put along it.
func (l *layout) methodsTakeTheAxis() bool { return l.view.X == "" && len(l.ticks) == 1 }

// look returns the style of a series. So that a method looks the same throughout a study, that
// is its place in the first experiment that has all the methods of this view.
func (l *layout) look(series *group) int {
	labels := collect(l.series, func(g *group) string { return g.label })
	for _, e := range l.study.Experiments {
		names := collect(e.Methods, func(m Method) string { return m.Name })
		if !slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(names, label) }) {
			return 1 + slices.Index(names, series.label)
		}
	}
	return 1 + slices.Index(l.series, series)
}

// unevenness returns the ratio of the widest gap between ascending values to the narrowest.
func unevenness(x []float64) float64 {
	gaps := floats.SubTo(make([]float64, len(x)-1), x[1:], x[:len(x)-1])
	return floats.Max(gaps) / floats.Min(gaps)
}

// position returns where on the axis a series is drawn at a tick.
func (l *layout) position(tick, series int) float64 {
	if l.methodsTakeTheAxis() {
		return float64(series)
	}
	if l.style() == grouped {
		return float64(tick)
	}
	x, low, high := l.positions[tick], l.positions[0], last(l.positions)
	shift := 0.016 * (float64(series) - float64(len(l.series)-1)/2) // of the axis
	switch {
	case l.style() == banded:
		return x
	case l.xAxis().Log:
		return x * math.Pow(high/low, shift)
	}
	return x + shift*(high-low)
}

func (l *layout) summaryPanel(m *Metric, panel *group) figure.Panel {
	p := figure.Panel{Title: l.titleOf(panel), X: l.xAxis(), Y: m.axis()}
	if k := l.trueK(panel); m.countsK && k > 0 {
		p.References = []figure.Reference{{Name: "true K", Y: float64(k)}}
	}
	for _, series := range l.measured(m) {
		s := figure.Series{Name: series.label, Style: l.look(series), Bars: l.style() == staggered}
		if l.methodsTakeTheAxis() {
			s.Name = ""
		}
		for i, tick := range l.ticks {
			if r := l.result(m, setting{panel, tick}, series); r.values != nil {
				s.X = append(s.X, l.position(i, slices.Index(l.series, series)))
				s.Y, s.Low, s.High = append(s.Y, r.Value), append(s.Low, r.Low), append(s.High, r.High)
			}
		}
		p.Series = append(p.Series, s)
	}
	if l.view.Published.Source != "" {
		p.Series = append(p.Series, l.publishedSeries())
	}
	if l.view.Kind == Optimum && m.Statistic != Share && !m.Log {
		p.Zoom(m.Better == Higher)
	}
	return p
}
