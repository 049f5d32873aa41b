package experiments

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/figure"
)

// timed reports whether a view shows the times of the cells, which then run one at a time.
func (e *Experiment) timed() bool {
	return slices.ContainsFunc(e.Views, func(v View) bool { return v.Kind == Cost })
}

// A purchase is what a method achieves in one setting, and in how many seconds.
type purchase struct {
	result
	seconds float64
}

// costExhibit shows a Cost.
func (l *layout) costExhibit() exhibit {
	e := exhibit{caption: "Each method against the median time of its fits, which ran one at a time. Times differ from run to run."}
	var panels []figure.Panel
	for _, m := range l.metricsOf(l.view) {
		t := document.Table{Caption: sentences(m.Label+" and time.", l.estimation([]*Metric{m})), Header: []string{"Data", "Method", "Seconds", m.Label}, Labels: 2}
		for _, panel := range l.panels {
			p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "seconds", Log: true}, Y: m.axis()}
			for _, got := range l.purchases(m, panel) {
				p.Series = append(p.Series, figure.Series{
					Name: got.series.label, Style: l.look(got.series), Unjoined: true,
					X: []float64{got.seconds}, Y: []float64{got.Value}, Low: []float64{got.Low}, High: []float64{got.High},
				})
				t.Rows = append(t.Rows, append(textRow(panel.label, got.series.label, rounded(got.seconds)), l.cell(m, got.result)))
			}
			panels = append(panels, p)
		}
		text := l.byPanel(m, l.frontier)
		e.findings, e.tables = append(e.findings, document.Finding{Topic: m.Label, Text: text}), append(e.tables, namedTable{m.Name, t})
		e.headlines = append(e.headlines, headline{metric: m, text: text})
	}
	e.figure, e.err = l.lines(panels)
	return e
}

// purchases returns those of the methods that have a value. The time is that of the fits that did not fail.
func (l *layout) purchases(m *Metric, panel *group) (all []purchase) {
	for _, series := range l.series {
		seconds := make([]float64, l.Seeds)
		for replicate := range seconds {
			r := l.cellAt(panel.only, replicate, series.only)
			if seconds[replicate] = r.Seconds; r.Error != "" {
				seconds[replicate] = math.NaN()
			}
		}
		if r := l.result(m, setting{panel: panel}, series); r.hasValue() {
			all = append(all, purchase{r, interval.Median(seconds).Value})
		}
	}
	return all
}

// frontier names the methods that do better than every faster one.
func (l *layout) frontier(m *Metric, panel *group) string {
	all := slices.DeleteFunc(l.purchases(m, panel), func(p purchase) bool { return math.IsNaN(p.seconds) })
	slices.SortStableFunc(all, func(a, b purchase) int { return cmp.Compare(a.seconds, b.seconds) })
	if len(all) == 0 {
		return "no cell has a value."
	}
	said := l.tally()
	best := all[0].result
	for i, p := range all {
		if i == 0 || m.exceeds(p.result, best) {
			best = p.result
			said.add(fmt.Sprintf("%s in %s s", m.format(p.Value), rounded(p.seconds)), p.series.label)
		}
	}
	return fmt.Sprintf("the best estimates for their time are %s.", &said)
}
