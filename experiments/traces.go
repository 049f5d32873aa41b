package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
)

// longTrace is the length past which iterations get a logarithmic axis.
const longTrace = 16

// traceExhibit shows a Trace.
func (l *layout) traceExhibit() exhibit {
	seeds := max(1, l.view.Seeds)
	e := exhibit{caption: "The first seed, after each iteration of the winning run."}
	if seeds > 1 {
		e.caption = fmt.Sprintf("A line for each of the first %d seeds, after each iteration of the winning run.", seeds)
	}
	var panels []figure.Panel
	var failures string
	for _, m := range l.metricsOf(l.view) {
		if !slices.ContainsFunc(l.cells, func(r record) bool { return lastKnown(r.Traces[m.Name]) >= 0 }) {
			e.findings = append(e.findings, document.Finding{Topic: m.Label, Text: "None of these methods has it after each iteration."})
			continue
		}
		for _, panel := range l.panels {
			p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "iteration"}, Y: m.axis()}
			var ends []figure.Series // of the fits that failed, to go over the lines
			for _, series := range l.series {
				for replicate := range seeds {
					r := l.cellAt(panel.only, replicate, series.only)
					trace := r.Traces[m.Name]
					x := collect(lists.UpTo(len(trace)), func(i int) float64 { return float64(i + 1) })
					p.Series = append(p.Series, figure.Series{Name: series.label, Style: l.look(series), X: x, Y: trace})
					p.X.Log = p.X.Log || len(trace) > longTrace
					if i := lastKnown(trace); r.Error != "" && i >= 0 {
						ends = append(ends, figure.Series{Style: l.look(series), X: x[i : i+1], Y: trace[i : i+1], Unjoined: true})
						failures = "The line of a fit that failed ends in a marker."
					}
				}
			}
			p.Series = append(p.Series, ends...)
			panels = append(panels, p)
			if seeds == 1 && len(l.panels) == 1 {
				e.findings = append(e.findings, document.Finding{Topic: m.Label, Text: l.endings(m, panel)})
			}
		}
	}
	e.caption = sentences(e.caption, failures)
	if len(panels) > 0 {
		e.figure, e.err = l.lines(panels)
	}
	return e
}

// lastKnown returns the index of the last value that is not NaN, or -1.
func lastKnown(values []float64) int {
	i := len(values) - 1
	for i >= 0 && math.IsNaN(values[i]) {
		i--
	}
	return i
}

// endings says where the traces of the first seed end.
func (l *layout) endings(m *Metric, panel *group) string {
	said := l.tally()
	for _, series := range l.series {
		r := l.cellAt(panel.only, 0, series.only)
		trace := r.Traces[m.Name]
		switch i := lastKnown(trace); {
		case i < 0:
			said.add("has no trace", series.label)
		case r.Error != "":
			said.add(fmt.Sprintf("is at %s when the fit fails, after %s,", m.format(trace[i]), english.Count(len(trace), "iteration")), series.label)
		default:
			said.add("ends at "+m.format(trace[i]), series.label)
		}
	}
	return "It " + said.String() + "."
}
