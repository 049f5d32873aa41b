package experiments

import (
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/lists"
)

// posteriorExhibit shows a Posterior.
func (l *layout) posteriorExhibit() exhibit {
	e := exhibit{caption: "The first seed. A method that does not sample gives all its probability to one number."}
	var panels []figure.Panel
	for _, panel := range l.panels {
		p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "occupied clusters"}, Y: shareAxis("probability")}
		said := l.tally()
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
		if published := l.view.Published; published.Source != "" {
			p.Y = figure.Axis{Label: p.Y.Label}
			p.Series = append(p.Series, l.besidePosterior(&e, panel))
		}
		if panels = append(panels, p); len(said.claims) > 0 {
			e.findings = append(e.findings, document.Finding{Topic: panel.label, Text: "The most probable number is " + said.String() + "."})
		}
	}
	e.figure, e.err = l.lines(panels)
	return e
}

// besidePosterior adds the comparison with a published posterior to the exhibit, and returns its series.
func (l *layout) besidePosterior(e *exhibit, panel *group) figure.Series {
	most := 1
	for _, series := range l.series {
		most = max(most, len(l.cellAt(panel.only, 0, series.only).Posterior)-1)
	}
	for l.view.Published.Values[strconv.Itoa(most+1)] > 0 {
		most++
	}
	ticks := collect(lists.UpTo(most + 1)[1:], strconv.Itoa)
	ours := collect(l.series, func(series *group) row {
		padded := make([]float64, most+1)
		copy(padded, l.cellAt(panel.only, 0, series.only).Posterior)
		return row{series.label, padded[1:]}
	})
	t, text := l.view.Published.beside("Clusters", ticks, ours, rounded)
	e.tables, e.findings = append(e.tables, namedTable{Table: t}), append(e.findings, document.Finding{Topic: panel.label, Text: text})
	return l.view.Published.series(ticks, func(tick int) float64 { return float64(tick + 1) }, len(l.methods)+1)
}
