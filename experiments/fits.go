package experiments

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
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
		for _, panel := range l.panels {
			p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "iteration"}, Y: m.axis()}
			var ends []figure.Series // of the fits that failed, to go over the lines
			for _, series := range l.series {
				for replicate := range seeds {
					r := l.cellAt(panel.only, replicate, series.only)
					trace := r.Traces[m.Name]
					x := collect(indices(len(trace)), func(i int) float64 { return float64(i + 1) })
					p.Series = append(p.Series, figure.Series{Name: series.label, Style: l.look(series), X: x, Y: trace})
					p.X.Log = p.X.Log || len(trace) > longTrace
					if valued := known(trace); r.Error != "" && len(valued) > 0 {
						i := last(valued)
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
	if e.err = l.checkRoom(len(panels)); e.err == nil {
		e.figure, e.err = l.lines(panels)
	}
	return e
}

// endings says where the traces of the first seed end.
func (l *layout) endings(m *Metric, panel *group) string {
	var said tally
	for _, series := range l.series {
		r := l.cellAt(panel.only, 0, series.only)
		trace := slices.DeleteFunc(slices.Clone(r.Traces[m.Name]), math.IsNaN)
		switch {
		case len(trace) == 0:
			said.add("has no trace", series.label)
		case r.Error != "":
			said.add(fmt.Sprintf("is at %s when the fit fails, after %s,", m.format(last(trace)), plural(len(r.Traces[m.Name]), "iteration")), series.label)
		default:
			said.add("ends at "+m.format(last(trace)), series.label)
		}
	}
	return "It " + said.String() + "."
}

// posteriorExhibit shows a Posterior.
func (l *layout) posteriorExhibit() exhibit {
	e := exhibit{caption: "The first seed. A method that does not sample gives all its probability to one number."}
	var panels []figure.Panel
	for _, panel := range l.panels {
		p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "occupied clusters"}, Y: figure.Axis{Label: "probability", Min: -0.04, Max: 1.04}}
		var said tally
		for _, series := range l.series {
			posterior := l.cellAt(panel.only, 0, series.only).Posterior
			s := figure.Series{Name: series.label, Style: l.look(series)}
			for k, probability := range posterior {
				if probability > 0 {
					s.X, s.Y = append(s.X, float64(k)), append(s.Y, probability)
				}
			}
			if p.Series = append(p.Series, s); len(posterior) > 0 {
				said.add(fmt.Sprintf("%d (%s)", floats.MaxIdx(posterior), percent(floats.Max(posterior))), series.label)
			}
		}
		if panels = append(panels, p); len(said.claims) > 0 {
			e.findings = append(e.findings, document.Finding{Topic: panel.label, Text: "The most probable number is " + said.String() + "."})
		}
	}
	if e.err = l.checkRoom(len(panels)); e.err == nil {
		e.figure, e.err = l.lines(panels)
	}
	return e
}
