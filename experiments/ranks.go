package experiments

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/experiments/internal/paired"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/lists"
)

// ranksExhibit shows a Ranks.
func (l *layout) ranksExhibit() exhibit {
	e := exhibit{caption: "Mean ranks over the data sets, 1 being the best (Demšar 2006). Bars join methods that Nemenyi's test at 5% cannot tell apart."}
	metrics := l.metricsOf(l.view)
	if e.err = l.checkRoom(len(metrics)); e.err != nil {
		return e
	}
	var figures []*figure.Figure
	var height vg.Length
	for _, m := range metrics {
		names, scores := l.scores(m)
		if len(names) < 2 || len(scores) < 2 {
			e.findings = append(e.findings, document.Finding{Topic: m.Label, Text: "Ranks need two methods with values on two data sets."})
			continue
		}
		r := paired.Rank(scores)
		t := document.Table{Caption: fmt.Sprintf("%s: mean ranks over %d data sets.", m.Label, len(scores)), Header: []string{"Method", "Mean rank"}, Labels: 1}
		said := l.tally()
		for _, i := range lists.Ascending(r.Mean) {
			t.Rows = append(t.Rows, textRow(names[i], fmt.Sprintf("%.2f", r.Mean[i])))
			said.add(last(t.Rows)[1].Text, names[i])
		}
		text := fmt.Sprintf("Over %d data sets the mean rank is %s. The critical difference is %.2f, and Friedman's test has p = %s, unadjusted.",
			len(scores), &said, r.Critical, rounded(r.P))
		e.findings, e.tables = append(e.findings, document.Finding{Topic: m.Label, Text: text}), append(e.tables, namedTable{m.Name, t})
		e.headlines = append(e.headlines, headline{metric: m, text: text})

		f, err := figure.CriticalDifference(names, r.Mean, r.Critical)
		if e.err = cmp.Or(e.err, err); err == nil {
			f.Title, height, figures = m.Label, max(height, f.PanelHeight), append(figures, f)
		}
	}
	if e.err == nil && len(figures) > 0 {
		if e.figure, e.err = figure.Grid(figures...); e.err == nil {
			const titleRoom = 16
			e.figure.Columns, e.figure.PanelHeight = 1, height+titleRoom
		}
	}
	return e
}

// scores returns the methods that have a metric, and their merits on each data set that has it.
func (l *layout) scores(m *Metric) (names []string, scores [][]float64) {
	measured := l.measured(m)
	for _, s := range l.settings() {
		if results := collect(measured, func(series *group) result { return l.result(m, s, series) }); slices.ContainsFunc(results, result.hasValue) {
			scores = append(scores, collect(results, func(r result) float64 { return m.merit(r.Value) }))
		}
	}
	return collect(measured, func(series *group) string { return series.label }), scores
}
